// The second screen: what was found, what to do with it, and the files.

import { $, all, closeButton, count, fill, html, recall, remember, write } from "./dom.js";
import { search } from "./guide.js";
import { act, request, store } from "./store.js";
import { showTools } from "./tools.js";
import { viewer } from "./viewer.js";

const VERBS = { fill: "Fill the frame", pack: "Fit them in", join: "Join them" };

let wanted = null; // the sheet and revision last asked for

const pictureAddress = (sheet, size) =>
  sheet.picture === null ? null : `puzzles/${store.id}/pictures/${sheet.picture}/${size}`;

export function showCheck() {
  const { draft, files } = store.puzzle;
  write($("#found"), draft.found);
  write($("#advice"), advice(draft));
  fill($("#remarks"), draft.remarks, remark);
  fill($("#sheets"), draft.sheets.map((sheet) => ({ ...sheet, of: store.id })), tab);
  $("#sheets").hidden = draft.sheets.length < 2;
  fill($("#files ul"), files.map((file) => ({ ...file, alone: files.length < 2 })), fileRow);
  for (const input of all("[name=aim]")) {
    input.checked = input.value === draft.aim;
    input.disabled = input.value !== "join" && !draft.openings;
  }
  $("#flips").checked = draft.flips;
  write($("#solve"), draft.pieces ? VERBS[draft.aim] : "Add a picture of the pieces");
  $("#other-aim").hidden = !(draft.pieces && draft.openings);
  $("#advice").classList.toggle("routine", Boolean(draft.pieces));
  showTools();
  showSheet();
}

function advice({ pieces, openings }) {
  if (!pieces) return "Now add a picture of the pieces.";
  if (!openings) return "If there is a frame, add its picture, or point it out with Frame.";
  return "Each piece should have a green outline, and the frame a blue one.";
}

function contents({ pieces, openings, parts }) {
  if (!pieces) return openings ? "Frame" : parts ? "Part of the frame" : "Nothing";
  return count(pieces, "piece") + (openings ? ", frame" : "");
}

function tab(sheet, number) {
  const src = pictureAddress(sheet, "small");
  return html(
    "button",
    { click: () => showSheet(number) },
    src && html("img", { loading: "lazy", alt: "", src }),
    html("span", {}, contents(sheet), html("small", {}, sheet.name)),
  );
}

function remark({ message, sheet, box }) {
  async function click() {
    await showSheet(sheet);
    viewer.zoomTo(box, 3);
    $("#glass").scrollIntoView({ block: "nearest" });
  }
  const button = sheet !== null && html("button", { click }, "Show");
  return html("li", {}, html("span", {}, message), button);
}

function fileRow({ name, frame, alone }) {
  async function change({ target }) {
    const frame = target.checked;
    target.checked = !frame; // until the server has agreed
    await act("file", { name, frame });
  }
  const box = html("input", { type: "checkbox", checked: frame, change });
  return html(
    "li",
    {},
    html("bdi", {}, name),
    (frame || !alone) && html("label", {}, box, "use as frame"),
    closeButton(`Remove ${name}`, () => act("file", { name })),
  );
}

// The sheet that was chosen last among these, or else the one with the most pieces.
function usualSheet(key, sheets) {
  const most = Math.max(...sheets.map((sheet) => sheet.pieces));
  return recall(key) ?? sheets.findIndex((sheet) => sheet.pieces === most);
}

async function showSheet(chosen) {
  const [{ id }, { revision, draft }] = [store, store.puzzle];
  const key = [id, ...draft.sheets.map((sheet) => sheet.name)].join("/");
  const number = chosen ?? (wanted?.key === key ? wanted.number : usualSheet(key, draft.sheets));
  all("#sheets button").forEach((button, n) => button.setAttribute("aria-pressed", n === number));
  if (wanted?.key === key && wanted.number === number && wanted.revision === revision) return;
  const asked = { key, number, revision };
  remember(key, number);
  if (wanted?.key !== key) viewer.clear();
  $("#sheets").scrollLeft = $("#sheets").children[number].offsetLeft - $("#sheets").clientWidth / 3;
  wanted = asked;
  const outlines = await request("GET", `puzzles/${id}/sheets/${number}`).catch(() => null);
  if (wanted !== asked) return;
  const sheet = draft.sheets[number];
  if (outlines?.revision !== revision) wanted.revision = null; // the next look asks again
  else viewer.show(id, { ...sheet, ...outlines, number, image: pictureAddress(sheet, "large") });
}

for (const input of all("[name=aim]")) input.onchange = () => act("choose", { aim: input.value });
$("#flips").onchange = ({ target }) => act("choose", { flips: target.checked });
$("#other-aim").onclick = () => {
  $("#aims").scrollIntoView({ block: "center", behavior: "smooth" });
  $("#aims :checked").focus({ preventScroll: true });
};
$("#solve").onclick = () => (store.puzzle.draft.pieces ? search() : $("#picker").click());
