// Pan and zoom of an <svg> by fingers, the mouse and the wheel, for the guide and for the page.
// Points are [x, y] and boxes [left, top, right, bottom], in the units of the drawing.

export const plus = (a, b) => [a[0] + b[0], a[1] + b[1]];
export const minus = (a, b) => [a[0] - b[0], a[1] - b[1]];
export const times = (a, factor) => [a[0] * factor, a[1] * factor];
export const middle = (a, b) => times(plus(a, b), 0.5);
export const distance = (a, b) => Math.hypot(...minus(a, b));
export const clamp = (value, least, most) => Math.min(Math.max(value, least), most);
export const centreOf = (box) => middle(box, box.slice(2));

export function boxOf(points) {
  const box = [Infinity, Infinity, -Infinity, -Infinity];
  for (const point of points) {
    for (const axis of [0, 1]) {
      box[axis] = Math.min(box[axis], point[axis]);
      box[axis + 2] = Math.max(box[axis + 2], point[axis]);
    }
  }
  return box;
}

const SLOP = 8; // pixels that a tap may stray
const MARGIN = 30; // pixels that `reveal` keeps between a point and the edge
const WHEEL = { lines: 0.06, pinch: 0.01, pixels: 0.002 }; // the zoom's logarithm, for each unit
const NOTCH = 0.35; // the most of it for one event: a wheel with Ctrl held passes for a pinch

/** It sends "view" when the view has moved. A subclass may define tap, grab and the settings. */
export class PanZoom extends EventTarget {
  whole = null; // the box of all that there is to see
  centre = [0, 0];
  zoom = 1; // 1 shows the whole
  closest = Infinity; // the least length that a pixel of the screen may stand for
  slack = 0; // the share of the view that may lie past the edge, once it is zoomed
  takesWheel = false; // or else the wheel scrolls the page, unless Ctrl is held

  constructor(svg) {
    super();
    this.svg = svg;
    this.listenToPointers();
    svg.addEventListener("wheel", (event) => this.wheel(event), { passive: false });
    new ResizeObserver(() => this.resized()).observe(svg);
  }

  /** A press that has not moved. `target` is the element under it. */
  tap(point, target) {}

  /** To take a drag for itself, it returns its move(point), end(point) and cancel(). */
  grab(point) {}

  resized() {
    this.look(this.centre, this.pixel);
  }

  get screen() {
    return [this.svg.clientWidth, this.svg.clientHeight];
  }

  get isShown() {
    return Boolean(this.whole) && this.screen.every(Boolean);
  }

  /** The length that a pixel stands for when `box` just fits. */
  fit(box) {
    return Math.max(...this.screen.map((side, axis) => (box[axis + 2] - box[axis]) / side));
  }

  /** The length that a pixel stands for now. */
  get pixel() {
    return this.whole ? this.fit(this.whole) / this.zoom : 1;
  }

  get box() {
    const half = times(this.screen, this.pixel / 2);
    return [...minus(this.centre, half), ...plus(this.centre, half)];
  }

  pointOf({ clientX, clientY }) {
    const { left, top, right, bottom } = this.svg.getBoundingClientRect();
    const fromMiddle = minus([clientX, clientY], centreOf([left, top, right, bottom]));
    return plus(this.centre, times(fromMiddle, this.pixel));
  }

  allowed(pixel) {
    return Math.min(Math.max(pixel, this.closest), this.fit(this.whole));
  }

  /** Put a point in the middle, or as near as stays within `limits`. */
  look(centre, pixel, limits = this.whole) {
    if (!this.isShown) return;
    this.zoom = this.fit(this.whole) / this.allowed(pixel);
    const [extent, isZoomed] = [times(this.screen, this.pixel), this.zoom > 1.01];
    this.centre = centre.map((at, axis) => {
      const [low, high] = [limits[axis], limits[axis + 2]];
      const half = (Math.min(high - low, extent[axis]) / 2) * (1 - 2 * this.slack * isZoomed);
      return clamp(at, low + half, high - half);
    });
    this.svg.setAttribute("viewBox", [...this.box.slice(0, 2), ...extent].join(" "));
    this.svg.classList.toggle("zoomed", isZoomed);
    this.dispatchEvent(new Event("view"));
  }

  pan(shift) {
    this.look(plus(this.centre, shift), this.pixel);
  }

  zoomBy(factor, about = this.centre) {
    if (!this.isShown) return;
    const pixel = this.allowed(this.pixel / factor);
    this.look(plus(about, times(minus(this.centre, about), pixel / this.pixel)), pixel);
  }

  /** Pan as little as brings a point into view. */
  reveal(point) {
    const [box, margin] = [this.box, MARGIN * this.pixel];
    this.pan(point.map((at, axis) => at - clamp(at, box[axis] + margin, box[axis + 2] - margin)));
  }

  wheel(event) {
    if (!(this.takesWheel || event.ctrlKey)) return; // a pinch on a trackpad comes with Ctrl
    event.preventDefault();
    const rate = event.deltaMode ? WHEEL.lines : event.ctrlKey ? WHEEL.pinch : WHEEL.pixels;
    this.zoomBy(Math.exp(clamp(-event.deltaY * rate, -NOTCH, NOTCH)), this.pointOf(event));
  }

  listenToPointers() {
    const { svg } = this;
    const fingers = new Map();
    const place = (event) => [event.clientX, event.clientY];
    let press = null; // while one finger alone has been down

    svg.addEventListener("pointerdown", (event) => {
      if (!this.isShown || event.button) return;
      if (event.isPrimary) fingers.clear();
      svg.setPointerCapture(event.pointerId);
      fingers.set(event.pointerId, place(event));
      press?.drag?.cancel();
      press = fingers.size === 1 ? { from: place(event), target: event.target, isTap: true } : null;
      if (press) press.drag = this.grab(this.pointOf(event)) || null;
    });

    // Or a tap would also click, or focus, whatever has come under the finger meanwhile.
    svg.addEventListener("touchend", (event) => event.cancelable && event.preventDefault());

    svg.addEventListener("pointermove", (event) => {
      const before = fingers.get(event.pointerId);
      if (!before) return;
      const now = place(event);
      if (press?.isTap && distance(press.from, now) < SLOP) return;
      if (press) press.isTap = false;
      fingers.set(event.pointerId, now);
      if (press?.drag) return press.drag.move(this.pointOf(event));
      this.pan(times(minus(before, now), this.pixel / fingers.size));
      const other = [...fingers].find(([id]) => id !== event.pointerId)?.[1];
      if (other && distance(before, other)) {
        const [clientX, clientY] = middle(now, other);
        this.zoomBy(distance(now, other) / distance(before, other), this.pointOf({ clientX, clientY }));
      }
    });

    for (const type of ["pointerup", "pointercancel"]) {
      svg.addEventListener(type, (event) => {
        if (!fingers.delete(event.pointerId) || !press) return;
        const { isTap, drag, target } = press;
        press = null;
        if (type === "pointerup" && !isTap) return drag?.end(this.pointOf(event));
        drag?.cancel();
        if (type === "pointerup") this.tap(this.pointOf(event), target);
      });
    }
  }
}
