import itertools

from hypothesis import given, settings
from hypothesis import strategies as st

import backtrack
from backtrack.problems.permutations import (
    Permutations,
    count_permutations,
    is_valid_permutation,
    permutations,
)


@settings(max_examples=100, deadline=None, derandomize=True)
@given(st.lists(st.sampled_from("abcde"), max_size=5).map(sorted), st.integers(0, 6))
def test_arrangements_are_distinct_complete_and_in_order(items, take):
    expected = sorted(set(itertools.permutations(items, take)))
    assert list(permutations(items, take)) == expected
    assert list(backtrack.solutions(Permutations(items, take))) == expected
    assert count_permutations(items, take) == len(expected)
    assert all(is_valid_permutation(one, items, take) for one in expected)


def test_a_huge_listing_starts_at_once():
    assert next(permutations(range(1_000))) == tuple(range(1_000))


def test_checker_rejects_a_repeat():
    assert not is_valid_permutation("aa", "ab", 2)
