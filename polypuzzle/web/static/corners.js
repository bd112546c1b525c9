// The tool that moves, adds and deletes the corners of one outline.
// A curve has more corners than a finger can tell apart. Only some get a handle, the sharpest
// first, and those between two handles follow a drag in proportion. Zooming in gives more handles.

import { $, svg } from "./dom.js";
import { ARROWS, distance, middle, minus, pathOf, plus, times, turnAt } from "./plane.js";
import { viewer } from "./viewer.js";

// In pixels of the screen.
const APART = 26; // between handles
const GRASP = 22; // from a handle, within which a press takes it
const LONG_EDGE = 80; // which gets a handle in its middle, for a new corner
const STEP = [1, 8]; // of an arrow key, and with Shift
const KEY_PAUSE = 500; // milliseconds after the last arrow key, when the move is sent

export function cornerTool(correct, onItem, changed) {
  let place = null; // the sheet's name and the item's number
  let item = null;
  let corners = []; // each {point, number}, with a number only while it is as the server has it
  let handles = []; // each {index, point, isNew}
  let held = null; // the index of the corner that was touched last
  let isMoving = false;
  let timer;

  function refresh() {
    const isHere = place && place.sheet === viewer.sheet?.name;
    item = (isHere && viewer.sheet.items.find(({ number }) => number === place.number)) || null;
    corners = item?.rings[0].map((point, number) => ({ point, number })) ?? [];
    if (held >= corners.length) held = null;
    isMoving = false;
    clearTimeout(timer);
    timer = null;
    item?.path.classList.add("chosen");
    layOut();
  }

  function layOut() {
    if (!isMoving) handles = item ? chooseHandles(corners.map(({ point }) => point), held) : [];
    const hadFocus = $("#handles").contains(document.activeElement);
    $("#handles").replaceChildren(...handles.map(drawHandle));
    if (hadFocus) ($("#handles .held") ?? $("#handles circle") ?? viewer.svg).focus();
    showHeld();
  }

  function showHeld() {
    handles.forEach(({ index, isNew }, n) => {
      $("#handles").children[n].classList.toggle("held", index === held && !isNew);
    });
    $("#drop-corner").hidden = held === null || corners.length <= 3;
  }

  function drawHandle(handle) {
    const { index, isNew } = handle;
    const [cx, cy] = isNew ? handle.point : corners[index].point;
    return svg("circle", {
      cx,
      cy,
      r: (isNew ? 5 : 8) * viewer.pixel,
      class: isNew ? "between" : index === held ? "corner held" : "corner",
      tabindex: 0,
      role: "button",
      "aria-label": `${isNew ? "New corner before corner" : "Corner"} ${index + 1}. Arrows move it.`,
      focus() {
        held = isNew ? null : index;
        showHeld();
      },
      keydown: (event) => press(event, handle),
    });
  }

  // Takes hold of a handle, and returns the function that shifts it from where it was.
  function take(handle) {
    held = handle.index;
    if (handle.isNew) {
      corners.splice(held, 0, { point: handle.point });
      handles = chooseHandles(corners.map(({ point }) => point), held);
    }
    isMoving = true;
    const before = corners.map(({ point }) => point);
    const shares = followers(before, held, handles);
    return (shift) => {
      for (const [n, share] of shares) corners[n] = { point: plus(before[n], times(shift, share)) };
      handles = handles.filter(({ isNew }) => !isNew);
      item.path.setAttribute("d", pathOf([corners.map(({ point }) => point), ...item.rings.slice(1)]));
      layOut();
    };
  }

  function send() {
    clearTimeout(timer);
    timer = null;
    correct({ tool: "corners", item: item.number, corners: corners.map((c) => c.number ?? c.point) });
  }

  function dropHeld() {
    if (held === null || corners.length <= 3) return;
    corners.splice(held, 1);
    held = null;
    isMoving = true;
    handles = [];
    send();
  }

  function press(event, handle) {
    if (event.key === "Delete" || event.key === "Backspace") dropHeld();
    if (!ARROWS[event.key]) return;
    event.preventDefault();
    take(handle)(times(ARROWS[event.key], STEP[+event.shiftKey] * viewer.pixel));
    clearTimeout(timer);
    timer = setTimeout(send, KEY_PAUSE);
  }

  function handleAt(point) {
    const away = (handle) => distance(handle.point, point);
    const [nearest] = [...handles].sort((a, b) => away(a) - away(b));
    return nearest && away(nearest) < GRASP * viewer.pixel ? nearest : null;
  }

  function open(next) {
    if (timer && viewer.sheet) send();
    item?.path.classList.remove("chosen");
    place = next && { sheet: viewer.sheet.name, number: next.number };
    held = null;
    if (next) viewer.zoomTo(next.box, 1.35);
    refresh();
  }

  viewer.addEventListener("view", () => item && layOut());
  $("#drop-corner").onclick = dropHeld;

  return {
    hint: () => (item ? "Drag a corner. A small dot makes a new one." : "Tap the outline to mend."),
    tap(point, byKey) {
      const handle = !byKey && handleAt(point);
      if (handle) held = handle.isNew ? null : handle.index;
      else onItem(point, (next) => (next === item || open(next), changed()));
      layOut();
      if (byKey) $("#handles .corner")?.focus();
    },
    grab(start) {
      const handle = handleAt(start);
      let shift = null;
      return (
        handle && {
          move: (point) => (shift ??= take(handle))(minus(point, start)),
          end: send,
          cancel: () => shift && (viewer.draw(), refresh()),
        }
      );
    },
    refresh,
    close: () => open(null),
  };
}

function chooseHandles(ring, held) {
  const [left, top, right, bottom] = viewer.box;
  const isInView = ([x, y]) => left < x && x < right && top < y && y < bottom;
  const sharpness = ring.map((_, index) => (index === held ? Infinity : turnAt(ring, index)));
  const handles = [];
  for (const index of [...ring.keys()].sort((a, b) => sharpness[b] - sharpness[a])) {
    const point = ring[index];
    const isClear = (other) => distance(other.point, point) > APART * viewer.pixel;
    if (isInView(point) && handles.every(isClear)) handles.push({ index, point, isNew: false });
  }
  ring.forEach((point, index) => {
    const before = ring.at(index - 1);
    if (distance(before, point) > LONG_EDGE * viewer.pixel && isInView(middle(before, point))) {
      handles.push({ index, point: middle(before, point), isNew: true });
    }
  });
  return handles.sort((a, b) => a.index - b.index || b.isNew - a.isNew);
}

// The corners that move with the held one, each with its share of the move: less and less up to
// the next handle, or for as far as one could be.
function followers(ring, held, handles) {
  const fixed = new Set(handles.filter(({ isNew }) => !isNew).map(({ index }) => index));
  const shares = new Map([[held, 1]]);
  for (const step of [1, -1]) {
    const run = [];
    let [index, length] = [held, 0];
    for (;;) {
      const next = (index + step + ring.length) % ring.length;
      length += distance(ring[index], ring[next]);
      if (fixed.has(next) || next === held || length > 2 * APART * viewer.pixel) break;
      run.push([(index = next), length]);
    }
    const reach = Math.min(length, 2 * APART * viewer.pixel);
    for (const [n, along] of run) shares.set(n, 1 - along / reach);
  }
  return shares;
}
