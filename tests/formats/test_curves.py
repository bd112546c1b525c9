import numpy as np
import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st

from polypuzzle.formats import write_result
from polypuzzle.formats.drawing import svg as svg_format
from polypuzzle.formats.drawing.curves import bezier, flatten
from polypuzzle.generate import generate
from tests.formats.drawn import dxf, read, svg

controls = st.lists(st.tuples(*[st.integers(-100, 100)] * 2), min_size=3, max_size=4)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(controls)
def test_chords_keep_to_their_curve_whichever_way_it_runs(points):
    points = np.array(points, float)
    corners = flatten(bezier(points), 0.01)
    chords = shapely.LineString([points[0], *corners, points[-1]])
    assert (
        shapely.distance(chords, shapely.points(bezier(points)(np.linspace(0, 1, 500)))).max()
        < 0.015
    )
    assert flatten(bezier(points[::-1]), 0.01)[::-1] == pytest.approx(corners, abs=1e-5)


@pytest.mark.parametrize("radius", [15, 90, 600])
@pytest.mark.parametrize("kind", ["svg", "dxf"])
def test_a_round_frame_is_cut_round(tmp_path, kind, radius):
    text = {
        "svg": svg(f'<circle r="{radius}"/>'),
        "dxf": dxf(lambda _, space: space.add_circle((0, 0), radius)),
    }[kind]
    frame = read(tmp_path, f"round.{kind}", text).frame
    write_result(generate(5, "voronoi", frame=frame), tmp_path / "cut.svg")
    strokes = svg_format.read((tmp_path / "cut.svg").read_text()).strokes
    [wall] = (shapely.Polygon(s.points) for s in strokes if s.pen.role == "frame")
    assert wall.centroid.distance(wall.exterior) > radius - 0.02
    assert wall.centroid.hausdorff_distance(wall) < radius + 0.02
