"""A cut file as SVG, at true size."""

import math
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from polypuzzle.formats.cut.page import HAIRLINE, Figure, Line, Page
from polypuzzle.formats.drawing.svg_tree import INKSCAPE


def write(page: Page) -> bytes:
    width, height = page.size
    root = Element("svg", {"xmlns": "http://www.w3.org/2000/svg", "xmlns:inkscape": INKSCAPE})
    root.attrib |= {"viewBox": f"0 0 {width} {height}"}
    root.attrib |= {"width": f"{width}mm", "height": f"{height}mm"}
    for name, figures in page.layers().items():
        colour = figures[0].pen.colour
        names = {"id": name, "inkscape:groupmode": "layer", "inkscape:label": name}
        style = {"fill": "none", "stroke": colour, "stroke-width": str(HAIRLINE)}
        layer = SubElement(root, "g", names | style)
        for figure in figures:
            element = _text(figure) if figure.text else _shape(figure)
            if figure.pen.filled:
                element.attrib |= {"fill": figure.pen.colour, "stroke": "none"}
            elif figure.pen.colour != colour:
                element.set("stroke", figure.pen.colour)
            if figure.name and figure.name.isprintable():
                element.set("id", figure.name)
            layer.append(element)
    indent(root)
    return tostring(root, encoding="utf-8", xml_declaration=True) + b"\n"


def _shape(figure: Figure) -> Element:
    line, *others = figure.lines
    if others or line.rows[:, 2].any():
        rule = {"fill-rule": "evenodd"} if figure.pen.filled else {}
        return Element("path", rule, d=" ".join(map(_path, figure.lines)))
    kind, corners = ("polygon", line.points[:-1]) if line.closed else ("polyline", line.points)
    return Element(kind, points=" ".join(_point(complex(x, y)) for x, y in corners))


def _path(line: Line) -> str:
    steps = [f"M{_point(complex(*line.points[0]))}"]
    for start, end, bulge in line.edges():
        radius = bulge and abs((end - start) * (1 + bulge**2) / (4 * bulge))
        arc = f"A{radius:.12g},{radius:.12g} 0 0 {int(bulge > 0)} "
        steps.append((arc if bulge else "L") + _point(end))
    return " ".join(steps + ["Z"] * line.closed)


def _point(point: complex) -> str:
    return f"{point.real:.12g},{point.imag:.12g}"


def _text(figure: Figure) -> Element:
    assert figure.text
    text, (origin, *ems) = figure.text, figure.lines[0].points
    size = math.dist(origin, ems[1]) or 1.0
    matrix = " ".join(f"{n:.9g}" for row in (*((ems - origin) / size), origin) for n in row)
    style = {
        "font-size": f"{size:.9g}",
        "font-family": _printable(text.font),
        "font-weight": "bold" * text.bold,
        "font-style": "italic" * text.italic,
        "text-anchor": text.anchor,
    }
    given = {key: value for key, value in style.items() if value}
    element = Element("text", given, transform=f"matrix({matrix})")
    element.text = _printable(text.words)
    return element


def _printable(text: str) -> str:
    """XML cannot hold control characters."""
    return "".join(letter for letter in text if letter >= " " and letter not in "\ufffe\uffff")
