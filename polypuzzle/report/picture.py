"""The finished print, and the answer beside the source pictures with the same numbers on both."""

import math
import textwrap
from typing import NamedTuple

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from polypuzzle.model import Result
from polypuzzle.report import canvas, scene, words
from polypuzzle.report.assembly import AssemblyPlan, assemble, offer_to_turn
from polypuzzle.report.labels import letter
from polypuzzle.report.scene import Panel

SIDE = 6.0  # inches: the most that each half of the page takes, either way
GAP = 0.3  # inches, between and around things
LINE = 0.22  # inches, for a line of small text
ROOMY = 150  # pieces that fit on a page of that size; more get a larger page
MOST_GROWTH = 4  # times SIDE: with 5,000 pieces, the page is then about 50 megapixels
POSTER_WIDTH = 24.0  # inches: the most for the finished print, which has no more pixels than that
POSTER_HEIGHT = 1.75  # likewise, times a half's side
LETTERS = 12  # of small text in an inch
BOLD_LETTER = 0.6  # the width of a letter of the headline, in its font's size
LONGEST_NOTE = 500  # letters


class Spread(NamedTuple):
    """A page with its words and backdrops, and the axes of its panels."""

    figure: Figure
    sources: list[Axes]
    solution: Axes


def render(result: Result, suffix: str) -> bytes:
    assembly = assemble(result)
    side = SIDE * min(MOST_GROWTH, max(1, math.sqrt(len(result.puzzle.pieces) / ROOMY)))
    with canvas.style():
        page = lay_out(assembly, side, poster=assembly.printed and not result.packed)
        for axes, panel in zip(page.sources, assembly.sources, strict=True):
            canvas.fill(axes, panel, lying=True)
        canvas.fill(page.solution, assembly.solution)
        return canvas.encode(page.figure, suffix)


def lay_out(
    assembly: AssemblyPlan,
    side: float = SIDE,
    dpi: float = canvas.DPI,
    poster: bool = False,
    labels: bool = True,
) -> Spread:
    """The sources on the left and the solution on the right; with `poster`, its print above."""
    sources, solution, large = assembly.sources, assembly.solution, math.sqrt(side / SIDE)
    gap = min(GAP, side / math.sqrt(len(sources) or 1) / 6)
    boxes = scene.grid(sources, side, gap)
    split = max([side / 2, *(x + width for x, _, width, _ in boxes)])  # room for a title
    width, height = _fitted(solution, side, side)
    across = split + GAP + max(width, side / 2)
    letters = int(LETTERS * across / large)
    notes = [line for note in _notes(assembly, labels) for line in textwrap.wrap(note, letters)]
    above = large * (2 * GAP + LINE * (len(notes) + 1))
    poster_size = _fitted(solution, min(across, POSTER_WIDTH), POSTER_HEIGHT * side)
    top = above + LINE + (poster_size[1] + GAP) * poster
    bottom = top + max([height, *(y + tall for _, y, _, tall in boxes)])

    figure = canvas.page(across + 2 * GAP, bottom + GAP, dpi)
    headline = words.headline(assembly.result)
    points = min(17 * large, across * 72 / (BOLD_LETTER * len(headline)))
    canvas.write(figure, GAP, 1.7 * GAP * large, headline, points, weight="bold")
    for number, note in enumerate(notes, 1):
        canvas.write(figure, GAP, large * (1.9 * GAP + LINE * number), note, 10 * large)
    if poster:
        box = GAP + (across - poster_size[0]) / 2, above, *poster_size
        canvas.fill(canvas.backdrop(figure, solution, box), solution, labels=False)

    def place(panel: Panel, box: scene.Box, title: str, small: float = 1) -> Axes:
        x, y = GAP + box[0], top + box[1]
        canvas.write(figure, x, y - 0.07 * small, title, 9 * small, color=scene.FAINT)
        return canvas.backdrop(figure, panel, (x, y, *box[2:]))

    scan = {tile.scan for tile in solution.tiles} - {""}
    lying = []
    for index, (panel, box) in enumerate(zip(sources, boxes, strict=True)):
        room = int(LETTERS * (box[2] + gap if len(sources) > 1 else split) * GAP / gap)
        tag = f"{letter(index)}: " if scan and labels else ""
        cut = "…" + panel.title[len(tag) + 1 - max(room, 8) :]
        title = tag + min(panel.title, cut, key=len)
        lying.append(place(panel, box, title, gap / GAP))
    return Spread(figure, lying, place(solution, (split + GAP, 0, width, height), solution.title))


def _fitted(panel: Panel, width: float, height: float) -> tuple[float, float]:
    scale = min(width / panel.size[0], height / panel.size[1])
    return scale * panel.size[0], scale * panel.size[1]


def _notes(assembly: AssemblyPlan, labels: bool) -> list[str]:
    result, solution = assembly.result, assembly.solution
    notes = [words.reason(result)[:LONGEST_NOTE]]
    if solution.seams:
        notes.append(f"Unsure (thick purple): {words.count(len(solution.seams), 'seam')}.")
    if assembly.turned:
        notes.append("Shown turned over, left to right, so that the print is face up.")
    if solution.groups and result.cause != "several-groups":
        notes.append(f"The pieces make {len(solution.groups):,} separate groups.")
    if labels and any(tile.scan for tile in solution.tiles):
        notes.append("The letter under a piece's number says which picture it is in.")
    if labels and any(tile.flipped for tile in solution.tiles):
        notes.append(f"{scene.FLIP_MARK} marks a piece to flip over.")
    if labels and (offer := offer_to_turn(result)):
        notes.append(f"Or save work: {offer[0].lower()}{offer[1:]}")
    if result.unplaced:
        notes.append(
            f"Left over (dashed red): {words.listing(result.unplaced, 20)[:LONGEST_NOTE]}."
        )
    if left_open := words.left_open(result):
        kind = "Room to spare" if result.packed else "Left open (hatched red)"
        notes.append(f"{kind}: {left_open}.")
    return notes
