// Chooses the screen from the address and the server's state, and draws what all screens share.
// The address is #ID for a puzzle's pieces, and #ID/guide for its search and then its guide.

import { showBusy } from "./busy.js";
import { showCheck } from "./check.js";
import { $, all, fill, html, write } from "./dom.js";
import { showGuide } from "./guide.js";
import { showStart } from "./start.js";
import { act, onChange, refresh, store, update } from "./store.js";
import { send, showSending } from "./uploads.js";

const SCREENS = { start: showStart, busy: showBusy, check: showCheck, guide: showGuide };

let current = null;

function screen() {
  const { id, puzzle } = store;
  if (puzzle?.activity) return "busy";
  if (id && !puzzle) return null;
  if (puzzle?.answer && location.hash.endsWith("/guide")) return "guide";
  return puzzle?.files.length || puzzle?.answer ? "check" : "start";
}

function render() {
  const [name, { id, puzzle }] = [screen(), store];
  for (const main of all("main")) main.hidden = main.id !== name;
  document.body.dataset.screen = name ?? "";
  const isInPuzzle = Boolean(name) && name !== "start";
  $("#adding").hidden = $("#downloads").hidden = !isInPuzzle;
  $("#to-start").hidden = name !== "check";
  $("#to-check").hidden = name !== "guide";
  $("#to-guide").hidden = !(name === "check" && puzzle.answer);
  $("#to-check").href = `#${id}`;
  $("#to-guide").href = `#${id}/guide`;
  $("#archive").href = `puzzles/${id}/archive`;
  $("#of-answer").hidden = !puzzle?.answer;
  $("#finished").hidden = !puzzle?.files.some((file) => file.isPhoto || puzzle.sheets.some((sheet) => sheet.file === file.number));
  for (const link of all("[data-file]")) link.href = `puzzles/${id}/answers/${puzzle?.answer?.number}/${link.dataset.file}`;

  const notices = [...(puzzle?.notices ?? []), store.problem].filter(Boolean);
  $("#notices").hidden = !notices.length;
  fill($("#notices ul"), notices, (text) => html("li", {}, text));
  $("#offline").hidden = !store.offline;
  write($("#offline"), store.offline);
  showSending();

  SCREENS[name]?.();
  if (name && current && name !== current) $(`#${name} :is(h1, iframe)`).focus();
  current = name ?? current;
}

function follow() {
  const id = location.hash.match(/^#([0-9a-f]+)/)?.[1] ?? null;
  update(id === store.id ? {} : { id, puzzle: null, problem: id ? "" : store.problem });
  refresh();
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
addEventListener("beforeunload", (event) => (store.sending || store.unsent.length) && event.preventDefault());
addEventListener("hashchange", follow);
document.addEventListener("visibilitychange", refresh);
$("#notices button").onclick = () => (store.puzzle ? act("dismiss") : update({ problem: "" }));

const closeMenu = () => ($("#downloads").open = false);
addEventListener("click", ({ target }) => target.closest("summary") || closeMenu());
addEventListener("blur", closeMenu); // a click in the guide
addEventListener("keydown", ({ key }) => key === "Escape" && closeMenu());

onChange(render);
follow();
