// The last screen: the assembly guide in a frame of its own, and the downloads.

import { $, all, html, recall, remember } from "./dom.js";
import { ask, attempt, store } from "./store.js";

let frame = null;
let folder = null;

export function showGuide() {
  const { answer } = store.puzzle;
  $("#longer").hidden = answer.solved || !answer.cutShort;
  $("#instead").hidden = answer.solved || answer.aim !== "fill" || !answer.mayFit;
  $("#again").hidden = $("#longer").hidden && $("#instead").hidden;

  const wanted = `puzzles/${store.id}/answers/${answer.number}/`;
  if (wanted === folder) return;
  folder = wanted;
  for (const link of all("[data-file]")) link.href = folder + link.dataset.file;
  frame?.remove(); // a new address in the old frame would add a step to the browser's history
  const src = `${folder}guide.html${recall(folder) ?? ""}`;
  frame = html("iframe", { title: "Assembly guide", src });
  $("#guide").append(frame);
}

export async function search({ aim, long = false } = {}) {
  await attempt(async () => {
    if (aim) await ask("choose", { aim });
    await ask("search", { long });
    location.hash = `${store.id}/guide`;
  });
}

// The guide tells of each step that it is moved to.
addEventListener("message", ({ source, data }) => {
  if (source === frame?.contentWindow && /^#/.test(data?.guide)) remember(folder, data.guide);
});

$("#longer").onclick = () => search({ aim: store.puzzle.answer.aim, long: true });
$("#instead").onclick = () => search({ aim: "pack" });

const closeMenu = () => ($("#downloads").open = false);
addEventListener("click", ({ target }) => target.closest("summary") || closeMenu());
addEventListener("blur", closeMenu); // a click in the guide
addEventListener("keydown", ({ key }) => key === "Escape" && closeMenu());
