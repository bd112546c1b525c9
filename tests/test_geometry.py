import numpy as np
import pytest
import shapely

from polypuzzle.geometry import chords, without_seams


@pytest.mark.parametrize(("seam", "areas"), [(0.5, [40, 50]), (2, [100])])
def test_only_gaps_up_to_the_seam_are_closed_and_corners_stay_sharp(seam, areas):
    parts = without_seams([shapely.box(0, 0, 4, 10), shapely.box(5, 0, 10, 10)], seam)
    assert sorted(shapely.area(parts)) == pytest.approx(areas)


def test_chords_keep_the_area_of_a_curve():
    angles = np.linspace(0, np.pi, 500)
    arc = 20 * np.column_stack([np.cos(angles), np.sin(angles)])
    few = chords(arc, 0.2)
    assert len(few) < 20
    assert shapely.LineString(few).hausdorff_distance(shapely.LineString(arc)) < 0.2
    assert shapely.Polygon(few).area == pytest.approx(200 * np.pi, rel=1e-3)
