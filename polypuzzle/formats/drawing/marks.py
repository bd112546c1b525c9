"""Which lines of a drawing are cuts, and which are only engraved or scored.

The user may say, or a layer's name. Otherwise it goes by colour.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import shapely

from polypuzzle.formats.drawing.clipping import visible
from polypuzzle.formats.drawing.inks import by_colour
from polypuzzle.formats.drawing.pens import WHITE
from polypuzzle.formats.drawing.readings import Aim, Reading, readings
from polypuzzle.formats.drawing.slits import readings_with_slits
from polypuzzle.formats.drawing.strokes import Drawing, Stroke, parted
from polypuzzle.model import InputError

MOST_NAMED = 4  # colours or layers in one message


def cut_readings(drawing: Drawing, named: Sequence[str], aim: Aim) -> list[Reading]:
    """The ways to read the cuts. They are the `named` colours and layers, if it has any of them."""
    pens = {stroke.pen for stroke in drawing.strokes}
    lines = [s for s in drawing.strokes if not s.pen.background] or drawing.strokes
    if aim == "parts" and all(line.pen.filled for line in drawing.strokes):
        # A part that is exported by itself fills its page, which is then not white.
        lines = [s for s in drawing.strokes if not s.pen.background or s.pen.colour != WHITE]
    if chosen := {pen for pen in pens if any(map(pen.answers_to, named))}:
        cuts = visible([stroke for stroke in drawing.strokes if stroke.pen in chosen])
        rest = [line for line in lines if line.pen not in chosen]
        ways = readings_with_slits(cuts) if aim == "parts" else readings(cuts, aim)
        marks = visible([line for line in rest if not line.pen.is_remark])
        what = "that --cut does not name, as engraving"
        return [replace(way, marks=marks).taking(len(rest), "line", what) for way in ways]
    engraved, lines = parted(lines, lambda stroke: bool(stroke.pen.marking_layer))
    if not lines:
        lines, engraved = engraved, []
    ways, coloured = by_colour(visible(lines), aim)
    ways = [_in_order_of(engraved, way) for way in ways] if engraved else ways
    remarks, engraved = parted(engraved, lambda stroke: stroke.pen.is_remark)
    marks, inks = [*visible(engraved), *coloured], _listed([line.pen.ink for line in coloured])
    hint = "as engraving (--cut overrides)"
    return [
        replace(way, marks=marks)
        .leaving(len(remarks), "line", f"on layer {_layers(remarks)} (--cut overrides)")
        .taking(len(engraved), "line", f"on layer {_layers(engraved)}, {hint}")
        .taking(len(coloured), "line", f"in {inks}, {hint}")
        for way in ways
    ]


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


def _layers(lines: Sequence[Stroke]) -> str:
    return _listed([repr(line.pen.marking_layer[:40]) for line in lines])


def _listed(names: Sequence[str]) -> str:
    commonest = [name for name, _ in Counter(names).most_common()]
    return ", ".join(commonest[:MOST_NAMED]) + " and others" * (len(commonest) > MOST_NAMED)
