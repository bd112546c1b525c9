from dataclasses import replace

import pytest

from benchmarks.round_trip import round_trip, same_arrangement
from polypuzzle.generate import generate


def test_the_comparison_allows_only_the_frames_symmetry():
    truth = generate(10)
    mirrored = tuple(
        replace(
            move,
            flipped=not move.flipped,
            rotation=-move.rotation,
            translation=(240 - move.translation[0], move.translation[1]),
        )
        for move in truth.placements
    )
    assert same_arrangement(replace(truth, placements=mirrored), truth)
    assert not same_arrangement(
        replace(truth, placements=mirrored[:1] + truth.placements[1:]), truth
    )
    assert not same_arrangement(generate(10, seed=1), truth)


@pytest.mark.parametrize("seed", [33, 53, 173])
def test_a_nearly_symmetric_group_is_not_left_turned_over(seed, tmp_path):
    outcome, case = round_trip(seed, tmp_path, time_limit=60)
    assert outcome == "right", case
