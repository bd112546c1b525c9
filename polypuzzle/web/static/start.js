// The first screen: samples, and the puzzles that the server holds already.

import { $, all, closeButton, fill, html } from "./dom.js";
import { ask, attempt, openPuzzle, request, store, update } from "./store.js";

export function showStart() {
  const puzzles = store.listing?.puzzles ?? [];
  $("#earlier").hidden = !puzzles.length;
  fill($("#earlier ul"), puzzles, ({ id, files, state }) =>
    html(
      "li",
      {},
      html("a", { href: `#${id}/guide` }, state, html("small", {}, files)),
      closeButton(`Remove ${files}`, () => remove(id)),
    ),
  );
}

function remove(id) {
  if (!confirm("Remove this puzzle, with its corrections and its answer?")) return;
  attempt(async () => update({ listing: await request("DELETE", `puzzles/${id}`) }));
}

for (const button of all("[data-sample]")) {
  button.onclick = () =>
    attempt(async () => {
      await openPuzzle();
      await ask("sample", { name: button.dataset.sample });
    });
}
