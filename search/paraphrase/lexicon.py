"""Which keywords may stand for which, within a language and across languages.

`python -m training.paraphrase.train` makes the files; `model/README.md` is their card.
"""

import functools
import json
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from base.jit import allocating_kernel, kernel
from search.alignment.sides import Floats, Ints

MODEL = Path(__file__).with_name("model")
UNKNOWN = 0
"""The row of every word that the lexicon lacks."""
CHANCE_BITS = 8
Terms = NDArray[np.uint32]


class Lexicon(NamedTuple):
    """A row for each keyword, in the order of `terms`."""

    terms: Terms
    frequencies: Floats
    """The keyword's share of all the keywords in its language's prose."""
    languages: NDArray[np.int8]
    """A place in `language_codes()`, or -1."""
    is_name: NDArray[np.bool_]
    vectors: NDArray[np.uint8]
    """Close for words of like meaning. Each number takes two bits; see `meanings.py`."""
    link_starts: Ints
    links: NDArray[np.uint32]
    """Each keyword's links, best first: another keyword's row, above the square root of the
    chance that a source has that one where a rewrite or a translation of it has this one."""
    buckets: Ints
    """The first row for each value of a term's upper 16 bits."""

    def rows_of(self, terms: Terms) -> Ints:
        return _rows_of(self.terms, self.buckets, terms)


@kernel
def row_of(terms: Terms, buckets: Ints, term: np.uint32) -> int:
    for row in range(buckets[term >> 16], buckets[(term >> 16) + 1]):
        if terms[row] == term:
            return row
    return UNKNOWN


@allocating_kernel
def _rows_of(known: Terms, buckets: Ints, terms: Terms) -> Ints:
    return np.array([row_of(known, buckets, term) for term in terms], np.int32)


@kernel
def chance_of(link: np.uint32) -> float:
    most = (1 << CHANCE_BITS) - 1
    return float(((link & most) / most) ** 2)


@functools.cache
def shipped_lexicon() -> Lexicon:
    # Mapped, so that a short command reads only what it uses, and workers share one copy.
    arrays = (np.load(MODEL / f"{name}.npy", mmap_mode="c") for name in Lexicon._fields)
    return Lexicon(*map(np.asarray, arrays))


@functools.cache
def language_codes() -> list[str]:
    codes: list[str] = json.loads((MODEL / "languages.json").read_text())
    return codes
