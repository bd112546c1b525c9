const READABLE = 13; // px: the least for a label of the current piece and of those around it
const ILLEGIBLE = 5.5; // px: smaller labels are left out
const PIECE = 56; // px: the usual piece's size after a zoom
const WORTH = 1.3; // the least zoom for which it is worth losing sight of the whole picture
const NARROW = 600; // px: a screen that has no width to spare
const DRAG = 8; // px that a tap may wander
const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
const boxOf = (sheet) => sheet.dataset.box.split(" ").map(Number);

/** One of the two pictures. It zooms to a piece, and follows drags, pinches and arrow keys. */
class Viewport {
  level = 0; // the user's doublings of the zoom, which last from piece to piece
  mirrored = false;
  subjects = []; // the pieces to keep in view, the current one first
  pointers = new Map();

  constructor(figure) {
    this.figure = figure;
    this.svg = figure.querySelector("svg");
    this.caption = figure.querySelector("figcaption").textContent;
    const { width, height } = this.svg.viewBox.baseVal;
    this.whole = { x: 0, y: 0, width, height };
    this.pieces = [];
    for (const piece of figure.querySelectorAll(".piece")) this.pieces[piece.dataset.piece] = piece;
    new ResizeObserver(() => this.aim()).observe(this.svg);
    this.svg.onpointerdown = (event) => this.press(event);
    this.svg.onpointermove = (event) => this.drag(event);
    this.svg.onpointerup = this.svg.onpointercancel = (event) => this.pointers.delete(event.pointerId);
    this.svg.addEventListener("wheel", (event) => this.wheel(event), { passive: false });
  }

  get room() {
    return { width: this.svg.clientWidth, height: this.svg.clientHeight };
  }

  /** Pixels to a unit at which `box` just fits. */
  fit(box) {
    return Math.min(this.room.width / box.width, this.room.height / box.height);
  }

  /** The box around pieces, as they are shown. */
  around(pieces) {
    const boxes = pieces.map((piece) => piece.querySelector("path").getBBox());
    const [x, y] = ["x", "y"].map((axis) => Math.min(...boxes.map((box) => box[axis])));
    const width = Math.max(1, ...boxes.map((box) => box.x + box.width - x));
    const height = Math.max(1, ...boxes.map((box) => box.y + box.height - y));
    return { x: this.mirrored ? this.whole.width - x - width : x, y, width, height };
  }

  /** Where a piece's label is, as it is shown. */
  spot(piece) {
    const [x, y] = ["x", "y"].map((axis) => Number(piece.querySelector("text").getAttribute(axis)));
    return { x: this.mirrored ? this.whole.width - x : x, y };
  }

  /** Zoom to the subjects, as far as reading the labels needs. With none, show everything. */
  aim() {
    const { room, subjects } = this;
    if (!room.width || !room.height) return;
    const sheet = subjects[0]?.closest(".sheet");
    let [box, limits, scale] = [this.whole, this.whole, this.fit(this.whole)];
    if (sheet) {
      const [x, y, width, height] = boxOf(sheet);
      [box, limits] = [this.around(subjects), { x, y, width, height }];
      const { size, font } = this.svg.dataset;
      const wanted = Math.max(PIECE / size, READABLE / font, PIECE / 2 / Math.hypot(box.width, box.height));
      const filled = innerWidth < NARROW ? room.width / width : 0;
      scale = Math.min(Math.max(wanted, filled), this.fit(box) / 1.25);
      if (scale < WORTH * this.fit(limits)) scale = this.fit(limits);
    }
    this.usual = scale;
    scale *= 2 ** this.level;
    this.look(box.x + box.width / 2, box.y + box.height / 2, scale, this.level < 0 ? this.whole : limits);
  }

  /** Put the point x, y in the middle, or as near as stays within `limits`. */
  look(x, y, scale, limits = this.whole) {
    const least = this.fit(this.whole);
    this.scale = scale = clamp(scale, least, Math.max(8 * least, (10 * PIECE) / this.svg.dataset.size, this.usual));
    const [width, height] = [this.room.width / scale, this.room.height / scale];
    const within = (middle, span, start, length) =>
      span > length ? start + length / 2 : clamp(middle, start + span / 2, start + length - span / 2);
    this.x = within(x, width, limits.x, limits.width);
    this.y = within(y, height, limits.y, limits.height);
    this.svg.setAttribute("viewBox", [this.x - width / 2, this.y - height / 2, width, height].join(" "));
    this.svg.classList.toggle("zoomed", scale > 1.01 * least);
    this.svg.classList.toggle("far", this.svg.dataset.font * scale < ILLEGIBLE);
    for (const text of this.svg.querySelectorAll(".marks text")) {
      text.setAttribute("font-size", Math.max(text.dataset.font, READABLE / scale));
    }
  }

  zoom(doublings) {
    this.look(this.x, this.y, this.scale * 2 ** doublings);
    this.level = Math.log2(this.scale / this.usual);
  }

  /** Multiply the scale, and keep the point under the screen's `at` there, shifted by `by`. */
  move(at, by, factor) {
    const { left, top, width, height } = this.svg.getBoundingClientRect();
    const [dx, dy, { x, y, scale }] = [at.x - left - width / 2, at.y - top - height / 2, this];
    this.look(x, y, scale * factor);
    this.look(x + dx / scale - (dx + by.x) / this.scale, y + dy / scale - (dy + by.y) / this.scale, this.scale);
  }

  press(event) {
    if (event.isPrimary) this.pointers.clear();
    this.dragged = !event.isPrimary;
    this.pointers.set(event.pointerId, { x: event.clientX, y: event.clientY });
  }

  drag(event) {
    const before = this.pointers.get(event.pointerId);
    if (!before || !event.buttons) return;
    const now = { x: event.clientX, y: event.clientY };
    const apart = (a, b) => Math.hypot(a.x - b.x, a.y - b.y);
    if (!(this.dragged ||= apart(before, now) > DRAG)) return;
    const other = [...this.pointers.values()].find((point) => point !== before);
    this.pointers.set(event.pointerId, now);
    if (other) this.move(other, { x: 0, y: 0 }, apart(now, other) / (apart(before, other) || 1));
    else this.move(before, { x: now.x - before.x, y: now.y - before.y }, 1);
  }

  wheel(event) {
    if (!event.ctrlKey) return; // a pinch on a trackpad comes with Ctrl; the wheel alone scrolls
    event.preventDefault();
    this.move({ x: event.clientX, y: event.clientY }, { x: 0, y: 0 }, 2 ** (-clamp(event.deltaY, -25, 25) / 50));
  }

  /** The shown piece that an arrow key leads to from `start`, which is then brought into view. */
  towards(start, [dx, dy]) {
    const from = start ? this.spot(start) : this;
    const cost = (piece) => {
      const { x, y } = this.spot(piece);
      const [ahead, aside] = [(x - from.x) * dx + (y - from.y) * dy, (x - from.x) * dy - (y - from.y) * dx];
      if (!start) return Math.hypot(ahead, aside);
      return ahead > 0 ? Math.hypot(ahead, 2 * aside) : Infinity;
    };
    let [best, least] = [start, Infinity];
    this.pieces.forEach((piece) => {
      if (cost(piece) < least && getComputedStyle(piece).display !== "none") [best, least] = [piece, cost(piece)];
    });
    if (best) this.look(this.spot(best).x, this.spot(best).y, this.scale);
    return best;
  }

  /** Outline a piece above all the others, with a label that can be read. */
  mark(kind, number) {
    const marks = this.svg.querySelector(".marks");
    marks.querySelector(`.${kind}`)?.remove();
    const piece = this.pieces[number];
    if (!piece || getComputedStyle(piece).display === "none") return;
    const mark = document.createElementNS(piece.namespaceURI, "g");
    const [casing, outline] = [0, 1].map(() => piece.querySelector("path").cloneNode());
    const text = piece.querySelector("text").cloneNode(true);
    const flip = piece.querySelector(".flip");
    if (flip && getComputedStyle(flip).display === "none") text.querySelector(".flip").remove();
    text.dataset.font = text.getAttribute("font-size");
    if (this.scale) text.setAttribute("font-size", Math.max(text.dataset.font, READABLE / this.scale));
    casing.classList.add("casing");
    mark.classList.add(kind);
    mark.append(casing, outline, text);
    marks.append(mark);
  }

  /** Show the other side, with the labels still readable. */
  mirror(mirrored) {
    if (mirrored === this.mirrored) return;
    this.mirrored = mirrored;
    const reflect = (part, x) => part.setAttribute("transform", mirrored ? `matrix(-1 0 0 1 ${2 * x} 0)` : "");
    reflect(this.svg.querySelector(".world"), this.whole.width / 2);
    for (const text of this.svg.querySelectorAll("text")) reflect(text, text.getAttribute("x"));
  }

  entitle(title) {
    this.figure.querySelector("figcaption").textContent = title + (this.mirrored ? ", turned over" : "");
  }

  show(subjects) {
    this.subjects = subjects.map((number) => this.pieces[number]).filter(Boolean);
    this.entitle(this.subjects[0]?.closest(".sheet").dataset.title ?? this.caption);
    this.mark("current", subjects[0]);
    if (this.subjects.length) this.locate(this.subjects[0]);
    this.aim();
  }

  /** Show, in small, where a piece is in the whole of its picture. */
  locate(piece) {
    const [left, top, width, height] = boxOf(piece.closest(".sheet"));
    const { x, y } = this.spot(piece);
    const locator = this.figure.querySelector(".locator");
    locator.setAttribute("viewBox", `0 0 ${width} ${height}`);
    locator.firstChild.setAttribute("width", width);
    locator.firstChild.setAttribute("height", height);
    locator.lastChild.setAttribute("d", `M${x - left} ${y - top}h0`);
  }

  /** Paper gets the whole picture, whatever the zoom. */
  showWhole() {
    this.entitle(this.caption);
    this.svg.setAttribute("viewBox", `0 0 ${this.whole.width} ${this.whole.height}`);
  }
}
