"""Hidden letters may take no room. Did they stand inside a word, or in place of a space?"""

import functools
import re
from bisect import bisect_left
from collections import Counter
from itertools import pairwise
from typing import Any

_LETTERS = re.compile(r"[^\W\d_\u3400-\u9fff]+")
_LONGEST_WORD = 30
_SHORTEST_MEAN = 2.5
"""Letters in the pieces of a run; any word can be cut into shorter ones that are words too."""


def lost_spaces(text: str, places: list[int]) -> list[int]:
    """The places at which words ran together. Both lists are offsets, in order."""
    if not places:
        return []
    runs, vocabulary = [], set()
    for run in _LETTERS.finditer(text):
        inside = places[bisect_left(places, run.start() + 1) : bisect_left(places, run.end())]
        if inside:
            edges = pairwise([run.start(), *inside, run.end()])
            runs.append((inside, [text[start:end].lower() for start, end in edges]))
        else:
            vocabulary.add(run[0].lower())
    verdicts = [_are_words(pieces, vocabulary) for _, pieces in runs]
    # One hand hid them all, so the clear cases speak for the doubtful ones.
    votes = Counter(verdicts)
    usual = votes[True] > votes[False]
    cuts = [at for at in places if at < len(text) and _is_beside_a_sign(text, at, usual)]
    for (inside, pieces), verdict in zip(runs, verdicts, strict=True):
        if verdict or (usual and (verdict is None or all(map(is_russian_word, pieces)))):
            cuts += inside
    return sorted(cuts)


def is_russian_word(word: str) -> bool:
    return "а" <= word[:1] <= "ё" and bool(_dictionary().word_is_known(word))


def _are_words(pieces: list[str], vocabulary: set[str]) -> bool | None:
    """Whether the pieces are words and their whole is not; None in doubt."""
    whole = "".join(pieces)
    if len(whole) < _SHORTEST_MEAN * len(pieces):
        return False
    if len(whole) > _LONGEST_WORD:
        return True
    if whole in vocabulary or is_russian_word(whole):
        return False
    return all(piece in vocabulary or is_russian_word(piece) for piece in pieces) or None


def _is_beside_a_sign(text: str, at: int, stand_for_spaces: bool) -> bool:
    before, after = text[at - 1], text[at]
    if after.isspace() or before.isspace() or (before.isalpha() and after.isalpha()):
        return False
    if before in ",.;:!?" and after.isalpha():
        return True
    return stand_for_spaces and before not in "«(-" and after not in "»),.;:!?-"


@functools.cache
def _dictionary() -> Any:
    import pymorphy3

    return pymorphy3.MorphAnalyzer()
