"""Which lines of a drawing are cuts, and which are only engraved or scored.

The user may say, or a layer's name. Otherwise it goes by colour.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import shapely

from polypuzzle.formats.drawing.clipping import visible
from polypuzzle.formats.drawing.inks import by_colour
from polypuzzle.formats.drawing.readings import Reading, readings
from polypuzzle.formats.drawing.strokes import Drawing, Stroke, parted
from polypuzzle.model import InputError

MOST_NAMED = 4  # colours or layers in one message


def cut_readings(drawing: Drawing, named: Sequence[str]) -> list[Reading]:
    """The ways to read the cuts. They are the `named` colours and layers, if it has any of them."""
    pens = {stroke.pen for stroke in drawing.strokes}
    if chosen := {pen for pen in pens if any(map(pen.answers_to, named))}:
        cuts, rest = parted(drawing.strokes, lambda stroke: stroke.pen in chosen)
        ways = readings(visible(cuts))
        return [way.leaving(len(rest), "line", "that --cut does not name") for way in ways]
    lines = [s for s in drawing.strokes if not s.pen.background] or drawing.strokes
    engraved, lines = parted(lines, lambda stroke: bool(stroke.pen.marking_layer))
    if not lines:
        lines, engraved = engraved, []
    ways, coloured = by_colour(visible(lines))
    ways = [_in_order_of(engraved, way) for way in ways] if engraved else ways
    layers = _listed([repr(stroke.pen.marking_layer[:40]) for stroke in engraved])
    inks = _listed([stroke.pen.ink for stroke in coloured])
    hint = "as engraving (--cut overrides)"
    ways = [way.leaving(len(engraved), "line", f"on layer {layers}, {hint}") for way in ways]
    return [way.leaving(len(coloured), "line", f"in {inks}, {hint}") for way in ways]


def check_named(drawings: Sequence[Drawing], named: Sequence[str]) -> None:
    pens = [stroke.pen for drawing in drawings for stroke in drawing.strokes]
    for name in named:
        if not any(pen.answers_to(name) for pen in set(pens)):
            inks = _listed([pen.colour_name for pen in pens])
            layers = _listed([repr(layer[:40]) for pen in pens for layer in pen.layers])
            raise InputError(
                f"no line has the colour or layer {name!r}. The colours are {inks or 'none'}, and "
                f"the layers {layers or 'none'}"
            )


def _in_order_of(labels: Sequence[Stroke], reading: Reading) -> Reading:
    """If each piece has a label, their order is most likely that of the numbers which they show."""
    tree = shapely.STRtree([polygon for _, polygon in reading.pieces])
    _, labelled = tree.query(shapely.points([label.points[0] for label in labels]), "within")
    pieces = [reading.pieces[index] for index in dict.fromkeys(labelled.tolist())]
    return replace(reading, pieces=pieces) if len(pieces) == len(reading.pieces) else reading


def _listed(names: Sequence[str]) -> str:
    commonest = [name for name, _ in Counter(names).most_common()]
    return ", ".join(commonest[:MOST_NAMED]) + " and others" * (len(commonest) > MOST_NAMED)
