"use strict";
{% include "viewport.js" %}

const one = (selector) => document.querySelector(selector);
const all = (selector) => [...document.querySelectorAll(selector)];
const [table, frame] = ["#table", "#frame"].map((id) => new Viewport(one(id)));
const lines = all("#list li"); // of each piece: those placed in the order of the steps, then the rest
const stepCount = all("#list ol li").length;
const parts = (piece) => [table.pieces[piece], frame.pieces[piece], lines[piece]].filter(Boolean);
const idOf = (piece) => lines[piece].querySelector("bdi").textContent;
const classes = document.body.classList;

const TAP = matchMedia("(hover: none)").matches ? "Tap" : "Click";
const PROMPTS = {
  steps: `Lay the pieces out as in the ${all("#table .sheet").length > 1 ? "pictures" : "picture"}, then press Next. ${TAP} any piece to see where it goes.`,
  hints: `Press Hint to see where one piece goes, or ${TAP.toLowerCase()} the piece that you are stuck on.`,
  all: `${TAP} a piece to find it in both pictures.`,
};

let view = "steps";
let done = 0; // steps taken
let hints = []; // pieces given away, the latest last
let chosen = null; // a piece that is looked at out of turn
let over = false; // whether the frame is turned over
let numbers = false; // whether a print carries all its labels
let lit = null; // the piece under the mouse, or under the keyboard's cursor

// The state lives in the address, so that a reload or a bookmark keeps it.
function save() {
  const zoom = [table, frame].map((side) => Number(side.level.toFixed(2))).join("_");
  const state = { view, step: done, hints: hints.join("_"), piece: `${chosen ?? ""}`, over: +over, numbers: +numbers, zoom };
  const kept = Object.entries(state).filter(([, value]) => value && value !== "0_0");
  const fragment = `#${new URLSearchParams(kept)}`;
  if (parent !== window) parent.postMessage({ guide: fragment }, "*"); // for a page that frames it
  history.replaceState(null, "", fragment);
}

function restore() {
  const state = new URLSearchParams(location.hash.slice(1));
  const below = (limit, key) => (state.get(key)?.match(/\d+/g) ?? []).map(Number).filter((n) => n < limit);
  view = Object.hasOwn(PROMPTS, state.get("view")) ? state.get("view") : "steps";
  done = below(stepCount + 1, "step")[0] ?? 0;
  hints = [...new Set(below(stepCount, "hints"))];
  chosen = below(lines.length, "piece")[0] ?? null;
  [over, numbers] = ["over", "numbers"].map((key) => state.has(key) && one(`#${key}`) !== null);
  [table.level, frame.level] = [0, 1].map((side) => Number(state.get("zoom")?.split("_")[side]) || 0);
  draw();
}

function draw() {
  const hinting = view === "hints";
  const current = chosen ?? { hints: hints.at(-1), steps: done - 1 }[view] ?? -1;
  const line = lines[current];
  const taken = new Set(hinting ? hints : Array(view === "steps" ? done : 0).keys());
  // With no frame, a piece out of turn means nothing without one of its neighbours.
  const outOfTurn = hinting || (view === "steps" && current >= done);
  const besideOf = (piece) => (classes.contains("frameless") ? Number(lines[piece]?.dataset.beside) : NaN);
  const beside = outOfTurn && lines[besideOf(current)] ? [besideOf(current)] : [];
  const near = outOfTurn ? beside : (line?.dataset.against?.match(/\d+/g) ?? []).map(Number);
  const shown = new Set([...taken, current, ...beside, ...(hinting ? hints.map(besideOf) : [])]);
  lines.forEach((_, piece) => {
    for (const part of parts(piece)) {
      part.classList.toggle("shown", part === lines[piece] && hinting ? taken.has(piece) : shown.has(piece));
      part.classList.toggle("done", taken.has(piece));
      part.classList.toggle("current", piece === current);
      part.classList.toggle("near", near.includes(piece));
    }
  });
  for (const seam of all(".seam")) {
    seam.classList.toggle("shown", seam.dataset.pieces.split(" ").every((piece) => shown.has(Number(piece))));
  }
  if (one("#frame image")) {
    const outlines = [...shown].map((piece) => frame.pieces[piece]?.querySelector("path").getAttribute("d"));
    one("#shown path").setAttribute("d", outlines.join("") || "M0 0");
  }
  document.body.dataset.view = view;
  classes.toggle("busy", current >= 0);
  classes.toggle("over", over);
  classes.toggle("numbers", numbers);
  drawControls(hinting ? hints.length : done);
  instruct(current, outOfTurn, beside);
  frame.mirror(over);
  table.show([current]);
  frame.show([current, ...beside]);
  light(null);
}

function drawControls(count) {
  const aside = view === "steps" && chosen !== null;
  for (const button of all("#views button")) button.setAttribute("aria-pressed", button.value === view);
  one("#numbers")?.setAttribute("aria-pressed", numbers);
  if (one("#over")) one("#over").checked = over;
  one("#count").textContent = `${view === "all" ? Math.min(stepCount, (chosen ?? -1) + 1) : count} of ${stepCount}`;
  one("#count").hidden = aside;
  one("#jump").hidden = !aside || chosen >= stepCount;
  one("#back").hidden = aside;
  one("#next").textContent = aside ? (done ? `Back to step ${done}` : "Back to the start") : view === "hints" ? "Hint" : "Next";
  const [first, last] = view === "all" ? [chosen === null, (chosen ?? -1) >= stepCount - 1] : [count === 0, count === stepCount];
  one("#next").setAttribute("aria-disabled", last && !aside);
  one("#back").setAttribute("aria-disabled", first && chosen === null);
}

function instruct(piece, outOfTurn, beside) {
  const words = lines[piece]?.cloneNode(true);
  if (outOfTurn) words?.querySelector(".against")?.remove();
  if (beside.length) words.append(`It joins piece ${idOf(beside[0])}.`);
  one("#now").replaceChildren(...(words?.childNodes ?? [stepCount ? PROMPTS[view] : "No piece has a place, so there are no steps."]));
  one("#turn").replaceChildren();
  if (piece >= 0 && piece < stepCount) showTurn(piece);
}

// The piece beside the instruction flips, then turns, from how it lies to how it goes in.
function showTurn(piece) {
  const path = table.pieces[piece].querySelector("path").cloneNode();
  const group = document.createElementNS(path.namespaceURI, "g");
  one("#turn").append(group);
  group.append(path);
  const { x, y, width, height } = path.getBBox();
  const centre = `translate(${-x - width / 2} ${-y - height / 2})`;
  if (table.pieces[piece].matches(".printed")) {
    const print = table.pieces[piece].closest(".sheet").querySelector("image").cloneNode();
    one("#turning path").setAttribute("d", path.getAttribute("d"));
    print.setAttribute("clip-path", "url(#turning)");
    path.setAttribute("fill", "none");
    group.prepend(print);
  }
  for (const part of group.children) part.setAttribute("transform", `scale(${2 / (Math.hypot(width, height) || 1)}) ${centre}`);
  const { turn, flip } = lines[piece].dataset;
  const side = over ? -1 : 1;
  const mirror = flip === "1" ? -side : side;
  const poses = [[0, 1], [0, 1], [0, mirror], [side * (turn > 180 ? turn - 360 : turn), mirror]];
  group.animate(
    poses.map(([degrees, face]) => ({ transform: `rotate(${degrees}deg) scaleX(${face})`, easing: "ease" })),
    { duration: matchMedia("(prefers-reduced-motion)").matches ? 0 : 1500, fill: "forwards" },
  );
}

function light(piece) {
  if (piece === lit) return;
  lines[lit]?.classList.remove("lit");
  lines[(lit = piece)]?.classList.add("lit");
  for (const side of [table, frame]) side.mark("lit", piece);
}

function choose(piece) {
  const isHint = view === "hints" && piece < stepCount;
  if (isHint) hints = [...hints.filter((other) => other !== piece), piece];
  chosen = isHint || (view === "steps" && piece === done - 1) ? null : piece;
}

function setView(name) {
  [view, chosen] = [name, null];
}

const actions = {
  next() {
    if (view === "all") chosen = stepCount ? Math.min((chosen ?? -1) + 1, stepCount - 1) : null;
    else if (view === "hints") {
      const given = new Set(hints);
      const piece = lines.findIndex((_, number) => number < stepCount && !given.has(number));
      if (piece >= 0) choose(piece);
    } else if (chosen !== null) chosen = null;
    else done = Math.min(done + 1, stepCount);
  },
  back() {
    if (view === "all") chosen = chosen > 0 && chosen < stepCount ? chosen - 1 : null;
    else if (chosen !== null) chosen = null;
    else if (view === "hints") hints.pop();
    else done = Math.max(0, done - 1);
  },
  jump: () => ([done, chosen] = [chosen + 1, null]),
  restart() {
    [done, hints, chosen] = [0, [], null];
    scrollTo(0, 0);
  },
  numbers: () => (numbers = !numbers),
  over: () => (over = !over),
};
const KEYS = {
  arrowright: actions.next,
  arrowleft: actions.back,
  escape: () => (chosen = null),
  h: () => (view === "hints" ? actions.next() : setView("hints")),
  s: () => setView("steps"),
  a: () => setView("all"),
};
const ARROWS = { arrowright: [1, 0], arrowleft: [-1, 0], arrowdown: [0, 1], arrowup: [0, -1] };

function act(action) {
  action();
  draw();
  save();
}

// An id in full, or else any part of one that no other has. A label's "…" stands for anything.
function find() {
  const wanted = one("#find").value.trim();
  if (!wanted) return;
  const fragments = wanted.toLowerCase().split("…");
  const tests = [
    (id) => id === wanted,
    (id) => id.toLowerCase() === wanted.toLowerCase(),
    (id) => !/^\d+$/.test(id) && fragments.every((fragment) => id.toLowerCase().includes(fragment)),
  ];
  const found = tests.map((test) => [...lines.keys()].filter((piece) => test(idOf(piece)))).find((list) => list.length);
  if (found?.length === 1) {
    one("#find").value = "";
    one("#find").blur();
    return act(() => choose(found[0]));
  }
  one("#turn").replaceChildren();
  one("#now").textContent = found ? `${found.length} pieces have “${wanted}” in their names. Type more of it.` : `There is no piece “${wanted}”.`;
}

function moveCursor(side, direction) {
  const piece = side.towards(side.pieces[lit] ?? side.subjects[0], direction);
  if (!piece) return;
  piece.id = `${side.figure.id}-${piece.dataset.piece}`;
  side.svg.setAttribute("aria-activedescendant", piece.id);
  light(Number(piece.dataset.piece));
}

const pieceAt = (event) => {
  const number = event.target.closest("[data-piece]")?.dataset.piece;
  return number === undefined ? null : Number(number);
};
for (const [id, action] of Object.entries(actions)) one(`#${id}`)?.addEventListener("click", () => act(action));
for (const button of all("#views button")) button.onclick = () => act(() => setView(button.value));
for (const side of [table, frame]) {
  for (const button of side.figure.querySelectorAll("[data-zoom]")) {
    button.onclick = () => {
      side.zoom(Number(button.dataset.zoom));
      save();
    };
  }
  // Only Tab gives a picture the arrow keys: after a click, they still step and scroll.
  side.svg.onmousedown = (event) => {
    event.preventDefault();
    document.activeElement?.blur();
    window.focus();
  };
  side.svg.onblur = () => light(null);
  side.svg.onclick = (event) => side.dragged || pieceAt(event) === null || act(() => choose(pieceAt(event)));
}
one("#list").onclick = (event) => {
  if (pieceAt(event) === null) return;
  act(() => choose(pieceAt(event)));
  scrollTo(0, 0);
};
one("#find").onchange = find; // a phone's number pad has Done, and no Enter
document.onpointermove = (event) => event.pointerType === "mouse" && light(pieceAt(event));
document.onkeydown = (event) => {
  const key = event.key.toLowerCase();
  const side = [table, frame].find(({ svg }) => svg === event.target);
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.target === one("#find")) {
    if (key === "enter") find();
    if (key === "escape") one("#find").blur();
    return;
  }
  if (side && ARROWS[key]) moveCursor(side, ARROWS[key]);
  else if (side && (key === "enter" || key === " ")) lit === null || act(() => choose(lit));
  else if (key === "g") one("#find").focus();
  else if (KEYS[key]) act(KEYS[key]);
  else return;
  event.preventDefault();
};
onhashchange = restore;
onbeforeprint = () => [table, frame].forEach((side) => side.showWhole());
onafterprint = draw;
for (const control of all(".control")) control.hidden = false;
classes.add("ready");
restore();
