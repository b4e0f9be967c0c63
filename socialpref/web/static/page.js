// Building elements, and asking the server. Text is always added as text, never as markup.

export const byId = (id) => document.getElementById(id);

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** A seat's colour, with its name among `seats`: the same as on the board. */
export function chip(seat, seats = []) {
  const made = element("span", { className: "chip" }, seat < 0 ? "?" : (seats[seat] ?? seat));
  made.dataset.seat = seat;
  return made;
}

export function showError(error) {
  byId("error").textContent = error?.message ?? "";
  byId("error").hidden = !error;
}

/** GET a path, or POST `body` to it. A refusal is thrown, with its `status`. */
export async function ask(path, body) {
  const options = body && {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(body),
  };
  const response = await fetch(`/api/${path}`, options).catch(() => {
    throw new Error("The server does not answer. Start it again and reload: the game is saved.");
  });
  if (response.ok) return response.json();
  const { error } = await response.json().catch(() => ({ error: response.statusText }));
  throw Object.assign(new Error(error), { status: response.status });
}
