// The probability of each split into sides, at the position shown.

import { ask, byId, chip, element } from "./page.js";

let asked = {}; // the path of the latest game, and its answer to come
let shown = null;

const keyOf = (split) => String(split.map((side) => [...side].sort().join("+")).sort());

export async function drawSides(path, view) {
  shown = view;
  byId("sides").hidden = !view.sides;
  if (!view.sides) return;
  const truth = view.true_sides;
  const inWords = (split) =>
    split.map((side) => side.map((it) => view.players[it]).join(" and ")).join(" against ");
  byId("true-sides").textContent = truth ? `By ${truth.source}: ${inWords(truth.sides)}.` : "";
  if (asked.path !== path) {
    byId("splits").replaceChildren();
    byId("sides-note").textContent = "Learning how partners play…";
    const failed = (error) => ({ splits: [], note: error.message });
    asked = { path, answer: ask(`${path}/sides`).catch(failed) };
  }
  const { splits, steps, note } = await asked.answer;
  if (shown !== view) return;
  byId("sides-note").textContent = note;
  const rows = splits.map((split, index) => {
    const [value, words] = steps[view.at][index];
    const sides = split.map((side) => element("span", {}, ...side.map((it) => chip(it, view.seats))));
    const title = inWords(split);
    const label = element("span", { className: "split" }, ...sides);
    const className = truth && keyOf(truth.sides) === keyOf(split) ? "true" : "";
    return element("li", { title, className }, label, element("progress", { value, ariaLabel: title }), words);
  });
  byId("splits").replaceChildren(...rows);
}
