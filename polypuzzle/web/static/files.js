// The list of a puzzle's files. One that is removed can be put back, until it is deleted.

import { $, closeButton, count, fill, html, thumbnail } from "./dom.js";
import { act, pictureAddress, store } from "./store.js";

// What some sheets show, in a word or two.
export function contents(sheets) {
  const [pieces, openings, parts] = ["pieces", "openings", "parts"].map((key) =>
    sheets.reduce((sum, sheet) => sum + sheet[key], 0),
  );
  if (!pieces) return openings ? "Frame" : parts ? "Part of the frame" : "Nothing";
  return count(pieces, "piece") + (openings ? ", frame" : "");
}

export function showFiles() {
  const { id, files, sheets, unit, draft } = store.puzzle;
  const used = files.filter((file) => !file.removed);
  const rows = files.map((file) => {
    const own = sheets.filter((sheet) => sheet.file === file.number);
    const src = (file.isPhoto || own.length > 0) && pictureAddress(id, file.number, own[0]?.page);
    return { ...file, src, note: note(file, own), alone: used.length < 2 };
  });
  fill($("#files ul"), rows, row);
  const drawings = used.filter((file) => !file.isPhoto && !sheets.some((sheet) => sheet.file === file.number));
  const mayLackUnit = [null, "px"].includes(draft?.unit) || used.length > 1;
  $("#unit").hidden = !(drawings.length && (unit || mayLackUnit));
  if (document.activeElement !== $("#unit select")) $("#unit select").value = unit ?? "";
}

function note({ removed, box, leftOut, unread }, sheets) {
  if (removed) return "Removed";
  if (box) return "The finished picture";
  if (sheets.length) return contents(sheets);
  return leftOut ? "Not used" : unread ? "Reading" : "";
}

function row({ number, name, src, note, frame, box, isPhoto, removed, leftOut, alone }) {
  const become = (state) => act("file", { number, state });
  function choice(text, checked, send) {
    function change({ target }) {
      target.checked = checked; // until the server has agreed
      send(!checked);
    }
    return html("label", {}, html("input", { type: "checkbox", checked, change }), text);
  }
  const controls = removed
    ? [
        html("button", { "aria-label": `Put back ${name}`, click: () => become("used") }, "Put back"),
        closeButton(`Delete ${name}`, () => confirm(`Delete ${name} for good?`) && become("deleted")),
      ]
    : [closeButton(`Remove ${name}`, () => become("removed"))];
  const asFrame = !removed && !box && (frame || !alone) && choice("use as frame", frame, (frame) => act("file", { number, frame }));
  const asBox = !removed && isPhoto && !frame && choice("this is the box", box, (is) => act("box", { number: is ? number : null }));
  const words = html("div", {}, html("bdi", {}, name), html("small", {}, note), asFrame, asBox);
  return html("li", { class: removed ? "removed" : leftOut && "left-out" }, thumbnail(src), words, ...controls);
}

$("#unit select").onchange = ({ target }) => act("choose", { unit: target.value || null });
