/** How far the guide has been followed. Pieces go by their numbers, which are those of the steps.

It is kept in the address, for a reload or a bookmark, and in the browser's storage, for when the
file is opened again. A page that frames the guide is told of it, and may hand it back as `host`. */
class Progress {
  static VIEWS = ["steps", "hints", "all"];

  constructor(ids, stepCount, key) {
    Object.assign(this, { ids, stepCount, key });
  }

  /** The first step that is not ticked off, or the number of steps if all are. */
  get next() {
    let step = 0;
    while (this.ticked.has(step)) step += 1;
    return step;
  }

  restore(fragment = location.hash || this.stored()) {
    const state = new URLSearchParams(fragment.slice(1));
    const below = (limit, key) => (state.get(key)?.match(/\d+/g) ?? []).map(Number).filter((n) => n < limit);
    const step = below(this.stepCount + 2, "step")[0] ?? 0;
    this.view = Progress.VIEWS.find((view) => view === state.get("view")) ?? "steps";
    this.isBegun = step > 0;
    this.ticked = new Set([...Array(Math.max(0, step - 1)).keys(), ...below(this.stepCount, "ticked")]);
    this.hints = [...new Set(below(this.stepCount, "hints"))]; // pieces given away, the latest last
    this.chosen = below(this.ids.length, "piece")[0] ?? null; // a piece that is looked at out of turn
    this.over = state.has("over"); // whether the frame is turned over
    this.numbers = state.has("numbers"); // whether a print carries all its labels
    this.zoom = [0, 1].map((side) => Number(state.get("zoom")?.split("_")[side]) || 0);
    if (state.has("host")) this.takeFromHost(state.get("host"));
    this.isHosted ||= state.has("host");
  }

  /** By id, as the steps change with the answer. A piece that has no place now keeps its tick. */
  takeFromHost(text) {
    try {
      const { ticked, hints } = JSON.parse(text);
      const numbers = (ids) => ids.map((id) => this.ids.indexOf(id)).filter((n) => 0 <= n && n < this.stepCount);
      [this.ticked, this.hints] = [new Set(numbers(ticked)), numbers(hints)];
    } catch {}
  }

  stored() {
    try {
      return localStorage.getItem(this.key) ?? "";
    } catch {
      return ""; // a sandboxed frame has no storage, and a browser may forbid it
    }
  }

  fragment(more) {
    const zoom = this.zoom.map((level) => Number(level.toFixed(2))).join("_");
    const state = { view: this.view, ...more, over: +this.over, numbers: +this.numbers, zoom };
    return `#${new URLSearchParams(Object.entries(state).filter(([, value]) => value && value !== "0_0"))}`;
  }

  /** `more` is for the page that frames the guide. */
  save(more) {
    const step = this.isBegun ? this.next + 1 : 0;
    const ticked = [...this.ticked].filter((piece) => piece >= step - 1).join("_");
    const guide = this.fragment({ step, ticked, hints: this.hints.join("_"), piece: `${this.chosen ?? ""}` });
    const named = (pieces) => [...pieces].map((piece) => this.ids[piece]);
    const placed = this.ids.slice(0, this.stepCount);
    const progress = { ticked: named(this.ticked), hints: named(this.hints), look: this.fragment({ step: +this.isBegun }) };
    if (parent !== window) parent.postMessage(this.isHosted ? { progress, placed, ...more() } : { guide }, "*");
    if (this.isHosted) return;
    try {
      localStorage.setItem(this.key, guide);
    } catch {}
    history.replaceState(null, "", guide);
  }
}
