"""Replays a search on its board, up to the first solution: in the terminal, or as a GIF."""

import io
import time
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from typing import IO, Any, NamedTuple

from backtrack.errors import InputError
from backtrack.meter import Meter
from backtrack.problem import Problem
from backtrack.problems import Square
from backtrack.walk import Walk

MAX_SIDE = 100
MAX_NODES = 50_000
MAX_FRAMES = 1_000  # a longer search is thinned out evenly
FRAME_SECONDS, MAX_SECONDS, LAST_FRAME_SECONDS = 0.25, 30, 2
GIF_SIDE, MAX_CELL, MIN_LABELLED_CELL, CAPTION_HEIGHT, MIN_WIDTH = 480, 48, 20, 24, 200  # pixels
COLOURS = {
    "light": "#f4f1ea",
    "dark": "#ddd6c6",
    "wall": "#33373d",
    "visited": "#f6d98a",
    "path": "#8fb8ea",
    "prune": "#ef8a7e",
    "solution": "#8fdc9b",
    "ink": "#111111",
}
# By name, since a terminal with few colours shows all of the pale ones above as white.
STYLES = {
    "wall": "reverse",
    "visited": "black on yellow",
    "path": "black on cyan",
    "prune": "black on red",
    "solution": "black on green",
}


@dataclass(frozen=True)
class BoardView:
    """How a problem's paths look on a board."""

    rows: int
    columns: int
    square: Callable[[int, Any], Square]  # of a choice, given its index in the path
    label: Callable[[int], str]  # of the square at this index in the path
    walls: Collection[Square] = ()
    leaves_trail: bool = False

    def __post_init__(self) -> None:
        if max(self.rows, self.columns) > MAX_SIDE:
            raise InputError(f"only boards of up to {MAX_SIDE} squares a side are animated.")


class Still(NamedTuple):
    caption: str
    marks: dict[Square, tuple[str, str]]  # the colour's name and the label

    def cell(self, view: BoardView, square: Square) -> tuple[str, str]:
        if square in view.walls:
            return "wall", "#"
        return self.marks.get(square, ("dark" if sum(square) % 2 else "light", ""))


def record(problem: Problem[Any], view: BoardView, meter: Meter) -> list[Still]:
    """A frame for each node that is checked, and one for how the search ended."""
    walk, trail = Walk(problem, "expand"), set[Square]()
    frames, stride, checked = list[Still](), 1, 0

    def frame(caption: str, colour: str, last_colour: str) -> Still:
        marks = dict.fromkeys(trail, ("visited", ""))
        for index, choice in enumerate(walk.path):
            shade = last_colour if index == len(walk.path) - 1 else colour
            marks[view.square(index, choice)] = shade, view.label(index)
        return Still(f"node {checked:,}: {caption}", marks)

    for step in walk.steps(meter):
        if step == "solution":
            return [*frames, frame("solved", step, step)]
        if step == "undo":
            continue
        checked += 1
        if view.leaves_trail and walk.path and step == "enter":
            trail.add(view.square(len(walk.path) - 1, walk.path[-1]))
        if (checked - 1) % stride == 0:
            caption, colour = ("pruned", step) if step == "prune" else ("promising", "path")
            frames.append(frame(caption, "path", colour))
        if len(frames) == MAX_FRAMES:
            frames, stride = frames[::2], stride * 2
    return [*frames, frame("stopped" if meter.stopped else "no solution", "path", "path")]


def _frame_seconds(frames: Sequence[Still]) -> float:
    return min(FRAME_SECONDS, MAX_SECONDS / len(frames))


def play(
    frames: Sequence[Still], view: BoardView, stream: IO[str], stop: Callable[[], bool]
) -> None:
    """Show the frames one over another. What is not a terminal gets them one after another."""
    from rich.console import Console
    from rich.live import Live
    from rich.text import Text

    width = 1 + len(view.label(view.rows * view.columns - 1))

    def picture(frame: Still) -> Text:
        text = Text(frame.caption, no_wrap=True)
        for row in range(view.rows):
            text.append("\n")
            for column in range(view.columns):
                colour, label = frame.cell(view, (row, column))
                text.append((label or ".").rjust(width), STYLES.get(colour, "dim"))
        return text

    console = Console(file=stream)
    if not console.is_terminal:
        for frame in frames:
            print(picture(frame).plain, end="\n\n", file=stream)
        return
    with Live(console=console, auto_refresh=False) as live:
        for frame in frames:
            if stop():
                break
            live.update(picture(frame), refresh=True)
            time.sleep(_frame_seconds(frames))


def gif(frames: Sequence[Still], view: BoardView) -> bytes:
    from PIL import Image, ImageColor, ImageDraw, ImageFont

    cell = min(MAX_CELL, GIF_SIDE // max(view.rows, view.columns))
    board_size = view.columns * cell, view.rows * cell
    ink = {name: index for index, name in enumerate(COLOURS)}
    palette = [level for colour in COLOURS.values() for level in ImageColor.getrgb(colour)]
    label_font, caption_font = ImageFont.load_default(cell // 2), ImageFont.load_default(14)
    squares = [(row, column) for row in range(view.rows) for column in range(view.columns)]

    def picture(frame: Still) -> Image.Image:
        colours = bytes(ink[frame.cell(view, square)[0]] for square in squares)
        board = Image.frombytes("P", (view.columns, view.rows), colours).resize(board_size)
        image = Image.new("P", (max(MIN_WIDTH, board.width), board.height + CAPTION_HEIGHT))
        image.putpalette(palette)
        image.paste(board)
        draw = ImageDraw.Draw(image)
        draw.text((4, board.height + 4), frame.caption, ink["ink"], caption_font)
        if cell >= MIN_LABELLED_CELL:
            for (row, column), (_, label) in frame.marks.items():
                middle = (column + 0.5) * cell, (row + 0.5) * cell
                draw.text(middle, label, ink["ink"], label_font, anchor="mm")
        return image

    seconds = [_frame_seconds(frames)] * (len(frames) - 1) + [LAST_FRAME_SECONDS]
    data = io.BytesIO()
    picture(frames[0]).save(
        data,
        "GIF",
        save_all=True,
        append_images=map(picture, frames[1:]),
        duration=[round(1000 * each) for each in seconds],
        loop=0,
    )
    return data.getvalue()
