"""Whether a text's words follow each other as people's do. Spun and generated spam's do not."""

import functools
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from quality.lexicon import MODELS
from quality.tokens import MULTIPLIER, Hashes, Tokens, mixed

FLUENCY_FILE = MODELS / "fluency.npz"
WORD_BITS, PAIR_BITS = 16, 22
_BANDS = np.log2([0.05, 0.4, 2, 10]).astype(np.float32)
"""Limits on how often chance alone would have put two words together in the corpus."""


@dataclass(frozen=True, slots=True)
class WordPairs:
    """What a corpus of each language held. The first axis is the language."""

    words: NDArray[np.uint8]
    """By `word_slots`: the rounded binary logarithm of one more than the count."""
    pairs: NDArray[np.uint8]
    """By `pair_slots`: a bit that is set if the pair was in two texts or more."""
    sizes: NDArray[np.float32]
    """The binary logarithm of the number of tokens."""

    def strangeness(self, tokens: Tokens, which: int) -> NDArray[np.float64]:
        """The share of pairs not seen: among those of rare words, and so on up to the commonest."""
        slots, places = pair_slots(tokens)
        unseen = ~self.pairs[which].take(slots >> 3) >> (slots & 7) & 1
        counts = self.words[which].take(word_slots(tokens))
        bands = _BANDS.searchsorted(counts[places] + counts[places + 1] - self.sizes[which])
        among = np.bincount(bands, minlength=len(_BANDS) + 1)
        shares: NDArray[np.float64] = np.bincount(bands, unseen, len(among)) + USUAL * _DOUBT
        return np.sqrt(shares / (among + _DOUBT))


# A short text is drawn towards what prose has, as if it held this many pairs more in each band.
USUAL, _DOUBT = np.array([0.8, 0.55, 0.3, 0.1, 0.02]), 10


@functools.cache
def word_pairs() -> WordPairs:
    with np.load(FLUENCY_FILE) as stored:
        return WordPairs(**stored)


def word_slots(tokens: Tokens) -> Hashes:
    return mixed(tokens.hashes) >> np.uint32(32 - WORD_BITS)


def pair_slots(tokens: Tokens) -> tuple[Hashes, NDArray[np.intp]]:
    """For each two words with nothing between them: their slot, and the first one's place."""
    places = np.flatnonzero(tokens.is_word[:-1] & tokens.is_word[1:])
    pairs = tokens.hashes[places] * MULTIPLIER ^ tokens.hashes[places + 1]
    return mixed(pairs) >> np.uint32(32 - PAIR_BITS), places
