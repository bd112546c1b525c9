"""Short names for pictures to carry: of pieces, and of the scans that they are on."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import zip_longest
from string import ascii_uppercase

from polypuzzle.report import words

LETTERS = 12  # a longer id is shortened
LEAD = 3  # letters kept before the first in which two ids differ


def labels(ids: Iterable[str]) -> dict[str, str]:
    """A label for each id, and no two alike. A long id keeps its ends, or what tells it apart."""
    texts = {name: words.plain(name) for name in ids}
    alike = defaultdict(list)
    for name, text in texts.items():
        half = LETTERS // 2
        alike[f"{text[: half - 1]}…{text[-half:]}" if len(text) > LETTERS else text].append(name)
    short = {}
    for label, names in alike.items():
        columns = enumerate(zip_longest(*(texts[name] for name in names)))
        start = max(0, next((at for at, column in columns if len(set(column)) > 1), 0) - LEAD)
        for name in names:
            text, end = texts[name], start + LETTERS - 2
            telling = "…" * (start > 0) + text[start:end] + "…" * (end < len(text))
            short[name] = telling if len(names) > 1 and len(text) > LETTERS else label
    uses = Counter(short.values())
    return {name: label if uses[label] == 1 else texts[name] for name, label in short.items()}


def letter(index: int) -> str:
    """A to Z, then AA, AB and so on, counted from 0."""
    before, last = divmod(index, len(ascii_uppercase))
    return (letter(before - 1) if before else "") + ascii_uppercase[last]
