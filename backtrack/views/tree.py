"""Draws a search's state-space tree as SVG."""

import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from html import escape
from typing import Any, Literal, get_args

from backtrack.engine import Event, events
from backtrack.files import write_whole
from backtrack.meter import Meter
from backtrack.problem import Problem

Extent = Literal["first", "all", "best"]  # how much of the tree a question searches
Label = Callable[[tuple[Any, ...]], object]

MAX_NODES = 2_000
MAX_LABEL, MAX_LINES = 20, 4  # the characters in a line of a label, and its lines
# In pixels.
LETTER_WIDTH, LINE_HEIGHT, BRANCH_HEIGHT, GAP, MARGIN, CAPTION_WIDTH = 7, 14, 42, 8, 20, 560

STYLE = """text { font: 11px monospace; fill: #111; text-anchor: middle }
.caption { font: 13px sans-serif; text-anchor: start }
line { stroke: #888 } rect { fill: #fff; stroke: #333 }
.pruned rect { fill: #fde0dd; stroke: #c0392b } .pruned .cross { fill: #c0392b; font-size: 16px }
.solution rect { fill: #8fdc9b; stroke: #14632a; stroke-width: 2.5 }"""


@dataclass
class _Node:
    lines: list[str]
    depth: int
    kind: str = "promising"
    children: list["_Node"] = field(default_factory=list)
    x: float = 0


def draw_tree(
    problem: Problem[Any],
    file: str | os.PathLike[str],
    *,
    extent: Extent = "all",
    label: Label | None = None,
    meter: Meter | None = None,
) -> None:
    """Write the state-space tree of a search to `file`, as SVG.

    The search is for `"all"` solutions, the `"first"`, or the `"best"` by branch and bound. `label`
    names a node, given its path, and may have several lines; by default it is the last choice.

    >>> from tempfile import TemporaryDirectory
    >>> from backtrack.problems.queens import Queens
    >>> with TemporaryDirectory() as folder:
    ...     draw_tree(Queens(4), f"{folder}/tree.svg", extent="first")
    ...     os.listdir(folder)
    ['tree.svg']
    """
    if extent not in get_args(Extent):
        raise ValueError(f"extent must be 'all', 'first' or 'best', not {extent!r}")
    steps = events(problem, meter=meter, bounded=extent == "best")
    write_whole(file, _svg(steps, label or _last_choice, extent == "first").encode())


def _last_choice(path: tuple[Any, ...]) -> object:
    return path[-1]


def _svg(steps: Iterable[Event], label: Label, to_first: bool) -> str:
    nodes: list[_Node] = []
    path: list[_Node] = []
    cut_short = False
    for event in steps:
        if event.kind == "enter":
            if cut_short := len(nodes) == MAX_NODES:
                break
            name = str(label(event.path)) if event.path else "root"
            nodes.append(_Node(list(map(_shortened, name.split("\n")[:MAX_LINES])), len(path)))
            if path:
                path[-1].children.append(nodes[-1])
            path.append(nodes[-1])
        elif event.kind == "undo":
            path.pop()
        else:
            path[-1].kind = "pruned" if event.kind == "prune" else "solution"
            if to_first and event.kind == "solution":
                break
    kinds = [node.kind for node in nodes]
    caption = (
        f"{'The first ' * cut_short}{len(nodes):,} nodes: {kinds.count('pruned'):,} pruned "
        f"(red, crossed), {kinds.count('solution'):,} solved (green)"
    )
    return _draw(nodes, caption)


def _shortened(name: str) -> str:
    name = "".join(letter if letter.isprintable() else "?" for letter in name)
    return name if len(name) <= MAX_LABEL else name[: MAX_LABEL - 1] + "…"


def _draw(nodes: list[_Node], caption: str) -> str:
    """Leaves stand side by side in the order of the search, and a parent above its children."""
    letters = max(len(line) for node in nodes for line in node.lines)
    size = LETTER_WIDTH * max(2, letters) + GAP
    tall = LINE_HEIGHT * max(len(node.lines) for node in nodes) + GAP
    leaves = [node for node in nodes if not node.children]
    for index, leaf in enumerate(leaves):
        leaf.x = MARGIN + index * (size + GAP) + size / 2
    for node in reversed(nodes):
        if node.children:
            node.x = (node.children[0].x + node.children[-1].x) / 2

    def y(node: _Node) -> int:
        return 2 * MARGIN + tall // 2 + node.depth * (tall + BRANCH_HEIGHT)

    width = max(CAPTION_WIDTH, 2 * MARGIN + len(leaves) * (size + GAP))
    height = max(map(y, nodes)) + tall // 2 + 2 * MARGIN
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        f'viewBox="0 0 {width} {height}" style="background: #fff"><style>{STYLE}</style>',
        f'<text class="caption" x="{MARGIN}" y="{MARGIN + GAP}">{caption}</text>',
    ]
    parts += [
        f'<line x1="{node.x:g}" y1="{y(node) + tall / 2:g}" '
        f'x2="{child.x:g}" y2="{y(child) - tall / 2:g}"/>'
        for node in nodes
        for child in node.children
    ]
    for node in nodes:
        below = tall / 2 + LINE_HEIGHT
        cross = f'<text class="cross" y="{below:g}">×</text>' if node.kind == "pruned" else ""
        top = GAP / 2 - LINE_HEIGHT * (len(node.lines) - 1) / 2
        text = "".join(
            f'<text y="{top + index * LINE_HEIGHT:g}">{escape(line)}</text>'
            for index, line in enumerate(node.lines)
        )
        parts.append(
            f'<g class="{node.kind}" transform="translate({node.x:g} {y(node)})">'
            f'<rect x="{-size / 2:g}" y="{-tall / 2:g}" width="{size}" '
            f'height="{tall}" rx="8"/>{text}{cross}</g>'
        )
    return "\n".join([*parts, "</svg>\n"])
