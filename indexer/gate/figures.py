"""Tables of figures. No shingle has a number in it, so the gate compares them apart."""

import re
from collections.abc import Sequence
from itertools import pairwise

_NUMBERS = re.compile(r"\d+").finditer
_FEWEST_NUMBERS, _MOST_CHARACTERS = 20, 400
"""So many numbers so close together are a table, and not page numbers or a list of contents."""


def has_table(text: str) -> bool:
    return _are_dense([number.start() for number in _NUMBERS(text)])


def number_pairs(text: str) -> set[tuple[str, str]]:
    """In pairs, as any small number is somewhere in a long text."""
    return set(pairwise(number[0] for number in _NUMBERS(text)))


def has_other_table(text: str, held: Sequence[set[tuple[str, str]]]) -> bool:
    """Whether the text has a table that the texts with these `number_pairs` lack."""
    lacking = set[int]()
    for one, other in pairwise(_NUMBERS(text)):
        if not any((one[0], other[0]) in pairs for pairs in held):
            lacking.update((one.start(), other.start()))
    return _are_dense(sorted(lacking))


def _are_dense(starts: list[int]) -> bool:
    spans = zip(starts, starts[_FEWEST_NUMBERS - 1 :], strict=False)
    return any(last - first <= _MOST_CHARACTERS for first, last in spans)
