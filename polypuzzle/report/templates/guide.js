{% include "panzoom.js" +%}
{% include "viewport.js" +%}
{% include "progress.js" +%}

const one = (selector) => document.querySelector(selector);
const all = (selector) => [...document.querySelectorAll(selector)];
const [table, frame] = ["#table", "#frame"].map((id) => new Viewport(one(id)));
const lines = all("#list li"); // of each piece: those placed in the order of the steps, then the rest
const stepCount = all("#list ol li").length;
const parts = (piece) => [table.pieces[piece], frame.pieces[piece], lines[piece]].filter(Boolean);
const idOf = (piece) => lines[piece].querySelector("bdi").textContent;
const classes = document.body.classList;
const state = new Progress([...lines.keys()].map(idOf), stepCount, `polypuzzle-${document.body.dataset.answer}`);

// So far around a hint, the print is shown faintly: in usual pieces, and at most of the whole.
const SURROUNDINGS = { pieces: 2.2, share: 0.2 };

const TAP = matchMedia("(hover: none)").matches ? "Tap" : "Click";
const PROMPTS = {
  steps: `Lay the pieces out as in the ${all("#table .sheet").length > 1 ? "pictures" : "picture"}, then press Next. ${TAP} any piece to see where it goes.`,
  hints: `Press Hint to see where one piece goes, or ${TAP.toLowerCase()} the piece that you are stuck on.`,
  all: `${TAP} a piece to find it in both pictures.`,
};
const ALL_IN = lines.length > stepCount ? "every piece that has a place is in" : "every piece is in its place";

let lit = null; // the piece under the mouse, or under the keyboard's cursor

function save() {
  state.zoom = [table.level, frame.level];
  state.save(() => ({ steps: printed() }));
}

function restore(fragment) {
  state.restore(fragment);
  for (const option of ["over", "numbers"]) state[option] &&= one(`#${option}`) !== null;
  [table.level, frame.level] = state.zoom;
  classes.toggle("hosted", state.isHosted);
  draw();
  if (state.isHosted) parent.postMessage({ steps: printed() }, "*");
}

// The list in words. A frame is printed only as far as it is tall, so its host prints this.
function printed() {
  const hinting = state.view === "hints";
  const unsaid = [state.over ? ".face-up" : ".face-down", ...(hinting ? [".against"] : [])].join();
  const isSaid = (part) => !part.matches?.(unsaid);
  const listed = lines.filter((line) => !hinting || line.matches(".shown, .left-over"));
  const textOf = (line) => [...line.childNodes].filter(isSaid).map((part) => part.textContent).join("");
  return listed.map((line) => ({ text: textOf(line), isLeftOver: line.matches(".left-over") }));
}

// The piece that the instruction is about, or -1.
function currentPiece() {
  const step = state.isBegun && state.next < stepCount ? state.next : -1;
  return state.chosen ?? { hints: state.hints.at(-1), steps: step }[state.view] ?? -1;
}

function draw() {
  const { view, ticked, hints } = state;
  const [hinting, current] = [view === "hints", currentPiece()];
  const line = lines[current];
  const taken = new Set([...ticked, ...(hinting ? hints : state.isBegun && state.next < stepCount ? [state.next] : [])]);
  // With no frame, a piece out of turn means nothing without one of its neighbours.
  const outOfTurn = hinting || (view === "steps" && current > state.next);
  const besideOf = (piece) => (classes.contains("frameless") ? Number(lines[piece]?.dataset.beside) : NaN);
  const beside = outOfTurn && lines[besideOf(current)] ? [besideOf(current)] : [];
  const near = outOfTurn ? beside : (line?.dataset.against?.match(/\d+/g) ?? []).map(Number);
  const shown = new Set([...taken, current, ...beside, ...(hinting ? hints.map(besideOf) : [])]);
  lines.forEach((_, piece) => {
    for (const part of parts(piece)) {
      part.classList.toggle("shown", part === lines[piece] && hinting ? taken.has(piece) : shown.has(piece));
      part.classList.toggle("done", ticked.has(piece));
      part.classList.toggle("current", piece === current);
      part.classList.toggle("near", near.includes(piece));
    }
  });
  for (const seam of all(".seam")) {
    seam.classList.toggle("shown", seam.dataset.pieces.split(" ").every((piece) => shown.has(Number(piece))));
  }
  const lone = outOfTurn ? frame.pieces[current] : undefined;
  if (one("#frame image")) {
    const outlines = [...shown].map((piece) => frame.pieces[piece]?.querySelector("path").getAttribute("d"));
    one("#shown path").setAttribute("d", outlines.join("") || "M0 0");
    for (const axis of ["x", "y"]) one("#around circle").setAttribute(`c${axis}`, lone?.querySelector("text").getAttribute(axis) ?? 0);
    const reach = Math.min(SURROUNDINGS.pieces * frame.svg.dataset.size, SURROUNDINGS.share * Math.max(...frame.whole));
    one("#around circle").setAttribute("r", reach);
  }
  document.body.dataset.view = view;
  classes.toggle("busy", current >= 0);
  classes.toggle("finished", stepCount > 0 && ticked.size === stepCount);
  classes.toggle("lone", Boolean(lone));
  classes.toggle("over", state.over);
  classes.toggle("numbers", state.numbers);
  frame.mirror(state.over);
  drawControls(current);
  instruct(current, outOfTurn, beside);
  table.show([current]);
  frame.show([current, ...beside], lone && frame.nearestLandmark(lone, [...ticked].filter((piece) => piece !== current)));
  light(null);
}

const nextHint = () => lines.findIndex((_, n) => n < stepCount && !state.ticked.has(n) && !state.hints.includes(n));

function drawControls(current) {
  const { view, chosen, ticked, hints, isBegun, next } = state;
  const [aside, hasPlace] = [view === "steps" && chosen !== null, current >= 0 && current < stepCount];
  const step = Math.min(stepCount, ticked.size + isBegun);
  const [count, isFirst, isLast] = {
    steps: [step, !isBegun, next === stepCount],
    hints: [ticked.size, !hints.length, nextHint() < 0],
    all: [Math.min(stepCount, (chosen ?? -1) + 1), true, (chosen ?? -1) >= stepCount - 1],
  }[view];
  for (const button of all("#views button")) button.setAttribute("aria-pressed", button.value === view);
  one("#numbers")?.setAttribute("aria-pressed", state.numbers);
  if (one("#over")) one("#over").checked = state.over;
  one("#count").textContent = `${count} of ${stepCount}${view === "hints" ? " in" : ""}`;
  one("#count").hidden = one("#back").hidden = aside;
  one("#jump").hidden = !aside || !hasPlace;
  one("#tick").hidden = !hasPlace || (view === "steps" && !aside);
  one("#tick").setAttribute("aria-pressed", ticked.has(current));
  const onward = isBegun && step === stepCount ? "Finish" : "Next";
  one("#next").textContent = aside ? (isBegun ? `Back to step ${step}` : "Back to the start") : { steps: onward, hints: "Hint", all: "Next" }[view];
  one("#next").setAttribute("aria-disabled", isLast && !aside);
  one("#back").setAttribute("aria-disabled", isFirst && chosen === null);
}

function instruct(piece, outOfTurn, beside) {
  const words = lines[piece]?.cloneNode(true);
  const left = stepCount - state.ticked.size;
  if (outOfTurn) words?.querySelector(".against")?.remove();
  if (outOfTurn && frame.pieces[piece]) {
    const [across, down] = frame.shares(frame.pieces[piece]);
    words.append(`It goes ${across}% across and ${down}% down.`);
  }
  if (beside.length) words.append(` It joins piece ${idOf(beside[0])}.`);
  if (left === 1 && frame.pieces[piece] && !state.ticked.has(piece)) words.append(" This is the last one.");
  const prompt = !stepCount ? "No piece has a place, so there are no steps." : left ? PROMPTS[state.view] : `Finished: ${ALL_IN}.`;
  const isOver = !left && state.chosen === null;
  one("#now").replaceChildren(...((!isOver && words?.childNodes) || [prompt]));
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
  const side = state.over ? -1 : 1;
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
  const isHint = state.view === "hints" && piece < stepCount && !state.ticked.has(piece);
  const isThisStep = state.view === "steps" && state.isBegun && piece === state.next && piece < stepCount;
  if (isHint) state.hints = [...state.hints.filter((other) => other !== piece), piece];
  state.chosen = isHint || isThisStep ? null : piece;
}

function setView(name) {
  [state.view, state.chosen] = [name, null];
}

const actions = {
  next() {
    const { view, chosen } = state;
    if (view === "all") state.chosen = stepCount ? Math.min((chosen ?? -1) + 1, stepCount - 1) : null;
    else if (view === "hints") nextHint() < 0 || choose(nextHint());
    else if (chosen !== null) state.chosen = null;
    else if (!state.isBegun) state.isBegun = stepCount > 0;
    else if (state.next < stepCount) state.ticked.add(state.next);
  },
  back() {
    const { view, chosen } = state;
    if (view === "all") state.chosen = chosen > 0 && chosen < stepCount ? chosen - 1 : null;
    else if (chosen !== null) state.chosen = null;
    else if (view === "hints") state.hints.pop();
    else if (state.isBegun) state.isBegun = state.ticked.delete(state.next - 1);
  },
  tick() {
    const piece = currentPiece();
    if (piece >= 0 && piece < stepCount && !state.ticked.delete(piece)) state.ticked.add(piece);
  },
  jump() {
    for (let step = 0; step < state.chosen; step++) state.ticked.add(step);
    state.ticked.delete(state.chosen);
    [state.isBegun, state.chosen] = [true, null];
  },
  restart() {
    if (state.ticked.size && !mayUntick(state.ticked.size)) return;
    Object.assign(state, { ticked: new Set(), hints: [], chosen: null, isBegun: false });
    scrollTo(0, 0);
  },
  numbers: () => (state.numbers = !state.numbers),
  over: () => (state.over = !state.over),
};

// It asks on the button itself, as a sandboxed frame may open no dialogue.
function mayUntick(count) {
  const button = one("#restart");
  const wasAsked = button.classList.toggle("asking") === false;
  button.textContent = wasAsked ? "Start again" : `Untick ${count === 1 ? "the piece" : `all ${count} pieces`}?`;
  return wasAsked;
}
one("#restart").onblur = () => one("#restart").matches(".asking") && mayUntick();

const KEYS = {
  arrowright: actions.next,
  arrowleft: actions.back,
  escape: () => (state.chosen = null),
  t: actions.tick,
  h: () => (state.view === "hints" ? actions.next() : setView("hints")),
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

function pieceAt({ target }) {
  const number = target.closest("[data-piece]")?.dataset.piece;
  return number === undefined ? null : Number(number);
}
for (const [id, action] of Object.entries(actions)) one(`#${id}`)?.addEventListener("click", () => act(action));
for (const button of all("#views button")) button.onclick = () => act(() => setView(button.value));
for (const side of [table, frame]) {
  for (const button of side.figure.querySelectorAll("[data-zoom]")) {
    button.onclick = () => {
      side.double(Number(button.dataset.zoom));
      save();
    };
  }
  // Only Tab gives a picture the arrow keys: after a click, they still step and scroll.
  side.svg.onmousedown = (event) => event.preventDefault();
  side.svg.onblur = () => light(null);
  side.tap = (_, target) => {
    document.activeElement?.blur();
    window.focus();
    if (pieceAt({ target }) !== null) act(() => choose(pieceAt({ target })));
  };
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
onhashchange = () => restore();
onmessage = ({ source, data }) => source === parent && data?.host && restore(data.host);
onbeforeprint = () => [table, frame].forEach((side) => side.showWhole());
onafterprint = draw;
for (const control of all(".control")) control.hidden = false;
classes.add("ready");
restore();
document.documentElement.className = "";
