import math

import pytest
import shapely

from polypuzzle.files import DoubtWarning
from tests.formats.drawn import (
    FRAME,
    PIECES,
    assert_areas,
    assert_usual,
    points,
    polygons,
    read,
    refusal,
    svg,
)

USUAL = polygons(FRAME, *PIECES)
WEDGE = [(0, 0), (30, 0), (0, 10)]
STRAY = '<rect x="0" y="150" width="20" height="20"/>'


def only(tmp_path, body):
    [shape] = read(tmp_path, "one.svg", svg(body)).frame
    return shape


def assert_at(shape, ring):
    assert shape.polygon.hausdorff_distance(shapely.Polygon(ring)) < 1e-6


@pytest.mark.parametrize(
    ("root", "millimetres"),
    [
        ('width="30cm" height="20cm" viewBox="0 0 300 200"', 1),
        ('width="3in" height="2in" viewBox="0 0 300 200"', 0.254),
        ('width="300pt" height="200pt" viewBox="0 0 300 200"', 25.4 / 72),
        ('width="600px" height="400px" viewBox="0 0 300 200"', 2 * 25.4 / 96),
        ('width="600mm" height="200mm" viewBox="-7,5,300,200"', 1),
        ('width="600mm" viewBox="0 0 300 200"', 2),
        ('width="300mm" height="200mm"', 25.4 / 96),
        ("", 25.4 / 96),
    ],
)
def test_units_give_true_size(tmp_path, root, millimetres):
    puzzle = read(tmp_path, "a.svg", svg(USUAL, root))
    assert puzzle.unit == "mm"
    assert puzzle.frame[0].polygon.length == pytest.approx(320 * millimetres, rel=1e-9)


@pytest.mark.parametrize("size", ["", 'width="100%" height="100%"'])
def test_a_guessed_size_is_said_and_can_be_corrected(tmp_path, size):
    text = svg(USUAL, f'{size} viewBox="0 0 300 200"')
    with pytest.warns(DoubtWarning, match=r"gives no size.* 79.38 × 52.92 mm"):
        assert read(tmp_path, "a.svg", text).frame[0].polygon.length == pytest.approx(
            320 * 25.4 / 96
        )
    assert_usual(read(tmp_path, "a.svg", text, unit="mm"))


def test_a_unit_does_not_override_the_files_own(tmp_path):
    assert_usual(read(tmp_path, "a.svg", svg(USUAL), unit="in"))


@pytest.mark.parametrize(
    "body",
    [
        '<rect x="10%" y="10%" width="50%" height="20%"/>',
        '<rect x="30" y="20" width="15em" height="4em" font-size="10"/>',
        '<svg x="30" y="20" width="150" height="80"><rect width="100%" height="50%"/></svg>',
        '<rect width="150" height="40" style="transform: translate(30px, 20px)"/>',
    ],
)
def test_relative_lengths_go_by_their_own_axis(tmp_path, body):
    assert_at(only(tmp_path, body), [(30, 20), (180, 20), (180, 60), (30, 60)])


def test_the_background_of_the_page_cuts_nothing(tmp_path):
    background = '<rect width="100%" height="100%" fill="white" stroke="none"/>'
    assert_usual(read(tmp_path, "a.svg", svg(background + USUAL)))


def test_lengths_with_their_own_units(tmp_path):
    puzzle = read(tmp_path, "a.svg", svg('<rect width="1in" height="20mm"/>', ""))
    assert_areas(puzzle, [25.4 * 20], [])


def test_nested_and_mirroring_transforms(tmp_path):
    body = (
        '<g transform="translate(100,50)"><g transform="scale(-2 2)"><g transform="rotate(90)">'
        f'<polygon transform="matrix(1 0 0 1 5 0)" points="{points(WEDGE)}"/></g></g></g>'
    )
    assert_at(only(tmp_path, body), [(100, 60), (100, 120), (120, 60)])


def test_use_places_each_copy_and_not_the_original(tmp_path):
    body = (
        f'<defs><polygon id="w" points="{points(WEDGE)}"/>'
        '<g id="g"><use href="#w" y="5"/></g></defs>'
        '<rect width="30" height="10"/><use id="left" xlink:href="#w" x="50"/>'
        '<use id="right" href="#g" x="10" transform="translate(200) scale(-1,1)"/>'
    )
    puzzle = read(tmp_path, "a.svg", svg(body))
    assert list(puzzle.shapes) == ["left", "right"]
    assert_at(puzzle.shapes["left"], [(50, 0), (80, 0), (50, 10)])
    assert_at(puzzle.shapes["right"], [(190, 5), (160, 5), (190, 15)])


@pytest.mark.parametrize(
    "body",
    [
        '<symbol id="s" viewBox="0 0 30 10">{}</symbol>'
        '<use href="#s" x="7" width="60" height="20"/>',
        '<svg x="7" width="60" height="20" viewBox="0 0 30 10">{}</svg>',
    ],
)
def test_symbols_and_inner_viewports_are_scaled(tmp_path, body):
    assert_at(only(tmp_path, body.format(polygons(WEDGE))), [(7, 0), (67, 0), (7, 20)])


@pytest.mark.parametrize(
    "unseen",
    [
        *(f"<{tag}>{STRAY}</{tag}>" for tag in ("defs", "symbol", "marker", "mask", "clipPath")),
        f'<g style="display:none">{STRAY}</g>',
        f'<g visibility="hidden">{STRAY}</g>',
        f'<g class="off">{STRAY}</g><style>.off {{ display: none }}</style>',
        f'<g stroke="none">{STRAY}</g>',
        f'<g opacity="0"><g opacity="1">{STRAY}</g></g>',
        f'<g stroke-opacity="0%">{STRAY}</g>',
        f'<g stroke="rgba(9, 9, 9, 0)" fill="Transparent">{STRAY}</g>',
        f'<g color="#0000" stroke="currentColor">{STRAY}</g>',
        f'<style>.a rect {{ display: none }}</style><g class="a"><g>{STRAY}</g></g>',
        f'<style>#a{{display:none}} .b{{display:block}}</style><g id="a" class="b">{STRAY}</g>',
        f'<style>g {{ display: none !important }}</style><g style="display: block">{STRAY}</g>',
        f"<style>@media screen {{ polygon ~ rect {{ opacity: 0 }} }}</style>{STRAY}",
        "<style>@media print { * { opacity: 0 } } polygon:hover, x::after { opacity: 0 }</style>",
        f'<switch><g requiredExtensions="x">{STRAY}</g><g/>{STRAY}</switch>',
        '<path d=""/><path/><path d="M 5 5"/><polygon points=""/><rect width="9"/><circle/>',
        *(
            f'<g {hidden}><use href="#gone"/><path d="M0 0 L"/><g transform="?"/></g>'
            for hidden in ('display="none"', 'visibility="hidden"', 'opacity="0"')
        ),
        '<text x="5" y="5">A</text><image href="scan.png" width="9" height="9"/>',
    ],
)
def test_what_is_not_drawn_is_not_cut(tmp_path, unseen):
    assert_usual(read(tmp_path, "a.svg", svg(USUAL + unseen)))


@pytest.mark.parametrize(
    "shown",
    [
        '<g visibility="hidden"><g visibility="visible">{}</g></g>',
        '<style>g > polygon {{ stroke: red }}</style><g stroke="none">{}</g>',
        '<style>g {{ display: none }}</style><g style="display: inline">{}</g>',
        '<switch><foreignObject requiredExtensions="x"/><g>{}</g></switch>',
    ],
)
def test_what_a_stronger_rule_shows_is_cut(tmp_path, shown):
    assert_usual(read(tmp_path, "a.svg", svg(polygons(FRAME) + shown.format(polygons(*PIECES)))))


def test_lines_of_no_width_are_cuts_only_if_the_puzzle_needs_them(tmp_path):
    assert_usual(
        read(
            tmp_path, "a.svg", svg(f'{polygons(FRAME)}<g stroke-width="0">{polygons(*PIECES)}</g>')
        )
    )
    with pytest.warns(DoubtWarning, match="1 line in red of no width"):
        assert_usual(read(tmp_path, "a.svg", svg(f'{USUAL}<g stroke-width="0">{STRAY}</g>')))


def test_thick_lines_that_look_joined_are_joined(tmp_path):
    body = polygons(FRAME) + '<path d="M0 10H100M50 10.8V59.2"/>'
    thick, thin = (svg(f'<g stroke-width="{width}">{body}</g>') for width in (2, 0.1))
    assert_areas(read(tmp_path, "a.svg", thick), pieces=[1000, 2500, 2500])
    assert "stops short" in refusal(tmp_path, "a.svg", thin)


def test_one_path_may_hold_everything(tmp_path):
    data = "M0 0h100v60H0z m120 0h40l-20 60h-20z" + "".join(f"M{points(p)}Z" for p in PIECES[1:])
    assert_usual(read(tmp_path, "a.svg", svg(f'<path d="{data}"/>')))


def test_a_filled_path_need_not_be_closed(tmp_path):
    assert_at(only(tmp_path, '<path fill="black" stroke="none" d="M0 0 30 0 0 10"/>'), WEDGE)


@pytest.mark.parametrize(
    ("body", "area"),
    [
        ('<circle r="50"/>', math.pi * 2500),
        ('<ellipse rx="50" ry="20" transform="skewX(30) scale(-1 1)"/>', math.pi * 1000),
        ('<path d="M0 0A50 50 0 0 1 100 0Z" transform="scale(1 -1)"/>', math.pi * 1250),
        ('<path d="M0 0Q50 60 100 0Z"/>', 2000),
        ('<path d="M0 0C0 60 100 60 100 0Z"/>', 3600),
        ('<rect width="100" height="60" rx="10"/>', 5600 + math.pi * 100),
    ],
)
def test_curves_are_flattened(tmp_path, body, area):
    shape = only(tmp_path, body)
    assert shape.polygon.area == pytest.approx(area, rel=5e-4)
    assert len(shape.outline) < 300


def test_pieces_that_share_a_curve_still_fit(tmp_path):
    body = '<path d="M0 0H40C90 20 10 40 60 60H0Z"/><path d="M40 0H100V60H60C10 40 90 20 40 0Z"/>'
    puzzle = read(tmp_path, "a.svg", svg(body))
    left, right = (piece.shape.polygon for piece in puzzle.pieces)
    assert left.intersection(right).area < 1e-6
    assert left.area + right.area == pytest.approx(6000)


def test_a_doctype_with_plain_entities_is_read(tmp_path):
    head = '\ufeff\r\n<?xml version="1.0"?><!DOCTYPE svg [<!ENTITY line "fill:none;stroke:blue">]>'
    assert_usual(read(tmp_path, "a.svg", head + svg(f'<g style="&line;">{USUAL}</g>')))


def test_a_fine_zigzag_exhausts_neither_the_stack_nor_the_memory(tmp_path):
    comb = [*((n / 100, n % 2 * 100) for n in range(90_001)), (900, 200), (0, 200)]
    assert len(only(tmp_path, polygons(comb)).outline) == len(comb)
    comb = [*comb[:40_001], (400, 200), (0, 200)]
    below = [(0, 200), (400, 200), (400, 300), (0, 300)]
    assert "limit" in refusal(tmp_path, "a.svg", svg(polygons(comb, below)))


def test_of_many_style_rules_the_last_holds(tmp_path):
    sheet = "rect{display:inline}" * 20_000 + "/* rect{} */ line, rect { display: none }"
    assert_usual(read(tmp_path, "a.svg", svg(f"<style>{sheet}</style>{USUAL}{STRAY * 200}")))


LAUGHS = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))
USES = "".join(f'<g id="n{n + 1}">' + f'<use href="#n{n}"/>' * 10 + "</g>" for n in range(9))
LOWER_LIMITS = {  # the true ones take seconds to reach
    "svg_tree.MAX_ELEMENTS": 10_000,
    "svg_tree.MAX_OUTLINES": 2000,
    "svg_shapes.MAX_POINTS": 3000,
    "svg_style.MAX_TRIALS": 100_000,
}
REFUSED = {
    "entity expansion": (f'<!DOCTYPE svg [<!ENTITY e0 "ha">{LAUGHS}]>' + svg("&e9;"), "entity"),
    "one long entity": (
        f'<!DOCTYPE svg [<!ENTITY e "{"a" * 9999}">]>' + svg("&e;" * 9999),
        "limit",
    ),
    "outside entity": ('<!DOCTYPE svg [<!ENTITY e SYSTEM "more.txt">]>' + svg("&e;"), "entity"),
    "use expansion": (svg(f'<defs><g id="n0"/>{USES}</defs><use href="#n9"/>'), "limit"),
    "use of itself": (svg('<g id="a"><use href="#a"/></g>'), "levels"),
    "use of nothing": (svg(USUAL + '<use href="parts.svg#a"/>'), "not in this file"),
    "deep groups": (svg("<g>" * 5000 + USUAL + "</g>" * 5000), "levels"),
    "many elements": (svg("<g/>" * 10_001), "elements"),
    "many outlines": (svg(STRAY * 2001), "outlines"),
    "many points": (svg(f'<path d="M{"1 2 " * 3001}"/>'), "points"),
    "endless selector": (
        svg(
            f"<style>x {'g ' * 12}polygon {{ opacity: 0 }}</style>{'<g>' * 50}{USUAL}{'</g>' * 50}"
        ),
        "limit",
    ),
    "cut short": (svg(USUAL)[:-20], "not valid SVG"),
    "other XML": ("<html/>", "not an SVG"),
    "NaN": (svg(USUAL + '<polygon points="0,0 NaN,1 5,5 9,0"/>'), "cannot read points"),
    "half a corner": (svg(USUAL + '<polygon points="0,0 5,5 9,0 11"/>'), "cannot read points"),
    "infinity": (svg('<path d="M0 0 1e999 0 5 5Z"/>'), "finite"),
    "bad transform": (svg(f'<g transform="turn(4)">{USUAL}</g>'), "cannot read transform"),
    "foreign digit": (svg(USUAL, 'viewBox="0 ٣ 300 200"'), "cannot read viewBox"),
    "bad path": (svg(USUAL + '<path d="M0 0 L 5"/>'), "malformed"),
}


@pytest.mark.parametrize("fault", REFUSED)
def test_bad_files_are_refused(tmp_path, monkeypatch, fault):
    for name, limit in LOWER_LIMITS.items():
        monkeypatch.setattr(f"polypuzzle.formats.drawing.{name}", limit)
    text, cause = REFUSED[fault]
    assert cause in refusal(tmp_path, "bad.svg", text)
