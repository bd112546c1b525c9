"use strict";
const one = (selector) => document.querySelector(selector);
const all = (selector) => [...document.querySelectorAll(selector)];
const steps = all("#list li");
const parts = steps.map(() => []); // of each step: its piece on both sides, and its line
for (const part of all("[data-step]")) parts[part.dataset.step].push(part);

const PROMPTS = {
  steps: "Lay the pieces out as in the picture, then press Next. Point at a piece to see where it goes.",
  hints: "Press Hint to see where one piece goes, or choose the piece that you are stuck on.",
  all: "Point at a piece on one side to find it on the other.",
};
let mode = "steps";
let done = 0; // steps taken
let hints = []; // steps given away, the latest last

function draw() {
  const hinting = mode === "hints";
  const current = (hinting ? hints.at(-1) : done - 1) ?? -1;
  const given = new Set(hints);
  parts.forEach((same, step) => {
    const shown = mode === "all" || (hinting ? given.has(step) : step < done);
    for (const part of same) {
      part.classList.toggle("shown", shown);
      part.classList.toggle("current", step === current);
    }
  });
  const count = hinting ? hints.length : done;
  document.body.dataset.mode = mode;
  one(`input[value=${mode}]`).checked = true;
  one("#count").textContent = `${count} of ${steps.length}`;
  one("#next").textContent = hinting ? "Hint" : "Next";
  one("#next").setAttribute("aria-disabled", count === steps.length);
  one("#back").setAttribute("aria-disabled", count === 0);
  one("#now").replaceChildren(...(steps[current]?.cloneNode(true).childNodes ?? [PROMPTS[mode]]));
  one("#turn").replaceChildren();
  if (current >= 0) showTurn(current);
}

// The piece beside the instruction flips, then turns, from how it lies to how it goes in.
function showTurn(step) {
  const path = parts[step][0].querySelector("path").cloneNode();
  const group = document.createElementNS(path.namespaceURI, "g");
  one("#turn").append(group);
  group.append(path);
  const { x, y, width, height } = path.getBBox();
  const centre = `translate(${-x - width / 2} ${-y - height / 2})`;
  path.setAttribute("transform", `scale(${2 / Math.hypot(width, height)}) ${centre}`);
  const { turn, flip } = steps[step].dataset;
  const mirror = flip === "1" ? -1 : 1;
  const poses = [[0, 1], [0, 1], [0, mirror], [turn > 180 ? turn - 360 : turn, mirror]];
  group.animate(
    poses.map(([degrees, side]) => ({ transform: `rotate(${degrees}deg) scaleX(${side})`, easing: "ease" })),
    { duration: matchMedia("(prefers-reduced-motion)").matches ? 0 : 1500, fill: "forwards" },
  );
}

function choose(step) {
  if (mode === "hints") hints = [...hints.filter((other) => other !== step), step];
  else done = step + 1;
}

const actions = {
  next() {
    const step = mode === "hints" ? steps.findIndex((_, n) => !hints.includes(n)) : done;
    if (steps[step]) choose(step);
  },
  back: () => (mode === "hints" ? hints.pop() : (done = Math.max(0, done - 1))),
  start: () => (mode === "hints" ? (hints = []) : (done = 0)),
  end: () => mode === "hints" || (done = steps.length),
  hint: () => (mode === "hints" ? actions.next() : (mode = "hints")),
  steps: () => (mode = "steps"),
  all: () => (mode = "all"),
};
const KEYS = { ArrowRight: "next", ArrowLeft: "back", Home: "start", End: "end", h: "hint", s: "steps", a: "all" };

function act(action) {
  action();
  draw();
}

function light(step) {
  for (const part of all(".lit")) part.classList.remove("lit");
  for (const part of parts[step] ?? []) part.classList.add("lit");
}

const stepAt = (event) => Number(event.target.closest("[data-step]")?.dataset.step);
one("#next").onclick = () => act(actions.next);
one("#back").onclick = () => act(actions.back);
one("#modes").onchange = (event) => act(() => (mode = event.target.value));
document.onpointerover = (event) => light(stepAt(event));
document.onclick = (event) => steps[stepAt(event)] && act(() => choose(stepAt(event)));
document.onkeydown = (event) => {
  const action = actions[KEYS[event.key] ?? KEYS[event.key.toLowerCase()]];
  if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  act(action);
};
for (const control of all(".control")) control.hidden = false;
draw();
