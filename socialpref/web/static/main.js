// The address says what is shown, so a reload keeps the place: #games/3, or #logs/7/40 at move 40.

import { closeGame, openGame } from "./game.js";
import { openLobby } from "./lobby.js";
import { byId, showError } from "./page.js";

function route() {
  const [, path, at] = location.hash.match(/^#((?:games|logs)\/\d+)(?:\/(\d+))?$/) ?? [];
  showError(null);
  closeGame();
  byId("lobby").hidden = true;
  (path ? openGame(path, at) : openLobby()).catch(showError);
}

addEventListener("hashchange", route);
route();
