// Saving a game as a file, under a name that the user may change.

import { recordOf } from "../server/api.js";
import { ask, download, el } from "../dom.js";

/** @import { Seat } from "../server/replies.js" */

const NAMED_SEATS = 4;

/**
 * Says whether the game was saved.
 * @param {{id: string, title: string, seats: Seat[]}} game
 */
export async function saveAs({ id, title, seats }) {
  const names = seats.slice(0, NAMED_SEATS).map((seat) => seat.name);
  const when = new Date().toLocaleString("sv").replaceAll(":", ""); // As "2026-12-29 201455".
  const value = [title, ...names, when].join(" ").replace(/[^\p{L}\p{M}\p{N}]+/gu, "-");
  function onkeydown(event) {
    if (event.key !== "Enter") return;
    event.preventDefault();
    event.target.closest("dialog").close("Save");
  }
  const input = el("input", { value, onkeydown, maxlength: 120, autocomplete: "off" });
  const field = el("label.file-name", {}, "The file's name", input);
  if ((await ask("Save this game", field, ["Save", "Cancel"])) !== "Save") return false;
  const typed = /** @type {HTMLInputElement} */ (input).value.trim().replace(/\.json$/i, "");
  download(`${typed || value}.json`, await recordOf(id));
  return true;
}
