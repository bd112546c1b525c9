// One sheet with its outlines, to pan and zoom. Points are in the sheet's pixels.
// It sends "sheet" when that is new and "view" when the view has moved.

import { $, recall, remember, svg } from "./dom.js";
import { boxOf, clamp, contains, middle, minus, pathOf, plus, times } from "./plane.js";

const CLOSEST = 12; // pixels of the screen for one of the sheet
const LABEL_LETTERS = 8;
const FONT = [7, 17]; // pixels of the screen, the least and the most
const LEAST_ROOM = 2.5; // the same, from a label's middle to its outline

class Viewer extends EventTarget {
  element = $("#viewer");
  sheet = null;
  #key = null;
  #centre = [0, 0];
  #zoom = 1; // 1 shows the whole sheet

  constructor() {
    super();
    new ResizeObserver(() => this.#apply()).observe($("#glass"));
  }

  show(puzzle, sheet) {
    const key = [puzzle, sheet.name, ...sheet.size].join("/");
    this.sheet = sheet;
    this.element.classList.remove("empty");
    if (key !== this.#key) [this.#centre, this.#zoom] = recall(key) ?? [[0, 0], 1];
    this.#key = key;
    const [width, height] = sheet.size;
    const image = $("#viewer image");
    if (image.getAttribute("href") !== sheet.image) {
      image.replaceWith(svg("image", { href: sheet.image ?? false, width, height, preserveAspectRatio: "none" }));
    }
    $("#glass").classList.toggle("plain", !sheet.image);
    $("#glass").style.setProperty("--tall", height / width);
    this.draw();
    this.dispatchEvent(new Event("sheet"));
  }

  clear() {
    this.sheet = null;
    this.element.classList.add("empty");
  }

  draw() {
    if (!this.sheet) return;
    const { items, parts, doubts, cells } = this.sheet;
    const mark = (kind, rings) => svg("path", { class: kind, d: pathOf(rings) });
    for (const item of items) {
      item.path = mark(item.id === null ? "opening" : "piece", item.rings);
      item.label = label(item);
      item.box = boxOf(item.rings[0]);
    }
    $("#marks").replaceChildren(
      ...parts.map((ring) => mark("part", [ring])),
      ...items.filter((item) => item.id === null).map((item) => item.path),
      ...items.filter((item) => item.id !== null).map((item) => item.path),
      ...cells.map((rings) => mark("cell", rings)),
      ...doubts.map((ring) => mark("doubt", [ring])),
    );
    this.#apply();
  }

  // Only what can be seen is laid out, which keeps a thousand pieces quick to move.
  #cull() {
    const [[left, top, right, bottom], pixel] = [this.box, this.pixel];
    const labels = [];
    for (const { path, label, box, room } of this.sheet.items) {
      const isInView = box[0] < right && box[2] > left && box[1] < bottom && box[3] > top;
      path.classList.toggle("away", !isInView);
      if (!isInView || room < LEAST_ROOM * pixel) continue;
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

  get #screen() {
    const { width, height } = this.element.getBoundingClientRect();
    return [width, height];
  }

  get #whole() {
    return Math.max(...this.sheet.size.map((side, axis) => side / this.#screen[axis]));
  }

  // The length on the sheet of one pixel of the screen.
  get pixel() {
    return this.#whole / this.#zoom;
  }

  get centre() {
    return this.#centre;
  }

  get box() {
    const half = times(this.#screen, this.pixel / 2);
    return [...minus(this.#centre, half), ...plus(this.#centre, half)];
  }

  pointOf({ clientX, clientY }) {
    const { left, top } = this.element.getBoundingClientRect();
    return plus(this.box, times([clientX - left, clientY - top], this.pixel));
  }

  pan(shift) {
    this.#centre = plus(this.#centre, shift);
    this.#apply();
  }

  zoomBy(factor, about = this.#centre) {
    if (!this.sheet) return;
    const zoom = this.#allowed(this.#zoom * factor);
    this.#centre = plus(about, times(minus(this.#centre, about), this.#zoom / zoom));
    this.#zoom = zoom;
    this.#apply();
  }

  // Shows `room` times as much as the box.
  zoomTo([left, top, right, bottom], room) {
    const [width, height] = this.#screen;
    const pixel = room * Math.max((right - left) / width, (bottom - top) / height);
    this.#centre = middle([left, top], [right, bottom]);
    this.#zoom = this.#allowed(this.#whole / pixel);
    this.#apply();
  }

  // Pans as little as brings a point into view.
  reveal(point) {
    const [box, margin] = [this.box, 30 * this.pixel];
    this.pan(point.map((at, axis) => at - clamp(at, box[axis] + margin, box[axis + 2] - margin)));
  }

  #allowed(zoom) {
    return clamp(zoom, 1, Math.max(1, CLOSEST * this.#whole));
  }

  #apply() {
    if (!this.sheet || !this.#screen.every(Boolean)) return;
    const extent = times(this.#screen, this.pixel);
    this.#centre = this.sheet.size.map((side, axis) => {
      const half = Math.min(side, extent[axis]) / 2;
      const slack = this.#zoom > 1 ? half / 3 : 0; // so that a corner at the rim can be reached
      return clamp(this.#centre[axis], half - slack, side - half + slack);
    });
    this.element.setAttribute("viewBox", [...this.box.slice(0, 2), ...extent].join(" "));
    this.#cull();
    this.element.classList.toggle("zoomed", this.#zoom > 1);
    remember(this.#key, [this.#centre, this.#zoom]);
    this.dispatchEvent(new Event("view"));
  }
}

function label({ id, spot: [x, y] }) {
  const letters = [...(id ?? "Frame")];
  const words = letters.length > LABEL_LETTERS ? ["…", ...letters.slice(1 - LABEL_LETTERS)] : letters;
  return svg("text", { x, y, class: id === null && "frame" }, words.join(""));
}

export const viewer = new Viewer();
