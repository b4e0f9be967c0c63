// The address says what is shown, so a reload keeps the place: #play, #games/3, or #logs/7/40 at
// move 40. #logs/7/40/e3h also points out e3h, beside the move that came next. After that may come
// ?at=42, if the reader has stepped away from it, and the case that they came from.

import { closeGame, openGame } from "./game.js";
import { openLobby } from "./lobby.js";
import { ask, byId, showError } from "./page.js";

const GAME = /^#((?:games|logs)\/\d+)(?:\/(\d+)(?:\/([^/&?]+))?)?(?:\?(.*))?$/;
const LOBBY = /^#?(play)?$/;
const asked = ask("menu");

async function route() {
  const menu = await asked;
  if (menu.logs && !location.hash) return location.replace("/desk");
  for (const link of document.querySelectorAll("[data-desk]")) link.hidden = !menu.logs;
  const [, path, at, instead, query] = location.hash.match(GAME) ?? [];
  showError(null);
  closeGame();
  byId("lobby").hidden = true;
  if (!path && !LOBBY.test(location.hash)) showError(new Error("Nothing is at this address."));
  await (path ? openGame(path, at, instead, new URLSearchParams(query)) : openLobby(menu));
}

addEventListener("hashchange", () => route().catch(showError));
route().catch(showError);
