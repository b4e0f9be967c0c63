// The matrix beside the board, with its reading.

import { byId, chip, element } from "./page.js";

const signed = (value) => (value < -0.005 ? "−" : "+") + Math.abs(value).toFixed(2);

export function drawMatrix(matrix, { players, seats }) {
  const { cells, truth, reading, setbacks, estimator, scoring } = matrix;
  const nameOf = (seat) => element("span", {}, players[seat] === seats[seat] ? "" : players[seat]);
  const header = (scope, seat) =>
    element("th", { scope, title: players[seat] }, chip(seat, seats), nameOf(seat));
  const rows = cells.map((row, from) =>
    element("tr", {}, header("row", from), ...row.map((it, to) => cell(it, truth[from]?.[to]))),
  );
  const columns = players.map((_, seat) => header("col", seat));
  byId("matrix").replaceChildren(element("tr", {}, element("td"), ...columns), ...rows);
  byId("scoring").textContent = scoring;
  byId("estimator").textContent = `Estimator: ${estimator}.`;
  byId("setbacks").replaceChildren(...setbacks.map((line) => element("li", {}, line)));
  byId("reading").replaceChildren(...reading.map((line) => element("li", {}, line)));
}

function cell({ weight, low, high, colour, open, spared, setback, singled_out }, truth) {
  const made = element("td", { title: "No move has tested this yet" }, "?");
  made.style.background = colour;
  made.classList.toggle("singled-out", singled_out);
  if (spared) {
    made.replaceChildren("spared");
    made.title = `No move has helped or harmed them. The fitted weight is ${signed(weight)}.`;
  } else if (weight !== null) {
    made.replaceChildren(signed(weight) + (open ? "?" : ""));
    made.title = low === null ? "" : `95% interval: ${signed(low)} to ${signed(high)}`;
    if (open) made.title += ". The moves leave this weight open.";
  }
  if (!spared && weight !== null && low !== null) {
    const bar = element("i");
    bar.style.left = `${50 + 50 * low}%`;
    bar.style.right = `${50 - 50 * high}%`;
    made.append(element("div", { className: "interval" }, bar));
    made.classList.toggle("clear", low > 0 || high < 0);
  }
  if (setback) made.append(element("small", {}, `set back ${setback}`));
  if (truth !== undefined) made.append(element("small", {}, `truly ${signed(truth)}`));
  return made;
}
