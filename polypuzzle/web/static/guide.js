// The last screen: the assembly guide in a frame of its own. The server keeps its progress.

import { $, fill, html } from "./dom.js";
import { ask, attempt, request, store, take, update } from "./store.js";

const RETRY = 2000; // milliseconds before progress that was not kept is sent again

let frame = null;
let shown = null; // what the frame holds: {id, answer, progress}
const unsaved = []; // changes of progress that the server does not have yet, each {id, change}
let isSaving = false;

const fragment = ({ look, ticked, hints }) =>
  `#${look.slice(1)}&${new URLSearchParams({ host: JSON.stringify({ ticked, hints }) })}`;

export function showGuide() {
  const { id, answer, progress } = store.puzzle;
  $("#go-on").hidden = answer.current;
  $("#longer").hidden = !(answer.current && answer.cutShort);
  $("#instead").hidden = !answer.current || answer.solved || answer.aim !== "fill" || !answer.mayFit;
  $("#again").hidden = [...$("#again").children].every((button) => button.hidden);

  if (shown?.id !== id || shown.answer !== answer.number) {
    shown = { id, answer: answer.number, progress };
    frame?.remove(); // a new address in the old frame would add a step to the browser's history
    const src = `puzzles/${id}/answers/${answer.number}/guide.html${fragment(progress)}`;
    $("#printed").before((frame = html("iframe", { title: "Assembly guide", src })));
  } else if (shown.isReady && !unsaved.length && ticks(progress) !== ticks(shown.progress)) {
    shown.progress = { ...progress, look: shown.progress.look }; // another device has gone on
    frame.contentWindow.postMessage({ host: fragment(shown.progress) }, "*");
  }
}

const ticks = ({ ticked, hints }) => JSON.stringify([[...ticked].sort(), hints]);
const without = (ids, others) => ids.filter((id) => !others.includes(id));

// The guide tells of itself when it is drawn, and of its progress whenever that is changed.
addEventListener("message", ({ source, data }) => {
  if (source !== frame?.contentWindow) return;
  const { steps, placed, progress } = data;
  shown.isReady = true;
  fill($("#printed"), steps, ({ text, isLeftOver }) => html("li", { class: isLeftOver && "left-over" }, text));
  if (!progress) return;
  const [before, { ticked, hints, look }] = [shown.progress.ticked, progress];
  const untick = without(before, ticked).filter((id) => placed.includes(id));
  const tick = without(ticked, before);
  shown.progress = { ticked: [...without(before, untick), ...tick], hints, look };
  unsaved.push({ id: shown.id, change: { answer: shown.answer, tick, untick, hints, look } });
  saveProgress();
});

// In order, and again if need be: the computer may be asleep, or the Wi-Fi gone for a moment.
async function saveProgress() {
  if (isSaving) return;
  isSaving = true;
  while (unsaved.length) {
    try {
      const puzzle = await request("POST", `puzzles/${unsaved[0].id}/progress`, unsaved[0].change);
      unsaved.shift();
      take(puzzle);
    } catch ({ status, message }) {
      if (status === 0 || status === 422) {
        update({ [status ? "problem" : "offline"]: message });
        await new Promise((resolve) => setTimeout(resolve, RETRY));
      } else unsaved.shift();
    }
  }
  isSaving = false;
}

export async function search({ aim, long = false } = {}) {
  await attempt(async () => {
    if (aim) await ask("choose", { aim });
    await ask("search", { long });
    location.hash = `${store.id}/guide`;
  });
}

$("#go-on").onclick = () => search();
$("#longer").onclick = () => search({ long: true });
$("#instead").onclick = () => search({ aim: "pack" });
addEventListener("beforeunload", (event) => unsaved.length && store.offline && event.preventDefault());
