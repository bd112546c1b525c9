"""Reading vector PDF drawings at true size."""

import codecs
import ctypes
import io
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from functools import partial
from itertools import islice, product
from typing import Any

import numpy as np
import pypdfium2
from pypdfium2 import raw

from polypuzzle.files import PathLike
from polypuzzle.formats.drawing.curves import bezier
from polypuzzle.formats.drawing.pens import FILL, Pen, hex_colour
from polypuzzle.formats.drawing.strokes import (
    FINE,
    MAX_DEPTH,
    MAX_ELEMENTS,
    MAX_POINTS,
    Clip,
    Drawing,
    Stroke,
    Tracer,
    check_limit,
)
from polypuzzle.formats.units import MILLIMETRES
from polypuzzle.images import MAX_PAGES
from polypuzzle.model import InputError, Point, Text

MAX_BYTES = 64_000_000
POINT = MILLIMETRES["pt"]
PAGE_GAP = 50 * POINT  # mm between pages, which are laid one under another
FEW_SEGMENTS = 20  # so many stroked lines beside a picture are its border, or a rule
MAX_LAYERS = 1_000  # on a page
GLANCE = 200  # pixels along the page, in which the thinnest line still shows
LONGEST_NAME = 512  # bytes of a layer's or a font's name
_USER_UNIT = re.compile(rb"/UserUnit\s+(\d*\.?\d+)(\s+0\s+R)?")


def is_drawing(path: PathLike) -> bool:
    """False of a scan or photo, and of a file that cannot be opened: its reader will say why."""
    try:
        with open(path, "rb") as stream, closing(pypdfium2.PdfDocument(stream)) as document:
            items = [item for page in islice(document, MAX_PAGES) for item in _items(page)]
            paths = [item for item in items if item.type == raw.FPDF_PAGEOBJ_PATH]
            if not any(item.type == raw.FPDF_PAGEOBJ_IMAGE for item in items):
                return bool(paths)
            stroked = (item for item in paths if (pen := _pen(item)) and not pen.filled)
            return sum(map(raw.FPDFPath_CountSegments, stroked)) > FEW_SEGMENTS
    except (OSError, pypdfium2.PdfiumError):
        return False


def read(data: bytes) -> Drawing:
    try:
        with closing(pypdfium2.PdfDocument(data)) as document:
            check_limit(len(document), MAX_PAGES, "pages")
            may_scale = b"UserUnit" in data or b"ObjStm" in data  # the latter are compressed
            return Drawing.of(_strokes(document, may_scale), "mm")
    except pypdfium2.PdfiumError as error:
        raise InputError(f"not a PDF file, or a damaged one ({error})") from None


def _items(page: pypdfium2.PdfPage) -> list[Any]:
    """The page's objects, also those in forms, and one more than the limit at most."""
    return list(islice(page.get_objects(max_depth=MAX_DEPTH), MAX_ELEMENTS + 1))


def _strokes(document: pypdfium2.PdfDocument, may_scale: bool) -> Iterator[Stroke | str]:
    elements, above = 0, 0.0
    for number, page in enumerate(document):
        left, bottom, right, top = page.get_bbox()
        unit = POINT * (_user_unit(document, number) if may_scale else 1)
        onto_page = pypdfium2.PdfMatrix(1, 0, 0, -1, -left, top).scale(unit, unit)
        onto_page = onto_page.translate(0, above)
        edges = onto_page.on_rect(left, bottom, right, top)
        above += (top - bottom) * unit + PAGE_GAP
        items = _items(page)
        elements += len(items)
        check_limit(elements, MAX_ELEMENTS, "elements")
        yield from ("picture" for item in items if item.type == raw.FPDF_PAGEOBJ_IMAGE)
        pens = {item: pen for item in items if (pen := _pen(item, unit))}
        letters = page.get_textpage()
        hidden = _hidden(page, items, pens)
        known: dict[int, Clip] = {}
        for item, pen in pens.items():
            if item in hidden:
                continue
            rows = _matrix(item, onto_page)
            if item.type == raw.FPDF_PAGEOBJ_TEXT:
                yield from (line.transformed(rows) for line in _text(item, letters, pen))
                continue
            clips = [clip for each in _outward(item) for clip in _clips(each, onto_page, known)]
            segment = partial(raw.FPDFPath_GetPathSegment, item)
            for stroke in _traced(segment, raw.FPDFPath_CountSegments(item)).strokes(pen):
                yield stroke.transformed(rows).on_page(edges, clips)


def _user_unit(document: pypdfium2.PdfDocument, number: int) -> float:
    """The points in one unit of a page. pdfium passes over it, but spells it out in a copy."""
    saved = io.BytesIO()
    with closing(pypdfium2.PdfDocument.new()) as copy:
        copy.import_pages(document, [number])
        copy.save(saved)
    found = _USER_UNIT.search(saved.getvalue())
    if found and found[2]:  # it refers to an object
        found = re.search(rb"\b%d 0 obj\s+(\d*\.?\d+)" % float(found[1]), saved.getvalue())
    return (float(found[1]) if found else 0) or 1.0


def _text(item: Any, letters: pypdfium2.PdfTextPage, pen: Pen) -> Iterator[Stroke]:
    item.textpage = letters
    if words := " ".join(item.extract().split()):
        font = raw.FPDFTextObj_GetFont(item)
        face = _name(raw.FPDFFont_GetBaseFontName, font)  # as in "Arial-BoldMT"
        # Of a font that is not embedded, pdfium gives the family of its own stand-in.
        family = raw.FPDFFont_GetIsEmbedded(font) and _name(raw.FPDFFont_GetFamilyName, font)
        family, is_slanted = family or re.split("[-,]", face)[0], re.search("Italic|Oblique", face)
        text = Text(words, family, bold="Bold" in face, italic=bool(is_slanted))
        upward = np.array([(1, 0), (0, -1), (0, 0)])
        yield Stroke.of_text(text, pen, item.get_font_size()).transformed(upward)


def _name(get: Callable[..., int], font: Any) -> str:
    """Without the tag of a subset, as in "ABCDEF+Arial"."""
    get(font, name := ctypes.create_string_buffer(LONGEST_NAME), LONGEST_NAME)
    return _decoded(name.value).rpartition("+")[2]


def _matrix(item: Any, onto_page: pypdfium2.PdfMatrix) -> np.ndarray:
    """From an object's own coordinates, or with None the page's, as `Stroke.transformed` wants."""
    matrix = pypdfium2.PdfMatrix()
    for holder in _outward(item):
        matrix = matrix.multiply(holder.get_matrix())
    return np.reshape(matrix.multiply(onto_page).get(), (3, 2))


def _clips(item: Any, onto_page: pypdfium2.PdfMatrix, known: dict[int, Clip]) -> Iterator[Clip]:
    """Objects under one clip share its points, so it is `known` by the address of the first."""
    paths = raw.FPDFPageObj_GetClipPath(item)
    for index in range(raw.FPDFClipPath_CountPaths(paths)):
        segment = partial(raw.FPDFClipPath_GetPathSegment, paths, index)
        address = ctypes.cast(segment(0), ctypes.c_void_p).value or 0
        if address not in known:
            tracer = _traced(segment, raw.FPDFClipPath_CountPathSegments(paths, index))
            rows = _matrix(item.container, onto_page)
            known[address] = Clip.of([[ring.transformed(rows) for ring in tracer.strokes(FILL)]])
        yield known[address]


def _hidden(page: pypdfium2.PdfPage, items: list[Any], pens: dict[Any, Pen]) -> set[Any]:
    """pdfium does not say which layers and forms are turned off, so each is drawn to see."""
    layers, forms = defaultdict(list), defaultdict(list)
    for item, pen in pens.items():
        if pen.layers:
            layers[pen.layers].append(item)
        if item.container and _is_on(page, item):
            forms[item.container].append(item)
    check_limit(len(layers), MAX_LAYERS, "layers")
    _activate((item for item in items if item.type != raw.FPDF_PAGEOBJ_FORM), False)
    hidden, scale = set[Any](), GLANCE / max(page.get_size())
    # More forms than that are the stamps of a pattern, and no layers.
    for members in [*layers.values(), *(forms.values() if len(forms) <= MAX_LAYERS else ())]:
        _activate(members, True)
        if not page.render(scale, fill_color=(0, 0, 0, 0), draw_annots=False).to_numpy().any():
            hidden.update(members)
        _activate(members, False)
    return hidden


def _is_on(page: pypdfium2.PdfPage, item: Any) -> bool:
    """Whether a path in a form lies on the page. What lies off it is not drawn, but is read."""
    bounds = item.get_bounds()
    for form in _outward(item.container):
        bounds = form.get_matrix().on_rect(*bounds)
    edges = page.get_bbox()
    return item.type == raw.FPDF_PAGEOBJ_PATH and all(
        edges[axis] <= bounds[axis] and bounds[axis + 2] <= edges[axis + 2] for axis in (0, 1)
    )


def _activate(items: Iterable[Any], active: bool) -> None:
    for item in items:
        raw.FPDFPageObj_SetIsActive(item, active)


def _outward(item: Any) -> list[Any]:
    """An object, and then the forms that it is in."""
    return [item, *_outward(item.container)] if item else []


def _pen(path: Any, unit: float = POINT) -> Pen | None:
    """None for all but paths and texts that leave some colour."""
    fills, strokes = ctypes.c_int(), ctypes.c_int()
    if path.type == raw.FPDF_PAGEOBJ_TEXT:
        fills.value = raw.FPDFTextObj_GetTextRenderMode(path) != raw.FPDF_TEXTRENDERMODE_INVISIBLE
    raw.FPDFPath_GetDrawMode(path, fills, strokes)
    layers = tuple(name for holder in reversed(_outward(path)) for name in _layers(holder))
    raw.FPDFPageObj_GetStrokeWidth(path, own := ctypes.c_float())
    enlarged = unit * abs(np.linalg.det(_matrix(path, pypdfium2.PdfMatrix())[:2])) ** 0.5
    for used, get_colour, width in (
        (strokes, raw.FPDFPageObj_GetStrokeColor, max(FINE, own.value * enlarged)),  # 0 is thinnest
        (fills, raw.FPDFPageObj_GetFillColor, None),
    ):
        *channels, opacity = parts = [ctypes.c_uint(value) for value in (0, 0, 0, 255)]
        get_colour(path, *parts)
        if used.value and opacity.value:
            colour = hex_colour(*(part.value for part in channels))
            return Pen(colour, used is fills, layers, width=width)
    return None


def _layers(item: Any) -> Iterator[str]:
    """A layer is marked content whose properties have a name, or from Illustrator a title."""
    for index, key in product(range(raw.FPDFPageObj_CountMarks(item)), (b"Name", b"Title")):
        mark = raw.FPDFPageObj_GetMark(item, index)
        name, size = (ctypes.c_ubyte * LONGEST_NAME)(), ctypes.c_ulong()
        if raw.FPDFPageObjMark_GetParamBlobValue(mark, key, name, LONGEST_NAME, size):
            yield _decoded(bytes(name)[: size.value])


def _decoded(name: bytes) -> str:
    if name.startswith((codecs.BOM_UTF16_BE, codecs.BOM_UTF16_LE)):
        return name.decode("utf-16", "replace")
    try:
        return name.decode("utf-8-sig")
    except UnicodeDecodeError:
        return name.decode("latin-1")  # which has the letters of PDF's own encoding


def _traced(segment_at: Callable[[int], Any], count: int) -> Tracer:
    check_limit(count / 3, MAX_POINTS, "points")
    tracer = Tracer()
    pending: list[Point] = []  # where the pen is, and then the controls of a curve
    x, y = ctypes.c_float(), ctypes.c_float()
    for index in range(count):
        segment = segment_at(index)
        kind = raw.FPDFPathSegment_GetType(segment)
        raw.FPDFPathSegment_GetPoint(segment, x, y)
        pending.append((x.value, y.value))
        if kind == raw.FPDF_SEGMENT_MOVETO or not index:
            tracer.move_to(pending[-1])
        elif kind != raw.FPDF_SEGMENT_BEZIERTO:
            tracer.draw_to(pending[-1])
        elif len(pending) == 4:
            tracer.draw_to(pending[-1], bezier(np.array(pending)))
        else:
            continue
        pending = pending[-1:]
        if raw.FPDFPathSegment_GetClose(segment):
            tracer.close()
    return tracer
