"""What drawing programs write, beyond what the standards lead one to expect."""

import codecs

import pytest

from polypuzzle.formats.drawing import dxf as dxf_format
from polypuzzle.formats.drawing import pdf as pdf_format
from polypuzzle.formats.drawing import svg as svg_format
from polypuzzle.formats.drawing.strokes import flattened
from polypuzzle.model import Text
from tests.formats.drawn import FRAME, assert_areas, dxf, polygons, read, svg

INKSCAPE = 'xmlns:inkscape="http://www.inkscape.org/namespaces/inkscape" inkscape:version'
POINT = 25.4 / 72


def points(body):
    [stroke] = flattened(svg_format.read(svg(body)).strokes, 0.01)
    return stroke.points


@pytest.mark.parametrize(
    ("comment", "root", "per_inch"),
    [
        ("<!-- Generator: Adobe Illustrator 27.0.0 -->", 'width="720px" height="720px"', 72),
        ("", 'data-name="Layer 1" viewBox="0 0 720 720"', 72),
        ("", f'width="720" height="720" {INKSCAPE}="0.48.4 r9939"', 90),
        ("", f'width="720" height="720" {INKSCAPE}="0.92.1"', 96),
        ("<!-- Generator: Adobe Illustrator 27.0.0 -->", 'width="9in" height="9in"', 96),
    ],
)
def test_a_px_is_as_large_as_its_maker_meant(comment, root, per_inch):
    said, text = [], comment + svg('<path d="M0 0H360"/>', root)
    [stroke] = svg_format.read(text, warn=said.append).strokes
    assert stroke.points[1, 0] == pytest.approx(360 * 25.4 / per_inch)
    assert [f"{per_inch} units to the inch" in line for line in said] == [True] * (per_inch != 96)


@pytest.mark.parametrize(
    ("style", "ends"),
    [
        ("transform-origin: 10px 20px", [10, 20, 10, 60]),
        ("transform-origin: center", [230, -40, 230, 0]),
        ("transform-origin: 50% 50%; transform-box: fill-box", [30, 0, 30, 40]),
        ("transform-origin: top right; transform-box: fill-box", [50, -20, 50, 20]),
        ("transform-box: fill-box", [10, 20, 10, 60]),
    ],
)
def test_a_transform_has_its_origin(style, ends):
    turn = f'transform="rotate(90)" style="{style}"'
    for body in (
        f'<path d="M10 20H50" {turn}/>',
        f'<g {turn}><path d="M0 0H40" transform="translate(10 20)"/></g>',
    ):
        assert points(body).ravel() == pytest.approx(ends, abs=1e-6)


@pytest.mark.parametrize(
    ("short", "spelled"),
    [
        ("M0 0Q5 9 10 0S20 9 30 0", "M0 0Q5 9 10 0C10 0 20 9 30 0"),
        ("M0 0C0 9 5 9 10 0t20 0", "M0 0C0 9 5 9 10 0L30 0"),
        ("M0 0C0 9 5 9 10 0s9 9 20 0", "M0 0C0 9 5 9 10 0C15-9 19 9 30 0"),
        ("M0. 0.L90. 1.e1l5.-5.", "M0 0L90 10l5-5"),
    ],
)
def test_short_forms_of_a_path_mean_what_the_standard_says(short, spelled):
    assert points(f'<path d="{short}"/>') == pytest.approx(points(f'<path d="{spelled}"/>'))


def test_filled_pieces_under_a_stroked_outline_are_pieces_but_a_picture_is_not(tmp_path):
    def fill(colour, ring):
        return f'<g fill="{colour}" stroke="none">{polygons(ring)}</g>'

    halves = fill("tan", FRAME[:3]) + fill("plum", [*FRAME[2:], FRAME[0]])
    apart = [(100, 0), (100, -20), (120, -20)]
    figure = halves + fill("teal", apart) + polygons([FRAME[0], *apart, *FRAME[1:]])
    assert_areas(read(tmp_path, "a.svg", svg(figure)), [6000, 200], [3000, 3000, 200])
    cut_up = halves + polygons(FRAME) + '<path d="M30 0V60"/>'
    assert_areas(read(tmp_path, "a.svg", svg(cut_up), warn=[].append), [6000], [1800, 4200])


def test_an_enclave_is_said_to_be_taken_for_a_hole(tmp_path):
    said, enclave = [], polygons([(50, 20), (70, 20), (60, 40)])
    read(
        tmp_path, "a.svg", svg(f'{polygons(FRAME)}<path d="M30 0V60"/>{enclave}'), warn=said.append
    )
    assert len(said) == 1 and "took 1 outline inside a piece as a hole" in said[0]


def pdf(content, page="", *objects):
    """Further objects are numbered from 5, and the layer 5 is turned off."""
    bodies = [
        "<< /Type /Catalog /Pages 2 0 R /OCProperties << /OCGs [5 0 R] /D << /OFF [5 0 R] >> >> >>",
        "<< /Type /Pages /Kids [3 0 R] /Count 1 >>",
        f"<< /Type /Page /Parent 2 0 R /MediaBox [0 0 200 200] /Contents 4 0 R {page} >>",
        f"<< /Length {len(content)} >>\nstream\n{content}\nendstream",
        "<< /Type /OCG /Name (old) >>",
        *objects,
    ]
    text = "".join(f"{n} 0 obj\n{body}\nendobj\n" for n, body in enumerate(bodies, 1))
    return pdf_format.read(f"%PDF-1.6\n{text}trailer\n<< /Root 1 0 R >>\n%%EOF\n".encode("latin-1"))


def test_a_pdf_line_has_its_width_as_it_is_on_the_page():
    strokes = pdf("0 w 10 10 90 90 re S 3 0 0 3 0 0 cm 0.5 w 10 10 9 9 re S").strokes
    assert [line.pen.width for line in strokes] == pytest.approx([0.01, 1.5 * 25.4 / 72])


@pytest.mark.parametrize(
    "name",
    [
        f"/Type /OCG /Name <{(codecs.BOM_UTF16_BE + 'Décor'.encode('utf-16-be')).hex()}>",
        "/Type /OCG /Name (Décor)",
        f"/Title <{'Décor'.encode().hex()}>",
    ],
)
def test_a_pdfs_layer_has_its_name(name):
    drawing = pdf(
        "/OC /L BDC 9 9 9 9 re S EMC",
        "/Resources << /Properties << /L 6 0 R >> >>",
        f"<< {name} >>",
    )
    assert drawing.strokes[0].pen.layers == ("Décor",)


@pytest.mark.parametrize(
    ("switch", "left", "count"), [("/OC 5 0 R", 9, 0), ("", 9, 1), ("", 300, 1)]
)
def test_a_form_that_is_turned_off_is_not_read(switch, left, count):
    content = f"{left} 9 9 9 re S"
    form = f"<< /Subtype /Form /BBox [0 0 400 400] {switch} /Length {len(content)} >>"
    form += f"\nstream\n{content}\nendstream"
    assert len(pdf("/F Do", "/Resources << /XObject << /F 6 0 R >> >>", form).strokes) == count


@pytest.mark.parametrize("unit", ["2.5", "6 0 R"])
def test_a_pdfs_user_unit_enlarges_it(unit):
    [stroke] = pdf("0 9 m 100 9 l S", f"/UserUnit {unit}", "2.5").strokes
    assert stroke.points[1, 0] == pytest.approx(250 * POINT)


def test_a_pdfs_text_is_read_upright():
    font = "/Resources << /Font << /F << /Subtype /Type1 /BaseFont /Helvetica-Bold >> >> >>"
    [text] = pdf("BT /F 12 Tf 20 50 Td (Ann) Tj ET", font).texts
    assert text.text == Text("Ann", "Helvetica", bold=True)
    assert text.points.ravel() / POINT == pytest.approx([20, 150, 32, 150, 20, 162])


@pytest.mark.parametrize(
    ("name", "page", "encoding"),
    [
        ("彫刻", "ANSI_932", "cp932"),
        ("Резка", "ansi_1251", "cp1251"),
        ("彫刻", "ANSI_1252", "utf-8"),
        ("彫刻", "ANSI_1252", None),
    ],
)
def test_a_dxfs_layer_has_its_name(name, page, encoding):
    text = dxf(lambda _, space: space.add_line((0, 0), (9, 9), {"layer": "NAME0"}), version="R2000")
    spelled = name if encoding else "".join(f"\\U+{ord(letter):04X}" for letter in name)
    data = text.replace("ANSI_1252", page).replace("NAME0", spelled).encode(encoding or "ascii")
    assert dxf_format.read(data).strokes[0].pen.layers == (name,)


def test_a_header_that_is_ended_twice_is_read():
    text = dxf(lambda _, space: space.add_line((0, 0), (9, 0)), units=5)
    data = text.replace("  9\n$INSUNITS", "  0\nENDSEC\n  9\n$INSUNITS").encode()
    assert dxf_format.read(data).strokes[0].points[1, 0] == 90
