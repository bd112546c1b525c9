// Fingers, the mouse and the keyboard on the viewer, as taps and drags for the tool in hand.
// A tool has tap(point), and may have grab(point), which returns {move, end, cancel} to take a drag.

import { $, write } from "./dom.js";
import { ARROWS, clamp, plus, times } from "./plane.js";
import { viewer } from "./viewer.js";

const STEP = [12, 2]; // pixels that an arrow moves the cross, and with Shift
const ZOOM = 1.6;

export function listen(tool) {
  viewer.tap = (point) => tool()?.tap(point);
  viewer.grab = (point) => tool()?.grab?.(point);
  listenToKeys(tool);
  $("#zoom-in").onclick = () => viewer.zoomBy(ZOOM);
  $("#zoom-out").onclick = () => viewer.zoomBy(1 / ZOOM);
  $("#zoom-whole").onclick = () => viewer.zoomBy(0);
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
  viewer.svg.addEventListener("focus", () => {
    if (!viewer.sheet) return;
    const [left, top, right, bottom] = viewer.box;
    const [x, y] = cross ?? [NaN, NaN];
    if (!(left < x && x < right && top < y && y < bottom)) cross = viewer.centre;
    draw();
  });
  viewer.svg.addEventListener("keydown", (event) => {
    const isOurs = event.target === viewer.svg && !(event.ctrlKey || event.metaKey || event.altKey);
    const [way, action] = [ARROWS[event.key], KEYS[event.key.toLowerCase()]];
    if (!viewer.sheet || !isOurs || !(way || action)) return;
    event.preventDefault();
    cross ??= viewer.centre;
    if (way) moveTo(plus(cross, times(way, STEP[+event.shiftKey] * viewer.pixel)));
    else action();
  });
}
