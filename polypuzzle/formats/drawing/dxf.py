"""Reading DXF drawings at true size. DXF's y runs upward, so it is negated."""

import codecs
import io
import logging
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np
from ezdxf import colors
from ezdxf.document import Drawing as Document
from ezdxf.entities import DXFGraphic, Insert
from ezdxf.lldxf.const import BYBLOCK, BYLAYER, DXF12, DXF2000
from ezdxf.lldxf.repair import tag_reorder_layer
from ezdxf.lldxf.tagger import ascii_tags_loader, binary_tags_loader
from ezdxf.lldxf.types import DXFTag
from ezdxf.math import Matrix44
from ezdxf.tools.codepage import toencoding

from polypuzzle.formats.drawing.dxf_shapes import SHAPES, damage_reported
from polypuzzle.formats.drawing.dxf_text import TEXTS, texts, unescaped
from polypuzzle.formats.drawing.pens import BLACK, Pen, hex_colour
from polypuzzle.formats.drawing.strokes import MAX_DEPTH, MAX_ELEMENTS, Drawing, Stroke, check_limit
from polypuzzle.formats.units import MILLIMETRES
from polypuzzle.model import InputError

MAX_BYTES = 80_000_000  # a corner takes some 50
# Millimetres in each unit of $INSUNITS: inch, foot, mm, cm, m, mil, yard, micron and dm.
_UNITS = {1: 25.4, 2: 304.8, 4: 1, 5: 10, 6: 1000, 9: 0.0254, 10: 914.4, 13: 0.001, 14: 100}
_UNREAD = {"HATCH": "hatch", "IMAGE": "picture"}
_CODE_PAGE = re.compile(rb"\$DWGCODEPAGE\n\s*3\n(.*)")
_SECTION, _HEADER, _END = DXFTag(0, "SECTION"), DXFTag(2, "HEADER"), DXFTag(0, "ENDSEC")
_VERSION, _SUBCLASS = DXFTag(9, "$ACADVER"), 100

logging.getLogger("ezdxf").addHandler(logging.NullHandler())  # its remarks are for programmers


def read(data: bytes, unit: str | None = None) -> Drawing:
    """`unit` is that of a file that names none."""
    tags = _with_true_header(_tags(data))
    with damage_reported():
        document = Document.load(tag_reorder_layer(tags))  # OpenSCAD wrote x, x, y, y
        space = document.modelspace()
    millimetres = _UNITS.get(document.header.get("$INSUNITS", 0)) or MILLIMETRES.get(unit or "")
    scale = Matrix44.scale(millimetres or 1, -(millimetres or 1), 1)
    strokes = _Walk(document).strokes(space, scale, Pen(), 0)
    return Drawing.of(strokes, "mm" if millimetres else None)


def _tags(data: bytes) -> list[DXFTag]:
    if data.startswith(b"AutoCAD Binary DXF"):
        with damage_reported():
            return list(binary_tags_loader(data))
    data = data.removeprefix(codecs.BOM_UTF8).strip(b" \t\r\n\x1a")
    if not data.endswith(b"EOF"):
        raise InputError("not a DXF file, or one cut short: it does not end in EOF")
    # Not ezdxf.recover, which drops a damaged piece without a word.
    lines = b"".join(line.rstrip() + b"\n" for line in data.splitlines())
    with damage_reported():
        return list(ascii_tags_loader(io.StringIO(_decoded(lines))))


def _decoded(data: bytes) -> str:
    """Newer files are in UTF-8, whatever code page they name."""
    try:
        return data.decode()
    except UnicodeDecodeError:
        page = _CODE_PAGE.search(data)
        return data.decode(toencoding(page[1].decode("latin-1").upper() if page else ""), "replace")


def _with_true_header(tags: list[DXFTag]) -> list[DXFTag]:
    """Left to itself, ezdxf makes up a header in metres, and reads newer entities as R12's."""
    if _HEADER in tags and _END in tags[:-1] and tags[tags.index(_END) + 1].code == _VERSION.code:
        del tags[tags.index(_END)]  # QCad 2 ended the header halfway through its variables
    if _HEADER not in tags:
        tags = [_SECTION, _HEADER, _END, *tags]
    version = tags[tags.index(_VERSION) + 1].value if _VERSION in tags[:-1] else DXF12
    if str(version) <= DXF12 and _END in tags and any(tag.code == _SUBCLASS for tag in tags):
        end = tags.index(_END)
        tags = [*tags[:end], _VERSION, DXFTag(1, DXF2000), *tags[end:]]
    return tags


class _Walk:
    """Finds the visible lines, through block references and within the limits."""

    def __init__(self, document: Document) -> None:
        self.elements = 0
        layers = {unescaped(layer.dxf.name).lower(): layer for layer in document.layers}
        self.colours = {
            name: _colour(layer.color, layer.dxf.get("true_color"))
            for name, layer in layers.items()
        }
        self.hidden = {"defpoints"} | {
            name for name, layer in layers.items() if layer.is_off() or layer.is_frozen()
        }

    def count(self, elements: int) -> None:
        self.elements += elements
        check_limit(self.elements, MAX_ELEMENTS, "elements, counting each block reference in full")

    def strokes(
        self, entities: Iterable[DXFGraphic], matrix: Matrix44, outer: Pen, depth: int
    ) -> Iterator[Stroke | str]:
        """`outer` is the pen of the reference that `entities` are in."""
        check_limit(depth, MAX_DEPTH, "levels of nested blocks")
        onto_page = np.array(list(matrix.rows()))[:, :2]
        for entity in entities:
            self.count(1)
            if not isinstance(entity, DXFGraphic):
                continue
            pen = self.pen(entity, outer)
            if pen.layers[-1].lower() in self.hidden or entity.dxf.invisible:
                continue
            if isinstance(entity, Insert):
                yield from self.copies(entity, matrix, pen, depth)
                yield from self.strokes(entity.attribs, matrix, pen, depth + 1)
            elif shape := SHAPES.get(entity.dxftype()):
                yield replace(shape(entity), pen=pen).transformed(onto_page)
            elif entity.dxftype() in TEXTS:
                yield from texts(entity, pen, onto_page)
            elif entity.dxftype() in _UNREAD:
                yield _UNREAD[entity.dxftype()]

    def copies(
        self, insert: Insert, matrix: Matrix44, pen: Pen, depth: int
    ) -> Iterator[Stroke | str]:
        with damage_reported():
            block, count = insert.block(), insert.mcount
        if block is None:
            raise InputError(f"the block {insert.dxf.name!r} is not in this file")
        self.count(count - 1)
        with damage_reported():
            places = [
                copy.matrix44() for copy in (insert.multi_insert() if count > 1 else [insert])
            ]
        for place in places:
            yield from self.strokes(block, place @ matrix, pen, depth + 1)

    def pen(self, entity: DXFGraphic, outer: Pen) -> Pen:
        """In a block, layer "0" stands for the layer of the reference."""
        layer = unescaped(entity.dxf.layer)
        index, true = entity.dxf.color, entity.dxf.get("true_color")
        layers = outer.layers if layer == "0" and outer.layers else (*outer.layers, layer)
        if true is None and index == BYLAYER:
            colour = self.colours.get(layers[-1].lower(), BLACK)
        else:
            colour = outer.colour if true is None and index == BYBLOCK else _colour(index, true)
        return Pen(colour, layers=layers)


def _colour(index: int, true: int | None) -> str:
    if true is not None:
        return hex_colour(*colors.int2rgb(true))
    is_coloured = BYBLOCK < index < BYLAYER and index != colors.BLACK
    return hex_colour(*colors.aci2rgb(index)) if is_coloured else BLACK
