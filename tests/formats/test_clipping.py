"""A drawing is read as it is seen through its clips."""

import math

import pytest
from matplotlib.figure import Figure
from matplotlib.patches import Circle, Rectangle

from polypuzzle.formats import read_puzzle
from tests.formats.drawn import (
    FRAME,
    PIECES,
    assert_areas,
    assert_usual,
    lines,
    polygons,
    read,
    refusal,
    svg,
)

OPENING = polygons(FRAME)
# Both run on past the frame, and part it into the same six pieces.
GRID = lines(*(((x, -50), (x, 120)) for x in (-20, 30, 70, 140)))
GRID += lines(*(((-40, y), (160, y)) for y in (-30, 20, 90)))
CELLS = "".join(
    f'<rect x="{x}" y="{y}" width="40" height="50"/>' for x in (-50, -10, 30, 70) for y in (-30, 20)
)
SIX = [600, 600, 800, 1200, 1200, 1600]


@pytest.mark.parametrize(
    "body",
    [
        f'<clipPath id="A">{OPENING}</clipPath><g clip-path="url(#A)">{GRID}</g>{OPENING}',
        f'<clipPath id="A">{OPENING}</clipPath><g clip-path="url(#A)">{GRID}{OPENING}</g>',
        f'<clipPath id="A">{OPENING}</clipPath><g clip-path="url(#A)">{CELLS}</g>',
        f'<mask id="A" fill="white">{OPENING}</mask><g mask="url(#A)">{GRID}</g>{OPENING}',
        f'<style>.a {{ clip-path: url("#A") }}</style><g id="b">{OPENING}</g>'
        f'<clipPath id="A"><use href="#b"/></clipPath><g class="a">{GRID}</g>',
        '<clipPath id="A" transform="scale(10)"><rect width="10" height="6"/></clipPath>'
        f'<g transform="translate(50 40) rotate(30)" clip-path="url(#A)">{CELLS}</g>',
        '<clipPath id="A"><rect width="100" height="150"/></clipPath>'
        '<clipPath id="B"><rect x="-99" width="299" height="60"/></clipPath>'
        f'<g clip-path="url(#A)"><g clip-path="url(#B)">{CELLS}</g></g>',
    ],
    ids=["lines", "with frame", "cells", "mask", "style sheet", "transforms", "nested"],
)
def test_a_pattern_ends_at_its_clip(tmp_path, body):
    assert_areas(read(tmp_path, "a.svg", svg(body)), pieces=SIX, rel=1e-3)


def test_a_hole_in_a_clip_is_one_in_the_pieces(tmp_path):
    clip = '<clipPath id="A"><path d="M0 0h100v60H0z M25 30v10h10v-10z"/></clipPath>'
    body = f'{clip}<g clip-path="url(#A)">{CELLS}</g>'
    assert_areas(read(tmp_path, "a.svg", svg(body)), [5900], [600, 600, 800, 1150, 1200, 1550])


def test_a_fill_has_the_shape_of_its_clip(tmp_path):
    body = "".join(
        f'<clipPath id="{n}">{polygons(ring)}</clipPath>'
        f'<rect width="300" height="200" stroke="none" fill="tan" clip-path="url(#{n})"/>'
        for n, ring in enumerate([FRAME, *PIECES])
    )
    assert_usual(read(tmp_path, "a.svg", svg(body)))


@pytest.mark.parametrize(
    "clip",
    [
        '<clipPath id="A"><rect width="150" height="100"/></clipPath>',
        '<clipPath id="A" clipPathUnits="objectBoundingBox"><circle r="2"/></clipPath>',
        '<clipPath id="B"/>',
    ],
    ids=["page", "bounding box", "missing"],
)
def test_an_exporters_own_clip_hides_nothing(tmp_path, clip):
    body = f'{clip}<g clip-path="url(#A)">{polygons(FRAME, *PIECES)}</g>'
    page = 'width="150mm" height="100mm" viewBox="0 0 150 100"'
    assert_usual(read(tmp_path, "a.svg", svg(body, page)))


def test_a_clip_that_clips_itself_is_refused(tmp_path):
    rect = '<rect width="9" height="9" clip-path="url(#A)"/>'
    assert "nested" in refusal(tmp_path, "a.svg", svg(f'<clipPath id="A">{rect}</clipPath>{rect}'))


@pytest.mark.parametrize("suffix", ["svg", "pdf"])
def test_cells_clipped_to_a_circle_are_its_quarters(tmp_path, suffix):
    figure = Figure(figsize=(200 / 25.4, 200 / 25.4))
    axes = figure.add_axes((0, 0, 1, 1), xlim=(-100, 100), ylim=(-100, 100))
    axes.set_axis_off()
    rim = axes.add_patch(Circle((0, 0), 50, fill=False))
    for corner in (0, 0), (-70, 0), (0, -70), (-70, -70):
        axes.add_patch(Rectangle(corner, 70, 70, fill=False)).set_clip_path(rim)
    figure.savefig(tmp_path / f"a.{suffix}")
    puzzle = read_puzzle([tmp_path / f"a.{suffix}"])
    assert_areas(puzzle, [2500 * math.pi], [625 * math.pi] * 4, rel=1e-3)
