// One game: playing it, or stepping through it.

import { drawBoard, onMove } from "./board.js";
import { drawMatrix } from "./matrix.js";
import { ask, byId, chip, element, showError } from "./page.js";
import { drawSides } from "./sides.js";

const PAUSE_MS = 300; // between agents' moves, so that the eye can follow
const CONFLICT = 409;

let path = null;
let view = null;
let wanted = 0; // the move that the latest step asked for
let latest = 0; // counts requests, so that a slow answer cannot undo a later one
let isFitting = false;

export async function openGame(gamePath, at, instead) {
  path = gamePath;
  const query = `?at=${at}${instead ? `&instead=${instead}` : ""}`;
  await update(ask(at === undefined ? path : path + query));
  byId("board").focus({ preventScroll: true });
}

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
  followWithMatrix();
  if (view.turn === "agent") {
    await new Promise((resolve) => setTimeout(resolve, PAUSE_MS));
    if (mine === latest) update(ask(`${path}/reply`, { at: view.at }));
  }
}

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
  update(ask(wanted === view.moves.length ? path : `${path}?at=${wanted}`));
}

function draw() {
  const { at, instead, listing, moves, person } = view;
  const isLatest = at === moves.length;
  wanted = at;
  const marked = instead ? `/${encodeURIComponent(instead)}` : "";
  history.replaceState(null, "", `#${path}${isLatest ? "" : `/${at}${marked}`}`);
  byId("game").hidden = false;
  byId("status").textContent = status();
  const facts = [listing.title, listing.contract, listing.result];
  byId("about").textContent = person === null ? facts.filter(Boolean).join(" · ") : "";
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

function status() {
  const { at, instead, listing, moves, mover, over, person, players, turn, winners } = view;
  if (over && winners.includes(person)) return "You win!";
  if (at === moves.length && listing.contract) return `${listing.contract}: ${listing.result}`;
  if (over && !winners.length) return "The game is over, with no winner";
  if (over) return `Won by ${winners.map((seat) => players[seat]).join(" and ")}`;
  if (turn) return turn === "person" ? "Your move" : `${players[mover]} is thinking…`;
  if (at === moves.length) return "The log ends here";
  const next = `${players[mover] ?? "chance"} plays ${moves[at]}`;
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
    const properties = { tabIndex: -1, onclick: () => stepTo(index + 1) };
    const button = element("button", properties, chip(view.movers[index], view.seats), move);
    return element("li", { className: index < view.at ? "" : "ahead" }, button);
  });
  list.replaceChildren(...items);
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
