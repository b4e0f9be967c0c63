// The front page: choosing opponents, and the lists of games.

import { ask, byId, chip, element, showError } from "./page.js";

export async function openLobby() {
  const [menu] = await Promise.all([ask("menu"), list("games", 0), list("logs", 0)]);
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

async function list(shelf, page) {
  const { total, pages, games } = await ask(`${shelf}?page=${page}`);
  const turn = (label, to) =>
    element(
      "button",
      { disabled: to < 0 || to >= pages, onclick: () => list(shelf, to).catch(showError) },
      label,
    );
  const place = element("span", { className: "muted" }, `page ${page + 1} of ${pages}`);
  const pager = [turn("Previous", page - 1), place, turn("Next", page + 1)];
  byId(shelf).hidden = !total;
  byId(shelf).lastElementChild.replaceChildren(
    element("ul", { className: "shelf" }, ...games.map((game) => entry(shelf, game))),
    element("nav", { hidden: pages < 2 }, ...pager),
  );
}

function entry(shelf, game) {
  const number = element("b", {}, game.number);
  if (game.error) return element("li", {}, element("span", {}, number, game.error));
  const winners = game.winners.map((seat) => game.players[seat]).join(" and ");
  const result = !game.over ? "unfinished" : winners ? `won by ${winners}` : "no winner";
  const isLog = shelf === "logs";
  const facts = [...(isLog ? [game.game] : []), `${game.moves} moves`, result];
  const link = element(
    "a",
    { href: `#${shelf}/${game.number}${isLog ? "/0" : ""}`, title: game.place },
    number,
    element("span", {}, game.players.join(", ")),
    element("span", { className: "muted" }, facts.join(" · ")),
  );
  return element("li", {}, link);
}

byId("new-game").onsubmit = (event) => {
  event.preventDefault();
  const opponents = [...byId("opponents").querySelectorAll("select")].map(({ value }) => value);
  ask("games", { name: byId("name").value, opponents })
    .then(({ number }) => (location.hash = `games/${number}`))
    .catch(showError);
};
