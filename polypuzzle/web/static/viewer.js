// One sheet with its outlines, to pan and zoom. Points are in the sheet's pixels.
// It sends "sheet" when that is new and "view" when the view has moved.

import { $, recall, remember, svg } from "./dom.js";
import { PanZoom } from "./panzoom.js";
import { boxOf, centreOf, clamp, contains, pathOf } from "./plane.js";

const CLOSEST = 12; // pixels of the screen for one of the sheet
const LABEL_LETTERS = 8;
const FONT = [7, 17]; // pixels of the screen, the least and the most
const LEAST_ROOM = 2.5; // the same, from a label's middle to its outline
const CAPTION = 1 / 54; // of the sheet's longer side: the size of what is written on a board
const BOARD_ROOM = 1.1; // times such a board is shown at first, so that a finger can hit its cells

class Viewer extends PanZoom {
  closest = 1 / CLOSEST;
  slack = 1 / 6; // so that a corner at the rim can be reached
  takesWheel = true;
  sheet = null;
  #key = null;

  constructor() {
    super($("#viewer"));
    this.addEventListener("view", () => {
      this.#cull();
      remember(this.#key, [this.centre, this.zoom]);
    });
  }

  show(puzzle, sheet) {
    const key = [puzzle, sheet.name, ...sheet.size].join("/");
    [this.sheet, this.whole] = [sheet, [0, 0, ...sheet.size]];
    this.svg.classList.remove("empty");
    const [isOther, last] = [key !== this.#key, recall(key)];
    if (isOther) [this.centre, this.zoom] = last ?? [[0, 0], 1];
    this.#key = key;
    const [width, height] = sheet.size;
    const image = $("#viewer image");
    if (image.getAttribute("href") !== sheet.image) {
      image.replaceWith(svg("image", { href: sheet.image ?? false, width, height, preserveAspectRatio: "none" }));
    }
    $("#glass").classList.toggle("plain", !sheet.image);
    $("#glass").style.setProperty("--tall", height / width);
    this.draw();
    if (isOther && !last && sheet.captions.length) this.zoomTo(sheet.items[0].box, BOARD_ROOM);
    this.dispatchEvent(new Event("sheet"));
  }

  clear() {
    this.sheet = this.whole = null;
    this.svg.classList.add("empty");
  }

  draw() {
    if (!this.sheet) return;
    const { items, parts, doubts, cells, captions, size } = this.sheet;
    const mark = (kind, rings) => svg("path", { class: kind, d: pathOf(rings) });
    for (const item of items) {
      item.path = mark(item.id === null ? "opening" : "piece", item.rings);
      item.label = item.id === null && captions.length ? null : label(item);
      item.box = boxOf(item.rings[0]);
    }
    $("#marks").replaceChildren(
      ...parts.map((ring) => mark("part", [ring])),
      ...items.filter((item) => item.id === null).map((item) => item.path),
      ...items.filter((item) => item.id !== null).map((item) => item.path),
      ...cells.map((rings) => mark("cell", rings)),
      ...doubts.map((ring) => mark("doubt", [ring])),
      ...captions.map(({ text, spot: [x, y] }) => svg("text", { x, y, "font-size": CAPTION * Math.max(...size) }, text)),
    );
    this.resized();
  }

  // Only what can be seen is laid out, which keeps a thousand pieces quick to move.
  #cull() {
    const [[left, top, right, bottom], pixel] = [this.box, this.pixel];
    const labels = [];
    for (const { path, label, box, room } of this.sheet.items) {
      const isInView = box[0] < right && box[2] > left && box[1] < bottom && box[3] > top;
      path.classList.toggle("away", !isInView);
      if (!isInView || !label || room < LEAST_ROOM * pixel) continue;
      const size = clamp((2.6 * room) / pixel / Math.max(2, label.textContent.length), ...FONT);
      label.setAttribute("font-size", size * pixel);
      labels.push(label);
    }
    $("#labels").replaceChildren(...labels);
  }

  // The item under a point: a piece before the frame that it lies in. Its holes count last.
  itemAt(point) {
    const around = this.sheet.items.filter(({ rings }) => contains(rings[0], point));
    const solid = around.filter(({ rings }) => !rings.slice(1).some((hole) => contains(hole, point)));
    return solid.find((item) => item.id !== null) ?? solid[0] ?? around[0];
  }

  // Shows `room` times as much as the box.
  zoomTo(box, room) {
    this.look(centreOf(box), room * this.fit(box));
  }
}

function label({ id, spot: [x, y] }) {
  const letters = [...(id ?? "Frame")];
  const words = letters.length > LABEL_LETTERS ? ["…", ...letters.slice(1 - LABEL_LETTERS)] : letters;
  return svg("text", { x, y, class: id === null && "frame" }, words.join(""));
}

export const viewer = new Viewer();
