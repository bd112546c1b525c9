"""The text of a DXF drawing, as single lines with a place each."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from ezdxf.lldxf.encoding import decode_dxf_unicode, decode_mif_to_unicode
from ezdxf.math import Vec3

from polypuzzle.formats.drawing.dxf_shapes import damage_reported
from polypuzzle.formats.drawing.pens import Pen
from polypuzzle.formats.drawing.strokes import CAP_HEIGHT, Stroke
from polypuzzle.model import Anchor, InputError, Text

TEXTS = ("TEXT", "ATTRIB", "MTEXT")
ANCHORS: tuple[Anchor, ...] = ("start", "middle", "end")
LEADING = 5 / 3  # of a capital's height, from one line of an MTEXT to the next
_DROPS = {"TOP": 1.0, "MIDDLE": 0.5, "BOTTOM": -0.3}  # to the baseline, in heights of a capital


def unescaped(text: str) -> str:
    """Older files spell the letters that their code page lacks, as in \\U+5F6B."""
    try:
        return decode_mif_to_unicode(decode_dxf_unicode(text)) if "\\" in text else text
    except ValueError:
        return text


def texts(entity: Any, pen: Pen, onto_page: np.ndarray) -> Iterator[Stroke | str]:
    """The lines of a text. A fault in it is no reason to refuse the cuts."""
    try:
        with damage_reported():
            lines, anchor, rows = (_block if entity.dxftype() == "MTEXT" else _single)(entity)
    except InputError:
        yield "damaged text"
        return
    for words, drop in lines:
        if words := " ".join(unescaped(words).split()):
            text, ink = Text(words, anchor=ANCHORS[anchor]), replace(pen, filled=True)
            upright = Stroke.of_text(text, ink, 1 / CAP_HEIGHT, (0, drop))
            yield upright.transformed(np.array(rows)).transformed(onto_page)


# The lines and how far down each is, the anchor, and the way along, the way down and the origin.
_Layout = tuple[list[tuple[str, float]], int, list[Vec3]]


def _single(entity: Any) -> _Layout:
    dxf, plane = entity.dxf, entity.ocs()
    alignment, origin, end = entity.get_placement()
    name, along = alignment.name, Vec3.from_deg_angle(dxf.rotation, dxf.height)
    anchor = 2 if "RIGHT" in name else 0 if "LEFT" in name else 1
    origin = Vec3(origin) if end is None else Vec3(origin).lerp(end)
    across = along * dxf.width * (-1 if entity.is_backward else 1)
    rows = [across, along.orthogonal(ccw=entity.is_upside_down), origin]
    words = "" if entity.dxftype() == "ATTRIB" and entity.is_invisible else entity.plain_text()
    drop = _DROPS.get(name.partition("_")[0], 0.0)
    return [(words, drop)], anchor, list(map(plane.to_wcs, rows))


def _block(entity: Any) -> _Layout:
    dxf, words = entity.dxf, entity.plain_text(split=True)
    row, anchor = divmod(dxf.attachment_point - 1, 3)
    step = LEADING * dxf.line_spacing_factor
    first = 1 - row / 2 * (1 + step * (len(words) - 1))
    along = entity.get_text_direction().normalize(dxf.char_height)
    rows = [along, along.cross(Vec3(dxf.extrusion).normalize()), Vec3(dxf.insert)]
    return [(line, first + step * number) for number, line in enumerate(words)], anchor, rows
