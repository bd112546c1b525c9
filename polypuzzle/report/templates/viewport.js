const READABLE = 13; // px: the least for a label of the current piece and of those around it
const ILLEGIBLE = 5.5; // px: smaller labels are left out
const PIECE = 56; // px: the usual piece's size after a zoom
const WORTH = 1.3; // the least zoom for which it is worth losing sight of the whole picture
const NARROW = 600; // px: a screen that has no width to spare
const AROUND = 1.25; // times what must be in view: as much is shown
const sheetBox = (sheet) => sheet.dataset.box.split(" ").map(Number);
const cornersOf = ([left, top, right, bottom]) => [[left, top], [right, top], [right, bottom], [left, bottom]];

/** One of the two pictures. It zooms to a piece, and follows arrow keys. */
class Viewport extends PanZoom {
  level = 0; // the user's doublings of the zoom, which last from piece to piece
  mirrored = false;
  subjects = []; // the pieces to keep in view, the current one first
  landmark = null; // a point to keep in view with them

  constructor(figure) {
    super(figure.querySelector("svg"));
    this.figure = figure;
    this.caption = figure.querySelector("figcaption").textContent;
    const { width, height } = this.svg.viewBox.baseVal;
    this.whole = [0, 0, width, height];
    this.pieces = [];
    for (const piece of figure.querySelectorAll(".piece")) this.pieces[piece.dataset.piece] = piece;
    this.addEventListener("view", () => {
      this.svg.classList.toggle("far", this.svg.dataset.font / this.pixel < ILLEGIBLE);
      this.sizeMarks();
    });
  }

  resized() {
    this.aim();
  }

  /** A point of the drawing, as it is shown. */
  shown([x, y]) {
    return [this.mirrored ? this.whole[2] - x : x, y];
  }

  /** The corners of the box around a path, as it is shown. */
  corners(path) {
    const { x, y, width, height } = path.getBBox();
    return cornersOf([x, y, x + width, y + height]).map((corner) => this.shown(corner));
  }

  /** Where a piece's label is, as it is shown. */
  spot(piece) {
    return this.shown(["x", "y"].map((axis) => Number(piece.querySelector("text").getAttribute(axis))));
  }

  /** Zoom to the subjects, as far as reading the labels needs. With none, show everything. */
  aim() {
    if (!this.isShown) return;
    const [sheet, { size, font }] = [this.subjects[0]?.closest(".sheet"), this.svg.dataset];
    let [box, limits, pixel] = [this.whole, this.whole, this.fit(this.whole)];
    if (sheet) {
      const points = this.subjects.flatMap((piece) => this.corners(piece.querySelector("path")));
      [box, limits] = [boxOf(this.landmark ? [...points, this.landmark] : points), sheetBox(sheet)];
      const wanted = Math.min(size / PIECE, font / READABLE, (2 * Math.max(1, distance(box, box.slice(2)))) / PIECE);
      const filled = innerWidth < NARROW ? (limits[2] - limits[0]) / this.screen[0] : Infinity;
      pixel = Math.max(Math.min(wanted, filled), AROUND * this.fit(box));
      if (WORTH * pixel > this.fit(limits)) pixel = this.fit(limits);
    }
    this.usual = pixel;
    this.closest = Math.min(this.fit(this.whole) / 8, size / (10 * PIECE), pixel);
    const subject = sheet && this.level > 0 ? this.spot(this.subjects[0]) : centreOf(box);
    this.look(subject, pixel / 2 ** this.level, this.level < 0 ? this.whole : limits);
  }

  double(doublings) {
    this.zoomBy(2 ** doublings);
    this.level = Math.log2(this.usual / this.pixel);
  }

  /** The shown piece that an arrow key leads to from `start`, which is then brought into view. */
  towards(start, [dx, dy]) {
    const from = start ? this.spot(start) : this.centre;
    const cost = (piece) => {
      const [x, y] = minus(this.spot(piece), from);
      const [ahead, aside] = [x * dx + y * dy, x * dy - y * dx];
      if (!start) return Math.hypot(ahead, aside);
      return ahead > 0 ? Math.hypot(ahead, 2 * aside) : Infinity;
    };
    let [best, least] = [start, Infinity];
    this.pieces.forEach((piece) => {
      if (cost(piece) < least && getComputedStyle(piece).display !== "none") [best, least] = [piece, cost(piece)];
    });
    if (best) this.look(this.spot(best), this.pixel);
    return best;
  }

  /** The opening, or the joined group, that a piece lies in: the corners of its box. */
  home(piece) {
    const [x, y] = this.spot(piece);
    const homes = [...this.svg.querySelectorAll(".opening, .ground")].map((path) => this.corners(path));
    const holds = ([left, top, right, bottom]) => left <= x && x <= right && top <= y && y <= bottom;
    return homes.find((corners) => holds(boxOf(corners))) ?? cornersOf(this.whole);
  }

  /** What a piece is best found from: the nearest corner of its home, or of the `known` pieces. */
  nearestLandmark(piece, known) {
    const spots = [...this.home(piece), ...known.map((number) => this.spot(this.pieces[number]))];
    const from = this.spot(piece);
    return spots.reduce((best, spot) => (distance(spot, from) < distance(best, from) ? spot : best));
  }

  /** How far across and down its home a piece lies, in percent. */
  shares(piece) {
    const box = boxOf(this.home(piece));
    return this.spot(piece).map((at, axis) => Math.round((100 * (at - box[axis])) / (box[axis + 2] - box[axis])));
  }

  sizeMarks() {
    for (const text of this.isShown ? this.svg.querySelectorAll(".marks text") : []) {
      text.setAttribute("font-size", Math.max(text.dataset.font, READABLE * this.pixel));
    }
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
    casing.classList.add("casing");
    mark.classList.add(kind);
    mark.append(casing, outline, text);
    marks.append(mark);
    this.sizeMarks();
  }

  /** Show the other side, with the labels still readable. */
  mirror(mirrored) {
    if (mirrored === this.mirrored) return;
    this.mirrored = mirrored;
    const reflect = (part, x) => part.setAttribute("transform", mirrored ? `matrix(-1 0 0 1 ${2 * x} 0)` : "");
    reflect(this.svg.querySelector(".world"), this.whole[2] / 2);
    for (const text of this.svg.querySelectorAll("text")) reflect(text, text.getAttribute("x"));
  }

  entitle(title) {
    this.figure.querySelector("figcaption").textContent = title + (this.mirrored ? ", turned over" : "");
  }

  show(subjects, landmark = null) {
    this.landmark = landmark;
    this.subjects = subjects.map((number) => this.pieces[number]).filter(Boolean);
    this.entitle(this.subjects[0]?.closest(".sheet").dataset.title ?? this.caption);
    this.mark("current", subjects[0]);
    if (this.subjects.length) this.locate(this.subjects[0]);
    this.aim();
  }

  /** Show, in small, where a piece is in the whole of its picture. */
  locate(piece) {
    const [left, top, right, bottom] = sheetBox(piece.closest(".sheet"));
    const [[x, y], width, height] = [this.spot(piece), right - left, bottom - top];
    const locator = this.figure.querySelector(".locator");
    locator.setAttribute("viewBox", `0 0 ${width} ${height}`);
    locator.firstChild.setAttribute("width", width);
    locator.firstChild.setAttribute("height", height);
    locator.lastChild.setAttribute("d", `M${x - left} ${y - top}h0`);
  }

  /** Paper gets the whole picture, whatever the zoom. */
  showWhole() {
    this.entitle(this.caption);
    this.svg.setAttribute("viewBox", this.whole.join(" "));
  }
}
