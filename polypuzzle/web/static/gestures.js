// Fingers, the mouse and the keyboard on the viewer, as taps and drags for the tool in hand.
// A tool has tap(point), and may have grab(point), which returns {move, end, cancel} to take a drag.

import { $, write } from "./dom.js";
import { ARROWS, clamp, distance, middle, minus, plus, times } from "./plane.js";
import { viewer } from "./viewer.js";

const SLOP = 6; // pixels that a tap may stray
const STEP = [12, 2]; // pixels that an arrow moves the cross, and with Shift
const ZOOM = 1.6;

export function listen(tool) {
  listenToPointers(tool);
  listenToKeys(tool);
  viewer.element.addEventListener("wheel", wheel, { passive: false });
  $("#zoom-in").onclick = () => viewer.zoomBy(ZOOM);
  $("#zoom-out").onclick = () => viewer.zoomBy(1 / ZOOM);
  $("#zoom-whole").onclick = () => viewer.zoomBy(0);
}

function wheel(event) {
  event.preventDefault();
  const rate = event.deltaMode ? 0.06 : event.ctrlKey ? 0.01 : 0.002; // lines, a pinch, pixels
  if (viewer.sheet) viewer.zoomBy(Math.exp(-event.deltaY * rate), viewer.pointOf(event));
}

function listenToPointers(tool) {
  const { element } = viewer;
  const fingers = new Map();
  const place = (event) => [event.clientX, event.clientY];
  let press = null; // {from, isTap, drag}, while one finger alone has been down

  element.addEventListener("pointerdown", (event) => {
    if (!viewer.sheet || event.button) return;
    element.setPointerCapture(event.pointerId);
    fingers.set(event.pointerId, place(event));
    press?.drag?.cancel();
    const drag = fingers.size === 1 && tool()?.grab?.(viewer.pointOf(event));
    press = fingers.size === 1 ? { from: place(event), isTap: true, drag: drag || null } : null;
  });

  // Or a tap would also focus whatever handle has come under the finger meanwhile.
  element.addEventListener("touchend", (event) => event.cancelable && event.preventDefault());

  element.addEventListener("pointermove", (event) => {
    const before = fingers.get(event.pointerId);
    if (!before) return;
    const now = place(event);
    if (press?.isTap && distance(press.from, now) < SLOP) return;
    if (press) press.isTap = false;
    fingers.set(event.pointerId, now);
    if (press?.drag) return press.drag.move(viewer.pointOf(event));
    viewer.pan(times(minus(before, now), viewer.pixel / fingers.size));
    const other = [...fingers].find(([id]) => id !== event.pointerId)?.[1];
    if (other && distance(before, other)) {
      const [clientX, clientY] = middle(now, other);
      const factor = distance(now, other) / distance(before, other);
      viewer.zoomBy(factor, viewer.pointOf({ clientX, clientY }));
    }
  });

  for (const type of ["pointerup", "pointercancel"]) {
    element.addEventListener(type, (event) => {
      if (!fingers.delete(event.pointerId) || !press) return;
      const { isTap, drag } = press;
      press = null;
      if (type === "pointerup" && !isTap) return drag?.end(viewer.pointOf(event));
      drag?.cancel();
      if (type === "pointerup") tool()?.tap(viewer.pointOf(event));
    });
  }
}

function listenToKeys(tool) {
  let cross = null;
  let visited = -1;

  function draw() {
    if (!cross) return;
    const [near, far] = [4 * viewer.pixel, 16 * viewer.pixel];
    const arm = (way) => `M${plus(cross, times(way, near))} ${plus(cross, times(way, far))}`;
    $("#cursor").setAttribute("d", Object.values(ARROWS).map(arm).join(""));
  }

  function moveTo(point) {
    cross = point.map((at, axis) => clamp(at, 0, viewer.sheet.size[axis] - 1));
    viewer.reveal(cross);
    const item = viewer.itemAt(cross);
    write($("#under"), item ? (item.id === null ? "The frame" : `Piece ${item.id}`) : "");
  }

  function visit(step) {
    const { items } = viewer.sheet;
    if (!items.length) return;
    visited = (Math.max(visited, step < 0 ? 0 : -1) + step + items.length) % items.length;
    moveTo(items[visited].spot);
  }

  const KEYS = {
    n: () => visit(1),
    p: () => visit(-1),
    "+": () => viewer.zoomBy(ZOOM, cross),
    "=": () => viewer.zoomBy(ZOOM, cross),
    "-": () => viewer.zoomBy(1 / ZOOM, cross),
    0: () => viewer.zoomBy(0),
    enter: () => tool()?.tap(cross, true),
    " ": () => tool()?.tap(cross, true),
  };

  viewer.addEventListener("view", draw);
  viewer.element.addEventListener("focus", () => {
    if (!viewer.sheet) return;
    const [left, top, right, bottom] = viewer.box;
    const [x, y] = cross ?? [NaN, NaN];
    if (!(left < x && x < right && top < y && y < bottom)) cross = viewer.centre;
    draw();
  });
  viewer.element.addEventListener("keydown", (event) => {
    const isOurs = event.target === viewer.element && !(event.ctrlKey || event.metaKey || event.altKey);
    const [way, action] = [ARROWS[event.key], KEYS[event.key.toLowerCase()]];
    if (!viewer.sheet || !isOurs || !(way || action)) return;
    event.preventDefault();
    cross ??= viewer.centre;
    if (way) moveTo(plus(cross, times(way, STEP[+event.shiftKey] * viewer.pixel)));
    else action();
  });
}
