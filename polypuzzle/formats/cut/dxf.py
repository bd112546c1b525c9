"""A cut file as DXF, at true size. DXF's y runs upward."""

import io
import math
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import ezdxf
import numpy as np
from ezdxf import colors
from ezdxf.enums import TextEntityAlignment

from polypuzzle.formats.cut.page import Figure, Page
from polypuzzle.formats.drawing.strokes import CAP_HEIGHT

_ALIGNMENTS = {
    "start": TextEntityAlignment.LEFT,
    "middle": TextEntityAlignment.CENTER,
    "end": TextEntityAlignment.RIGHT,
}
_PALETTE = np.array([colors.aci2rgb(index) for index in range(1, 256)])
_PALETTE[colors.BLACK - 1] = 0  # it is white on a dark screen


def write(page: Page) -> bytes:
    """A fill is written as its outlines."""
    text, upright = io.StringIO(), np.array([(1, 0), (0, -1), (0, page.size[1])])
    with _undated():
        document = ezdxf.new("R2000", units=ezdxf.units.MM)
        space = document.modelspace()
        for name, figures in page.layers().items():
            colour = figures[0].pen.colour
            document.layers.add(name, color=_index(colour))
            for figure in figures:
                own = {} if figure.pen.colour == colour else {"color": _index(figure.pen.colour)}
                draw = _text if figure.text else _lines
                draw(space, figure.moved(upright), {"layer": name, **own})
        document.write(text)
    return document.encode(text.getvalue())


def _lines(space: Any, figure: Figure, attributes: dict[str, Any]) -> None:
    for line in figure.lines:
        rows = line.rows[:-1] if line.closed else line.rows
        entity = space.add_lwpolyline([], close=line.closed, dxfattribs=attributes)
        entity.lwpoints.set(np.insert(rows + 0.0, [2, 2], 0, axis=1).tolist())  # of no width


def _text(space: Any, figure: Figure, attributes: dict[str, Any]) -> None:
    assert figure.text
    origin, *ends = (figure.lines[0].points @ (1, 1j)).tolist()
    along, down = (end - origin for end in ends)
    if height := abs(down):
        words = "".join(letter for letter in figure.text.words if letter >= " ")
        degrees = math.degrees(math.atan2(along.imag, along.real))
        entity = space.add_text(words, height=CAP_HEIGHT * height, rotation=degrees)
        entity.update_dxf_attribs(attributes | {"width": abs(along) / height or 1})
        entity.is_upside_down = (down * along.conjugate()).imag > 0
        entity.set_placement((origin.real, origin.imag), align=_ALIGNMENTS[figure.text.anchor])


def _index(colour: str) -> int:
    """The nearest in the palette, which is all that this version of DXF has."""
    return 1 + int(((_PALETTE - list(bytes.fromhex(colour[1:]))) ** 2).sum(axis=1).argmin())


@contextmanager
def _undated() -> Iterator[None]:
    """No time or random id is written, so that one puzzle always gives the same file."""
    before = ezdxf.options.write_fixed_meta_data_for_testing
    ezdxf.options.write_fixed_meta_data_for_testing = True
    try:
        yield
    finally:
        ezdxf.options.write_fixed_meta_data_for_testing = before
