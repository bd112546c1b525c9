// Chooses the screen from the address and the server's state, and draws what all screens share.
// The address is #ID for a puzzle's pieces, and #ID/guide for its search and then its guide.

import { showBusy } from "./busy.js";
import { showCheck } from "./check.js";
import { $, all, fill, html } from "./dom.js";
import { showGuide } from "./guide.js";
import { showStart } from "./start.js";
import { act, attempt, onChange, refresh, store, update, upload } from "./store.js";

const SCREENS = { start: showStart, busy: showBusy, check: showCheck, guide: showGuide };

let current = null;

function screen() {
  const { id, puzzle, sending } = store;
  if (sending || puzzle?.activity) return "busy";
  if (id && !puzzle) return null;
  if (!puzzle?.draft) return "start";
  return puzzle.answer && location.hash.endsWith("/guide") ? "guide" : "check";
}

function render() {
  const [name, { id, puzzle }] = [screen(), store];
  for (const main of all("main")) main.hidden = main.id !== name;
  if (name === "check") history.replaceState(null, "", `#${id}`);
  $("#to-start").hidden = name !== "check";
  $("#to-check").hidden = $("#downloads").hidden = name !== "guide";
  $("#to-guide").hidden = !(name === "check" && puzzle.answer);
  $("#to-check").href = `#${id}`;
  $("#to-guide").href = `#${id}/guide`;

  const notices = [...(puzzle?.notices ?? []), store.problem].filter(Boolean);
  $("#notices").hidden = !notices.length;
  fill($("#notices ul"), notices, (text) => html("li", {}, text));
  $("#offline").hidden = !store.offline;

  SCREENS[name]?.();
  if (name && current && name !== current) $(`#${name} :is(h1, iframe)`).focus();
  current = name ?? current;
}

function follow() {
  const id = location.hash.match(/^#([0-9a-f]+)/)?.[1] ?? null;
  update(id === store.id ? {} : { id, puzzle: null, problem: id ? "" : store.problem });
  refresh();
}

function send(files) {
  if (!files.length || current === "busy") return;
  if (current === "guide") location.hash = store.id;
  const sorted = [...files].sort((a, b) => a.name.localeCompare(b.name, "en", { numeric: true }));
  attempt(() => upload(sorted));
}

for (const button of all("[data-opens]")) {
  button.onclick = () => $(`#${button.dataset.opens}`).click();
}
for (const input of all("input[type=file]")) {
  input.onchange = () => {
    send(input.files);
    input.value = "";
  };
}
for (const type of ["dragover", "dragleave", "drop"]) {
  addEventListener(type, (event) => {
    event.preventDefault();
    document.body.classList.toggle("dropping", type === "dragover");
    if (type === "drop") send(event.dataTransfer.files);
  });
}
addEventListener("paste", (event) => send(event.clipboardData.files));
addEventListener("beforeunload", (event) => store.sending && event.preventDefault());
addEventListener("hashchange", follow);
document.addEventListener("visibilitychange", refresh);
$("#notices button").onclick = () => (store.puzzle ? act("dismiss") : update({ problem: "" }));

onChange(render);
follow();
