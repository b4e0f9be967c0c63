// One game: playing it, or stepping through it.

import { drawBoard, onMove } from "./board.js";
import { drawMatrix } from "./matrix.js";
import { ask, byId, chip, element, showError } from "./page.js";
import { drawSides } from "./sides.js";

const PAUSE_MS = 300; // between agents' moves, so that the eye can follow
const LONG_MOVE = 8; // letters
const CONFLICT = 409;

let path = null;
let view = null;
let mark = null; // the move that a case points out, as it stands in the address
let pair = null; // the address of that case
let wanted = 0; // the move that the latest step asked for
let latest = 0; // counts requests, so that a slow answer cannot undo a later one
let isFitting = false;

export async function openGame(gamePath, at, instead, query) {
  path = gamePath;
  mark = instead ? { at: Number(at), instead } : null;
  pair = query.get("case")?.match(/^[a-z0-9-]+\/[a-z0-9-]+$/)?.[0];
  at = query.get("at") ?? at;
  await update(at === undefined ? ask(path) : askFor(Number(at) || 0));
  byId("board").focus({ preventScroll: true });
}

const askFor = (at) => ask(`${path}?at=${at}${at === mark?.at ? `&instead=${mark.instead}` : ""}`);

export function closeGame() {
  path = view = null;
  latest += 1;
  byId("game").hidden = true;
  for (const id of ["board", "matrix", "setbacks", "reading"]) byId(id).replaceChildren();
}

async function update(request) {
  const mine = ++latest;
  try {
    const answer = await request;
    if (mine !== latest) return;
    view = answer;
  } catch (error) {
    if (mine === latest) error.status === CONFLICT ? update(ask(path)) : showError(error);
    return;
  }
  showError(null);
  draw();
  if (hasMatrix()) followWithMatrix();
  if (view.turn === "agent") {
    await new Promise((resolve) => setTimeout(resolve, PAUSE_MS));
    if (mine === latest) update(ask(`${path}/reply`, { at: view.at }));
  }
}

/** The sides are the one account of a game that has them, and one hand of poker shows nothing. */
const hasMatrix = () => !view.sides && !view.stakes_vary;

/** Fit one matrix at a time, and skip the positions that went by meanwhile. */
async function followWithMatrix() {
  if (isFitting) return;
  isFitting = true;
  byId("matrix").ariaBusy = true;
  byId("catching-up").textContent = "Catching up with this position…";
  for (let fitted = null; view && fitted !== view; ) {
    fitted = view;
    const asked = path;
    await ask(`${path}/matrix?at=${view.at}`)
      .then((matrix) => asked === path && drawMatrix(matrix, fitted))
      .catch(showError);
  }
  byId("matrix").ariaBusy = isFitting = false;
  byId("catching-up").textContent = "";
}

function play(move) {
  if (view.turn !== "person") {
    const why = view.turn ? "Wait for your turn" : "You are looking back. Return to the present";
    return showError(new Error(`${why} to move.`));
  }
  byId("move").value = "";
  update(ask(`${path}/move`, { at: view.at, move }));
}

function stepTo(at) {
  wanted = Math.min(Math.max(at, 0), view.moves.length);
  // The end of a game in progress may have moved on, so it goes by no number.
  update(wanted === view.moves.length ? ask(path) : askFor(wanted));
}

function draw() {
  const { at, listing, moves, person } = view;
  const isLatest = at === moves.length;
  wanted = at;
  history.replaceState(null, "", address(isLatest));
  byId("game").hidden = false;
  byId("status").textContent = status();
  const facts = new Set([listing.title, listing.place, listing.contract, listing.result]);
  byId("about").textContent = person === null ? [...facts].filter(Boolean).join(" · ") : "";
  drawOrigin();
  drawLeague();
  byId("matrix-card").hidden = !hasMatrix();
  byId("remark").textContent = listing.remark;
  byId("matrix-title").textContent =
    person === null ? "What this game shows so far" : "What the agents have concluded";
  drawBoard(view);
  byId("players").replaceChildren(...view.players.map(playerCard));
  byId("changes").replaceChildren(...view.changes.map((line) => element("li", {}, line)));
  byId("changed").hidden = !view.changes.length;
  drawMoves();
  drawSides(path, view);
  Object.assign(byId("slider"), { max: moves.length, value: at });
  byId("count").textContent = `${at} / ${moves.length}`;
  byId("typed").hidden = byId("playing-help").hidden = person === null || view.over;
  byId("present").hidden = isLatest;
  byId("pass").hidden = !view.legal.includes("pass");
}

function address(isLatest) {
  const query = [mark && view.at !== mark.at && `at=${view.at}`, pair && `case=${pair}`];
  const place = mark ? `/${mark.at}/${mark.instead}` : isLatest ? "" : `/${view.at}`;
  return [`#${path}${place}`, query.filter(Boolean).join("&")].filter(Boolean).join("?");
}

/** The ways back to the case that the reader came from, and to its move. */
function drawOrigin() {
  byId("origin").hidden = !mark && !pair;
  Object.assign(byId("to-case"), { hidden: !pair, href: `/desk/pairs/${pair}` });
  const label = `Back to move ${mark?.at + 1}`;
  Object.assign(byId("to-mark"), { hidden: !mark || mark.at === view.at, textContent: label });
  byId("marks").hidden = !view.instead || !view.svg?.includes("dasharray");
}

function drawLeague() {
  const { league } = view;
  byId("league").hidden = !league || (view.sides && !league.length);
  const items = (league ?? []).map(({ verdict, case: href }) =>
    element("li", {}, element("a", { href }, verdict)),
  );
  const none = element("li", {}, "There is no finding among these players.");
  byId("league-findings").replaceChildren(...(items.length ? items : [none]));
}

function status() {
  const { at, instead, listing, moves, over, person, players, turn, winners } = view;
  const { chooser, mover } = view;
  if (over && winners.includes(person)) return "You win!";
  if (at === moves.length && listing.contract) return `${listing.contract}: ${listing.result}`;
  if (over && !winners.length) return "The game is over, with no winner";
  if (over) return `Won by ${winners.map((seat) => players[seat]).join(" and ")}`;
  if (turn) return turn === "person" ? "Your move" : `${players[mover]} is thinking…`;
  if (at === moves.length) return "The log ends here";
  const whose = chooser === mover ? "" : " from dummy";
  const next = `${players[chooser] ?? "chance"} plays ${moves[at]}${whose}`;
  if (instead) return `Here ${next}, not ${instead}`;
  return `${person === null ? "Next" : "Looking back"}: ${next}`;
}

function playerCard(name, seat) {
  const label = element(seat in view.pages ? "a" : "span", { title: name }, name);
  if (seat in view.pages) label.href = `/desk/players/${view.pages[seat]}`;
  const card = element("li", {}, chip(seat, view.seats), label);
  card.classList.toggle("to-move", seat === view.mover);
  if (view.walls) {
    const left = view.walls[seat];
    const title = `${left} walls left`;
    const properties = { className: "walls", role: "img", title, ariaLabel: title };
    const bars = left > 10 ? [left] : Array.from({ length: left }, () => element("i"));
    card.append(element("span", properties, ...bars));
  }
  return card;
}

function drawMoves() {
  const list = byId("moves");
  const items = view.moves.map((move, index) => {
    const properties = { tabIndex: -1, title: move, onclick: () => stepTo(index + 1) };
    const button = element("button", properties, chip(view.movers[index], view.seats), move);
    return element("li", { className: index < view.at ? "" : "ahead" }, button);
  });
  list.replaceChildren(...items);
  list.classList.toggle("wordy", view.moves.some((move) => move.length > LONG_MOVE));
  const current = items[view.at - 1];
  current?.classList.add("current");
  list.scrollTop = (current?.offsetTop ?? 0) - list.clientHeight / 2;
  // Show where the latest walls went: each player's last move.
  for (const move of view.moves.slice(0, view.at).slice(1 - view.players.length)) {
    byId("board").querySelector(`[data-wall="${CSS.escape(move)}"]`)?.classList.add("recent");
  }
}

onMove(play);
byId("typed").onsubmit = (event) => {
  event.preventDefault();
  play(byId("move").value.trim() || byId("board").querySelector(".picked")?.dataset.move || "");
};
byId("pass").onclick = () => play("pass");
byId("to-mark").onclick = () => stepTo(mark.at);
byId("first").onclick = () => stepTo(0);
byId("back").onclick = () => stepTo(wanted - 1);
byId("forward").onclick = () => stepTo(wanted + 1);
byId("last").onclick = byId("present").onclick = () => stepTo(Infinity);
byId("slider").oninput = ({ target }) => stepTo(target.valueAsNumber);

addEventListener("keydown", (event) => {
  const isTaken = event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey;
  if (!view || isTaken || event.target.matches("input")) return;
  // During play the arrows aim a move, so a slip must not step back.
  const arrows = view.turn ? {} : { ArrowLeft: -1, ArrowRight: 1 };
  const step = { ",": -1, ".": 1, Home: -Infinity, End: Infinity, ...arrows }[event.key];
  if (!step) return;
  event.preventDefault();
  stepTo(wanted + step);
});
