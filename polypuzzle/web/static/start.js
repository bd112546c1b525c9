// The first screen: samples, and the puzzles that the server holds already.

import { $, all, closeButton, fill, html, thumbnail } from "./dom.js";
import { ask, attempt, open, openPuzzle, pictureAddress, request, store, update } from "./store.js";

export function showStart() {
  const puzzles = store.listing?.puzzles ?? [];
  $("#earlier").hidden = !puzzles.length;
  fill($("#earlier ul"), puzzles, row);
}

function row({ id, files, state, ticked, photo = null, changed }) {
  const when = changed && new Date(1000 * changed).toLocaleDateString([], { dateStyle: "medium" });
  const facts = [files, ticked && `${ticked.toLocaleString("en")} ticked off`, when].filter(Boolean);
  const picture = thumbnail(photo !== null && pictureAddress(id, photo));
  const link = html("a", { href: `#${id}/guide` }, picture, html("span", {}, state, html("small", {}, facts.join(" · "))));
  return html("li", {}, link, closeButton(`Delete ${files}`, () => remove(id)));
}

function remove(id) {
  if (!confirm("Delete this puzzle for good, with its photos, its corrections and its answer?")) return;
  attempt(async () => update({ listing: await request("DELETE", `puzzles/${id}`) }));
}

// There is one calendar, for every day. Today is this device's, which may not be the computer's.
async function openSample(name) {
  const calendar = name === "calendar" && store.listing?.puzzles.find((each) => each.isCalendar);
  if (calendar) open(await request("GET", `puzzles/${calendar.id}`));
  else await openPuzzle().then(() => ask("sample", { name }));
  const today = new Date();
  if (name === "calendar") await ask("choose", { month: today.getMonth() + 1, day: today.getDate() });
}

let isOpening = false; // a second tap would add the sample's files twice

for (const button of all("[data-sample]")) {
  button.onclick = async () => {
    if (isOpening) return;
    isOpening = true;
    await attempt(() => openSample(button.dataset.sample));
    isOpening = false;
  };
}
