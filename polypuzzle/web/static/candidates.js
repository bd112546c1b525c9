// The answer to "What fits?": a card for each candidate, and its lights on the picture in view.

import { $, count, fill, html, svg, write } from "./dom.js";
import { boxOf, pathOf } from "./plane.js";
import { act, pictureAddress, store } from "./store.js";
import { viewer } from "./viewer.js";

const AROUND = 4; // times a candidate is shown, when its card is pressed
const MARGIN = 0.12; // of a candidate, round it on its card

let showSheet = null;

const isOn = (sheet) => (light) => light.file === sheet?.file && light.page === sheet.page;

export function answerInWords() {
  const { question } = store.puzzle;
  if (!question) return null;
  if (!question.candidates.length) return "Nothing fits. The piece may be missing, or in no photo yet.";
  return `${count(question.candidates.length, "candidate")}. Press a card to see it on your photo.`;
}

export function showCandidates(showing) {
  const { id, question, rulings } = store.puzzle;
  const candidates = question?.candidates ?? [];
  showSheet = showing;
  $("#candidates").hidden = !candidates.length;
  fill($("#candidates"), candidates.map((each) => ({ ...each, id, question: question.number })), card);
  const accepted = rulings.filter(Boolean).length;
  $("#rulings").hidden = !rulings.length;
  write($("#rulings span"), `${count(accepted, "joint")} accepted, ${rulings.length - accepted} forbidden`);
  showLights();
}

// All else is dimmed, but for the edge that was asked about.
function showLights() {
  const { sheet } = viewer;
  const lights = (store.puzzle?.question?.candidates ?? []).flatMap((each) => each.lights).filter(isOn(sheet));
  const shapes = lights.filter((light) => !light.isSeam);
  const [width, height] = sheet?.size ?? [];
  const whole = [[0, 0], [width, 0], [width, height], [0, height]];
  const distinct = [...new Set(shapes.map(({ rings }) => pathOf(rings)))];
  const dots = ({ rings }) => rings[0].map((point) => `M${point}h0`).join("");
  const paths = [
    ...(shapes.length ? [["shade", pathOf([whole]) + distinct.join("")]] : []),
    ...distinct.map((d) => ["lit", d]),
    ...lights.filter((light) => light.isSeam).map((light) => ["seam", dots(light)]),
  ];
  fill($("#lights"), paths, ([kind, d]) => svg("path", { class: kind, d }));
}

function card({ id, question, piece, beside, odds, isPlace, isJoint, lights }, number) {
  const light = lights.find((each) => !each.isSeam);
  const name = !isPlace ? `Piece ${piece}` : beside === null ? "In the picture" : `Beside ${beside}`;
  async function click() {
    const sheet = light && store.puzzle.sheets.find((each) => isOn(each)(light));
    if (!sheet) return;
    await showSheet(sheet.name);
    viewer.zoomTo(boxOf(light.rings[0]), AROUND);
  }
  const rule = (text, accepted) =>
    html("button", { "aria-label": `${text}: ${name}`, click: () => act("rule", { question, number, accepted }) }, text);
  const words = html("span", {}, html("bdi", {}, name), html("small", {}, odds));
  const face = html("button", { click }, light && cutOut(id, light, beside === null), words);
  return html("li", {}, face, isJoint && rule("It fits", true), isJoint && rule("No", false));
}

// A place on the box has no sheet to be shown on, so its card shows all of the box.
function cutOut(id, { file, page, size: [width, height], rings }, isWhole) {
  const [left, top, right, bottom] = isWhole ? [0, 0, width, height] : boxOf(rings[0]);
  const margin = isWhole ? 0 : MARGIN * (right - left);
  const viewBox = [left - margin, top - margin, right - left + 2 * margin, bottom - top + 2 * margin];
  const image = svg("image", { href: pictureAddress(id, file, page, "large"), width, height, preserveAspectRatio: "none" });
  const look = { viewBox: viewBox.join(" "), class: isWhole && "box", "aria-hidden": true };
  return svg("svg", look, image, svg("path", { class: "lit", d: pathOf(rings) }));
}

$("#rulings button").onclick = () => act("unrule");
viewer.addEventListener("sheet", showLights);
