// The board. The server draws it, with a target for each legal move; here a move gets picked.

import { byId, element } from "./page.js";

const DIRECTIONS = {
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
};
const board = byId("board");
let picked = null;
let pawn = null;

const kindOf = (target) => target.dataset.move.match(/[hv]?$/)[0];
const targets = (kind) => [...board.querySelectorAll(".legal")].filter((it) => kindOf(it) === kind);

function centre(shape) {
  const { e, f } = shape.transform.baseVal[0].matrix;
  return [e, f];
}

export function drawBoard({ svg, text, mover }) {
  const before = [...board.querySelectorAll("[data-seat]")].map(centre);
  pick(null);
  board.replaceChildren(
    svg
      ? new DOMParser().parseFromString(svg, "image/svg+xml").documentElement
      : element("pre", {}, text),
  );
  const pawns = [...board.querySelectorAll("[data-seat]")];
  pawn = pawns[mover];
  if (matchMedia("(prefers-reduced-motion)").matches || before.length !== pawns.length) return;
  pawns.forEach((shape, seat) => {
    const path = [before[seat], centre(shape)].map(([x, y]) => `translate(${x}px, ${y}px)`);
    shape.animate({ transform: path }, { duration: 180, easing: "ease-out" });
  });
}

/** Call `play` with each move that is chosen by pointer or by keys. */
export function onMove(play) {
  let isTouch = false;
  board.onpointerdown = ({ pointerType }) => (isTouch = pointerType === "touch");
  board.onpointermove = ({ pointerType, target }) => {
    if (pointerType !== "touch") pick(target.closest(".legal"));
  };
  board.onpointerleave = ({ pointerType }) => pointerType === "touch" || pick(null);
  board.onclick = (event) => {
    const target = event.target.closest(".legal");
    // A finger cannot hover, so its first tap on a wall is the preview.
    if (!target || (isTouch && kindOf(target) && target !== picked)) pick(target);
    else play(target.dataset.move);
  };
  board.onkeydown = (event) => {
    if (!board.querySelector(".legal") || event.ctrlKey || event.metaKey || event.altKey) return;
    const kind = picked ? kindOf(picked) : "";
    if (event.key in DIRECTIONS) {
      pick(nearest(targets(kind), kind ? picked : pawn, DIRECTIONS[event.key]) ?? picked);
    } else if (event.key.toLowerCase() === "w") {
      const kinds = kind === "h" ? ["v", "h"] : ["h", "v"];
      pick(nearest(kinds.flatMap(targets), kind ? picked : pawn, null, kinds[0]) ?? picked);
    } else if (event.key === "Escape") pick(null);
    else if (picked && ["Enter", " "].includes(event.key)) play(picked.dataset.move);
    else return;
    event.preventDefault();
  };
}

function pick(target) {
  picked?.classList.remove("picked");
  picked = target;
  picked?.classList.add("picked");
  const verb = picked && (kindOf(picked) ? "wall at" : "step to");
  byId("picked").textContent = picked ? `${verb} ${picked.dataset.move}` : "";
}

/** The candidate nearest `origin`: in a `direction` if one is given, of a `kind` if possible. */
function nearest(candidates, origin, direction, kind) {
  const [x, y] = centre(origin);
  const cost = (candidate) => {
    const [dx, dy] = [centre(candidate)[0] - x, centre(candidate)[1] - y];
    if (!direction) return Math.hypot(dx, dy) + (kindOf(candidate) === kind ? 0 : 1e6);
    const along = dx * direction[0] + dy * direction[1];
    const across = Math.abs(dx * direction[1] - dy * direction[0]);
    return along > 0 ? along + 3 * across : Infinity;
  };
  return candidates.filter((it) => cost(it) < Infinity).sort((a, b) => cost(a) - cost(b))[0];
}
