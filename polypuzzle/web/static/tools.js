// The corrections, and questions. Each tool turns taps and drags into a request; the server does the geometry.

import { answerInWords } from "./candidates.js";
import { cornerTool } from "./corners.js";
import { $, all, svg, write } from "./dom.js";
import { listen } from "./gestures.js";
import { minus, plus, times } from "./plane.js";
import { act, ask, store } from "./store.js";
import { viewer } from "./viewer.js";

const REACH = 18; // pixels of the screen by which a stroke may miss
const STROKE_SAMPLES = 20;

let chosen = "";
let isWaiting = false;

function hint(text, isRefusal = false) {
  write($("#hint span"), text);
  $("#hint").className = isRefusal ? "refused" : chosen ? "active" : "";
}

const inHand = () => (chosen ? TOOLS[chosen] : store.puzzle?.draft?.isCalendar ? CALENDAR : null);

function usualHint() {
  if (viewer.sheet?.alone) hint("Its pieces can be corrected once they have their numbers.");
  else hint(inHand()?.hint() ?? "Anything wrong? Choose a tool, then tap the picture.");
}

async function correct(details, action = "correct") {
  if (isWaiting) return;
  const { number: sheet, revision } = viewer.sheet;
  viewer.svg.classList.toggle("waiting", (isWaiting = true));
  try {
    await ask(action, { tool: chosen, sheet, revision, ...details });
    if (action === "ask") usualHint();
  } catch (refusal) {
    viewer.draw();
    TOOLS[chosen]?.refresh?.();
    hint(refusal.message, true);
  }
  viewer.svg.classList.toggle("waiting", (isWaiting = false));
}

function onItem(point, action) {
  const item = viewer.itemAt(point);
  if (item) action(item);
  else hint("There is no outline there. Tap inside one.", true);
}

function splitTool() {
  let first = null; // of two taps

  function draw(start, end) {
    const [cx, cy] = start ?? [];
    const dot = start && svg("circle", { cx, cy, r: 4 * viewer.pixel });
    $("#gesture").replaceChildren(...(start ? [dot, svg("path", { d: `M${start} ${end}` })] : []));
  }

  // Of the outline that most of the stroke lies on.
  function cut(start, end) {
    draw((first = null));
    const votes = new Map();
    for (let step = 0; step <= STROKE_SAMPLES; step++) {
      const item = viewer.itemAt(plus(start, times(minus(end, start), step / STROKE_SAMPLES)));
      if (item) votes.set(item, (votes.get(item) ?? 0) + 1);
    }
    const [item] = [...votes].sort((a, b) => b[1] - a[1])[0] ?? [];
    if (item) correct({ item: item.number, start, end, reach: REACH * viewer.pixel });
    else hint("That line crosses no piece. Draw it along where two touch.", true);
  }

  return {
    hint: () => (first ? "Now tap the line's other end." : "Draw a line along where two pieces touch, or tap its two ends."),
    tap(point) {
      if (first) return cut(first, point);
      draw((first = point), point);
      usualHint();
    },
    grab: (start) => ({
      move: (point) => draw(start, point),
      end: (point) => cut(start, point),
      cancel: () => draw(first, first),
    }),
    refresh: () => draw((first = null)),
    close: () => draw((first = null)),
  };
}

const TOOLS = {
  ask: {
    hint: () => answerInWords() ?? "Tap a hole or an edge to see what fits there, or a piece to see where it goes.",
    tap(point) {
      hint("Looking. The first time takes longest.");
      correct({ point }, "ask");
    },
  },
  remove: {
    hint: () => "Tap an outline that is not a piece.",
    tap: (point) => onItem(point, (item) => correct({ item: item.number })),
  },
  add: {
    hint: () => "Tap the middle of a piece that has no outline.",
    tap: (point) => correct({ point }),
  },
  split: splitTool(),
  corners: cornerTool(correct, onItem, () => usualHint()),
  frame: {
    hint: () => "Tap the shape that the pieces go into. Tap a blue one to make it a piece.",
    tap: (point) => correct({ point, item: viewer.itemAt(point)?.number }),
  },
  leave: {
    hint: () => "Tap each cell of the frame that should stay open.",
    tap: (point) => correct({ point }),
  },
};

const CALENDAR = {
  hint: () => "Tap another month or day to change the date.",
  tap: (point) => correct({ point }, "date"),
};

function choose(name) {
  TOOLS[chosen]?.close?.();
  viewer.svg.dataset.tool = chosen = name;
  for (const button of all("button[data-tool]")) {
    button.setAttribute("aria-pressed", button.dataset.tool === name);
  }
  usualHint();
}

let puzzle = null;
let asked;

export function showTools() {
  const { corrections, openings, isCalendar } = store.puzzle.draft ?? {};
  $("#undo").setAttribute("aria-disabled", !corrections);
  $("button[data-tool=leave]").disabled = !openings || isCalendar;
  if (puzzle !== store.id || (chosen === "leave" && !openings)) choose("");
  if (asked !== store.puzzle.question?.number && chosen === "ask") usualHint();
  [puzzle, asked] = [store.id, store.puzzle.question?.number];
}

const undo = () => store.puzzle.draft?.corrections && act("undo");

for (const button of all("button[data-tool]")) {
  button.onclick = (event) => {
    choose(button.dataset.tool === chosen ? "" : button.dataset.tool);
    if (chosen && !event.detail) viewer.svg.focus(); // pressed by a key
  };
}
$("#undo").onclick = undo;
addEventListener("keydown", (event) => {
  if ($("#check").hidden) return;
  if (event.key === "Escape") choose("");
  if (event.key === "z" && (event.ctrlKey || event.metaKey)) undo();
});
viewer.addEventListener("sheet", () => {
  TOOLS[chosen]?.refresh?.();
  usualHint();
});
listen(() => (isWaiting ? null : inHand()));
