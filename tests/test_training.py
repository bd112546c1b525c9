"""The pictures that the segmenter learns from. Drawing them needs no PyTorch."""

import numpy as np
import pytest
import shapely

from training.canvas import SIDE, Canvas, Relief
from training.scenes import _answer, anything, draw, pictured


@pytest.mark.parametrize("scene", [anything, pictured])
def test_a_seed_gives_the_same_picture_and_answer(scene):
    first, second = (draw(np.random.default_rng(3), scene) for _ in range(2))
    assert first.pixels.shape == (SIDE, SIDE, 3)
    assert all(np.array_equal(*pair) for pair in zip(first, second, strict=True))


def test_pieces_that_touch_have_one_face_and_two_cores():
    random = np.random.default_rng(0)
    canvas, boxes = Canvas(random), shapely.box([20, 60], 20, [60, 100], 60)
    things = [(box, lambda *size: np.full((*size, 3), 200.0), True) for box in boxes]
    canvas.lay(things, Relief.drawn(random, 40))
    face, core = _answer(canvas)[40, :, :2].T > 127
    assert np.flatnonzero(np.diff(face)).tolist() == [19, 99]
    assert np.flatnonzero(np.diff(core)).tolist() == [20, 57, 61, 98]
