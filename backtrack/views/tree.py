"""Draws a search's state-space tree as SVG."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from html import escape
from typing import Any

from backtrack.engine import Event

MAX_NODES = 2_000
MAX_LABEL = 16  # characters
# In pixels.
LETTER_WIDTH, NODE_HEIGHT, LEVEL_HEIGHT, GAP, MARGIN, CAPTION_WIDTH = 7, 22, 64, 6, 20, 560

STYLE = """text { font: 11px monospace; fill: #111; text-anchor: middle }
.caption { font: 13px sans-serif; text-anchor: start }
line { stroke: #888 } rect { fill: #fff; stroke: #333 }
.pruned rect { fill: #fde0dd; stroke: #c0392b } .pruned .cross { fill: #c0392b; font-size: 16px }
.solution rect { fill: #8fdc9b; stroke: #14632a; stroke-width: 2.5 }"""


@dataclass
class _Node:
    label: str
    depth: int
    kind: str = "promising"
    children: list["_Node"] = field(default_factory=list)
    x: float = 0


def tree_svg(events: Iterable[Event], label: Callable[[tuple[Any, ...]], str] | None = None) -> str:
    """The tree of a `checknode` search's events. `label` names a node, given its path."""
    nodes: list[_Node] = []
    path: list[_Node] = []
    cut_short = False
    for event in events:
        if event.kind == "enter":
            if cut_short := len(nodes) == MAX_NODES:
                break
            name = (label(event.path) if label else str(event.path[-1])) if event.path else "root"
            nodes.append(_Node(_shortened(name), len(path)))
            if path:
                path[-1].children.append(nodes[-1])
            path.append(nodes[-1])
        elif event.kind == "undo":
            path.pop()
        else:
            path[-1].kind = "pruned" if event.kind == "prune" else "solution"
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
    size = max(NODE_HEIGHT, LETTER_WIDTH * max(len(node.label) for node in nodes) + GAP)
    leaves = [node for node in nodes if not node.children]
    for index, leaf in enumerate(leaves):
        leaf.x = MARGIN + index * (size + GAP) + size / 2
    for node in reversed(nodes):
        if node.children:
            node.x = (node.children[0].x + node.children[-1].x) / 2

    def y(node: _Node) -> int:
        return 3 * MARGIN + node.depth * LEVEL_HEIGHT

    width = max(CAPTION_WIDTH, 2 * MARGIN + len(leaves) * (size + GAP))
    height = max(map(y, nodes)) + 2 * MARGIN
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        f'viewBox="0 0 {width} {height}" style="background: #fff"><style>{STYLE}</style>',
        f'<text class="caption" x="{MARGIN}" y="{MARGIN + GAP}">{caption}</text>',
    ]
    parts += [
        f'<line x1="{node.x:g}" y1="{y(node) + NODE_HEIGHT / 2:g}" '
        f'x2="{child.x:g}" y2="{y(child) - NODE_HEIGHT / 2:g}"/>'
        for node in nodes
        for child in node.children
    ]
    for node in nodes:
        cross = f'<text class="cross" y="{NODE_HEIGHT + 4}">×</text>' * (node.kind == "pruned")
        parts.append(
            f'<g class="{node.kind}" transform="translate({node.x:g} {y(node)})">'
            f'<rect x="{-size / 2:g}" y="{-NODE_HEIGHT / 2:g}" width="{size}" '
            f'height="{NODE_HEIGHT}" rx="8"/><text y="4">{escape(node.label)}</text>{cross}</g>'
        )
    return "\n".join([*parts, "</svg>\n"])
