from itertools import product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from backtrack import InputError, Limits, Meter
from backtrack.problems.loading import is_valid_plan, load_ships, loading_plans


def test_textbook_cases():
    assert load_ships([22, 35, 24, 15, 3], [60, 40]) == (0, 0, 1, 1, 0)
    assert load_ships([22, 35, 24, 15, 4], [60, 40]) is None
    assert load_ships([22, 35, 24, 19, 4], [60, 40]) is None


def test_decimals_are_exact():
    assert load_ships([0.1, 0.2], [0.3, 0]) == (0, 0)
    assert load_ships(["0.1", "0.20000000000000000000000000000001"], ["0.3", 0]) is None


def test_many_equal_containers_are_not_tried_in_every_order():
    meter = Meter(Limits(nodes=100_000))
    assert load_ships([7] * 30 + [14] * 30 + [1], [312, 319], meter=meter) is None
    assert meter.stopped is None


@pytest.mark.parametrize("weight", [-1, "heavy", float("nan")])
def test_bad_weight_is_refused(weight):
    with pytest.raises(InputError):
        load_ships([weight], [1, 1])


@settings(max_examples=150, deadline=None, derandomize=True)
@given(
    st.lists(st.integers(0, 12), min_size=1, max_size=5),
    st.lists(st.integers(0, 20), min_size=1, max_size=3),
)
def test_plans_agree_with_brute_force(weights, capacities):
    def first_load(plan):
        return sum(weight for weight, ship in zip(weights, plan, strict=True) if ship == 0)

    every = product(range(len(capacities)), repeat=len(weights))
    feasible = [plan for plan in every if is_valid_plan(plan, weights, capacities)]
    assert list(loading_plans(weights, capacities)) == feasible
    plan = load_ships(weights, capacities)
    assert plan in (feasible or [None])
    if feasible and len(capacities) == 2:
        assert first_load(plan) == max(map(first_load, feasible))
