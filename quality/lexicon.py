"""Common Russian, English and Chinese content words: how rare they are, and what they mean."""

import functools
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

MODELS = Path(__file__).with_name("models")
LEXICON_FILE = MODELS / "lexicon.npz"


@dataclass(frozen=True, slots=True)
class Lexicon:
    """Row by row, in the order of `terms`. One more row at the end stands for every other word."""

    terms: NDArray[np.uint32]
    rarities: NDArray[np.float16]
    """Minus the logarithm of the share of its language's texts that hold the word."""
    meanings: NDArray[np.int8]
    """Vectors that are close for words of like meaning, across the three languages too."""
    fields: NDArray[np.int8]
    """How strongly the word points to each of `quality.topic.themes.FIELDS`."""
    field_scales: NDArray[np.float16]
    """What to multiply each of those by."""

    def rows(self, terms: NDArray[np.uint32]) -> NDArray[np.intp]:
        rows = self.terms.searchsorted(terms)
        return np.where(self.terms.take(rows, mode="clip") == terms, rows, len(self.terms))


@functools.cache
def lexicon() -> Lexicon:
    with np.load(LEXICON_FILE) as stored:
        return Lexicon(**stored)


def unit(vector: NDArray[np.float32]) -> NDArray[np.float32]:
    """The same direction with length 1; zeros stay zeros."""
    scaled: NDArray[np.float32] = vector / np.float32(np.sqrt(vector @ vector) + 1e-9)
    return scaled
