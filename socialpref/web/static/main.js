// The address says what is shown, so a reload keeps the place: #play, #games/3, or #logs/7/40 at
// move 40. #logs/7/40/e3h also points out e3h, beside the move that came next.

import { closeGame, openGame } from "./game.js";
import { openLobby } from "./lobby.js";
import { ask, byId, showError } from "./page.js";

const GAME = /^#((?:games|logs)\/\d+)(?:\/(\d+)(?:\/([^/&]+))?)?$/;
const asked = ask("menu");

async function route() {
  const menu = await asked;
  if (menu.logs && !location.hash) return location.replace("/desk");
  for (const link of document.querySelectorAll("[data-desk]")) link.hidden = !menu.logs;
  const [, path, at, instead] = location.hash.match(GAME) ?? [];
  showError(null);
  closeGame();
  byId("lobby").hidden = true;
  await (path ? openGame(path, at, instead) : openLobby(menu));
}

addEventListener("hashchange", () => route().catch(showError));
route().catch(showError);
