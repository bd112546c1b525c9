// The second screen: what was found, what to do with it, and the files.

import { showCandidates } from "./candidates.js";
import { $, all, fill, html, recall, remember, thumbnail, write } from "./dom.js";
import { contents, showFiles } from "./files.js";
import { search } from "./guide.js";
import { act, pictureAddress, request, store } from "./store.js";
import { showTools } from "./tools.js";
import { viewer } from "./viewer.js";

const VERBS = { fill: "Fill the frame", pack: "Fit them in", join: "Join them" };

let wanted = null; // the puzzle, the sheet and the revision last asked for

const addressOf = ({ file, page }, size) => (file === null ? null : pictureAddress(store.id, file, page, size));

export function showCheck() {
  const { draft, sheets, remarks, reading, answer } = store.puzzle;
  write($("#found"), headline(store.puzzle));
  write($("#advice"), advice(store.puzzle));
  $("#advice").classList.toggle("routine", Boolean(draft?.pieces) && !draft.cover && !reading);
  $("#reading").hidden = !reading;
  fill($("#remarks"), remarks, remark);
  fill($("#sheets"), sheets.map((sheet) => ({ ...sheet, of: store.id })), tab);
  $("#sheets").hidden = sheets.length < 2;
  $("#bench").classList.toggle("bare-bench", !sheets.length);
  $("#goal").hidden = !draft;
  for (const input of all("[name=aim]")) {
    input.checked = input.value === draft?.aim;
    input.disabled = input.value !== "join" && (!draft?.openings || hasBox(store.puzzle));
  }
  $("#flips").checked = draft?.flips;
  write($("#solve"), mainAction(store.puzzle));
  $("#go").hidden = reading && !draft && !answer;
  $("#other-aim").hidden = !(draft?.pieces && draft.openings);
  showFiles();
  showTools();
  showSheet();
  showCandidates(showSheet);
}

const hasBox = ({ files }) => files.some((file) => file.box);

function headline({ draft, sheets, files, reading }) {
  const unread = files.filter((file) => file.unread && !file.removed && !file.leftOut);
  const latest = sheets.findLast((sheet) => sheet.alone);
  if (latest && unread.at(-1)?.number === latest.file) return `${latest.name}: ${contents([latest])}`;
  if (reading && unread.length) return `Reading ${unread.length > 1 ? `${unread.length} files` : unread[0].name}`;
  return draft?.found ?? (reading ? "Reading" : "Nothing found yet");
}

function advice(puzzle) {
  const { draft, reading } = puzzle;
  if (reading) return draft ? "The pictures are being put together. You can add the next." : "It takes a second or two for each picture.";
  if (hasBox(puzzle) && !draft?.pieces) return "Now add a picture of the pieces.";
  if (hasBox(puzzle)) return "Each piece will be looked for in the box's picture.";
  if (!draft) return "Add a photo. A part of a frame is kept until its other parts come.";
  const { pieces, openings, cover, aim, isCalendar } = draft;
  if (!pieces) return "Now add a picture of the pieces.";
  if (isCalendar) return "The pieces will cover all but the date that is marked.";
  if (!openings) return "If there is a frame, add its picture, or point it out with Frame. A photo of a jigsaw's box helps too.";
  if (cover && aim === "fill") return `The pieces cover ${Math.floor(100 * cover)}% of the frame. Add any that are missing, or choose “Fit them in”.`;
  return "Each piece should have a green outline, and the frame a blue one.";
}

function mainAction({ draft, answer, reading }) {
  if (answer?.current) return "Back to the guide";
  if (!draft?.pieces && !reading) return draft ? "Add a picture of the pieces" : "Add a picture";
  return answer?.goesOn ? "Go on from the answer" : VERBS[draft?.aim ?? "join"];
}

function tab(sheet) {
  const src = addressOf(sheet, "small");
  return html(
    "button",
    { click: () => showSheet(sheet.name) },
    src && thumbnail(src),
    html("span", {}, contents([sheet]), html("small", {}, sheet.name)),
  );
}

function remark({ message, sheet, box }) {
  async function click() {
    await showSheet(store.puzzle.sheets[sheet].name);
    viewer.zoomTo(box, 3);
    $("#glass").scrollIntoView({ block: "nearest" });
  }
  const button = sheet !== null && html("button", { click }, "Show");
  return html("li", {}, html("span", {}, message), button);
}

// That of a file that is new since the last look, or else the one chosen last, or the one with most pieces.
function usualSheet(id, sheets) {
  const { newest = Infinity, name } = recall(id) ?? {};
  const most = Math.max(...sheets.map((sheet) => sheet.pieces));
  const added = sheets.findLast((sheet) => sheet.file > newest);
  return (added || sheets.find((sheet) => sheet.name === name) || sheets.find((sheet) => sheet.pieces === most)).name;
}

async function showSheet(chosen) {
  const [{ id }, { revision, sheets }] = [store, store.puzzle];
  if (wanted?.id !== id || !sheets.some((sheet) => sheet.name === viewer.sheet?.name)) viewer.clear();
  if (!sheets.length) return (wanted = null);
  const name = chosen ?? (wanted?.id === id && wanted.revision === revision ? wanted.name : usualSheet(id, sheets));
  const number = sheets.findIndex((sheet) => sheet.name === name);
  all("#sheets button").forEach((button, n) => button.setAttribute("aria-pressed", n === number));
  if (wanted?.id === id && wanted.name === name && wanted.revision === revision) return;
  const asked = (wanted = { id, name, revision });
  remember(id, { newest: Math.max(...sheets.map((sheet) => sheet.file)), name });
  $("#sheets").scrollLeft = $("#sheets").children[number].offsetLeft - $("#sheets").clientWidth / 3;
  const outlines = await request("GET", `puzzles/${id}/sheets/${number}`).catch(() => null);
  if (wanted !== asked) return;
  if (outlines?.revision !== revision) wanted.revision = null; // the next look asks again
  else viewer.show(id, { ...sheets[number], ...outlines, number, image: addressOf(sheets[number], "large") });
}

for (const input of all("[name=aim]")) input.onchange = () => act("choose", { aim: input.value });
$("#flips").onchange = ({ target }) => act("choose", { flips: target.checked });
$("#other-aim").onclick = () => {
  $("#aims").scrollIntoView({ block: "center", behavior: "smooth" });
  $("#aims :checked").focus({ preventScroll: true });
};
$("#solve").onclick = () => {
  const { draft, answer, reading } = store.puzzle;
  if (answer?.current) location.hash = `${store.id}/guide`;
  else if (draft?.pieces || reading) search();
  else $("#picker").click();
};
