// Choosing opponents, and the list of saved games.

import { ask, byId, chip, element, showError } from "./page.js";

export async function openLobby(menu) {
  await list(0);
  byId("start").disabled = false;
  if (!byId("opponents").children.length) {
    byId("opponents").append(...menu.chosen.map((key, index) => seat(menu, key, index + 1)));
  }
  byId("folder").textContent = menu.folder;
  byId("lobby").hidden = !byId("game").hidden;
}

function seat({ opponents }, chosen, number) {
  const options = Object.entries(opponents).map(([key, { label }]) => new Option(label, key));
  const select = element("select", { ariaLabel: `Opponent ${number}` }, ...options);
  const about = element("span", { className: "muted" });
  select.onchange = () => (about.textContent = opponents[select.value].about);
  select.value = chosen;
  select.onchange();
  return element("div", { className: "seat" }, chip(number), select, about);
}

async function list(page) {
  const { total, pages, games } = await ask(`games?page=${page}`);
  const turn = (label, to) =>
    element(
      "button",
      { disabled: to < 0 || to >= pages, onclick: () => list(to).catch(showError) },
      label,
    );
  const place = element("span", { className: "muted" }, `page ${page + 1} of ${pages}`);
  const pager = [turn("Previous", page - 1), place, turn("Next", page + 1)];
  byId("games").hidden = !total;
  byId("games").lastElementChild.replaceChildren(
    element("ul", { className: "shelf" }, ...games.map(entry)),
    element("nav", { hidden: pages < 2 }, ...pager),
  );
}

function entry(game) {
  const number = element("b", {}, game.number);
  if (game.error) return element("li", {}, element("span", {}, number, game.error));
  const link = element(
    "a",
    { href: `#games/${game.number}`, title: game.place },
    number,
    element("span", {}, game.players.join(", ")),
    element("span", { className: "muted" }, `${game.moves} moves · ${game.result}`),
  );
  return element("li", {}, link);
}

byId("new-game").onsubmit = (event) => {
  event.preventDefault();
  byId("start").disabled = true; // until the lobby opens again, so a double click starts one game
  const opponents = [...byId("opponents").querySelectorAll("select")].map(({ value }) => value);
  ask("games", { name: byId("name").value, opponents })
    .then(({ number }) => (location.hash = `games/${number}`))
    .catch((error) => {
      byId("start").disabled = false;
      showError(error);
    });
};
