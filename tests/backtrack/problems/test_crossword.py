from itertools import product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from backtrack import InputError
from backtrack.problems.crossword import crossword_fills, is_valid_fill


@settings(max_examples=60, deadline=None, derandomize=True)
@given(
    st.sampled_from([["..", ".."], ["...", ".#."], ["A..", "#.."], ["AB", "..", ".#"]]),
    st.lists(st.text("abc", min_size=2, max_size=3), min_size=10, max_size=25),
)
def test_fills_agree_with_trying_every_letter(grid, words):
    template = "/".join(grid).replace(".", "{}")
    every = (
        template.format(*fill).split("/") for fill in product("ABC", repeat=template.count("{"))
    )
    expected = [fill for fill in every if is_valid_fill(fill, grid, words)]
    assert sorted(crossword_fills(grid, words)) == expected


def test_a_word_is_used_only_once():
    grid = ["...", ".##", ".##"]
    assert list(crossword_fills(grid, ["cat", "CAT"])) == []
    assert sorted(crossword_fills(grid, ["cat", "cow"]))[0] == ["CAT", "O##", "W##"]


def test_a_blank_in_no_word_is_refused():
    with pytest.raises(InputError, match="1,2"):
        crossword_fills(["..#", "##."], ["at"])
