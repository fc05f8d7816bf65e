"""The part of a text that is judged, so that a thesis costs no more than a page."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from documents.text.words import Words
from quality import markers
from quality.tokens import Hashes, Tokens, hashes_of, is_among, tally, tokens_of

PIECES = 6
PIECE_CHARACTERS = 1500

_LEADING_WORDS = hashes_of(markers.LEADING_WORDS)
_NEVER_LED = hashes_of(markers.NEVER_LED)


@dataclass(frozen=True, slots=True)
class Sample:
    text: str
    tokens: Tokens
    content_words: Hashes
    repeats: NDArray[np.intp]
    """How often each distinct content word occurs, the commonest last."""
    sentences: NDArray[np.int64]
    """The number of each content word's sentence."""
    leading: int
    """How many articles and prepositions there are."""
    dangling: int
    """How many of those lead nowhere."""


def take_sample(text: str, words: Words) -> Sample:
    """A short text whole, else pieces at even steps from its start."""
    if len(text) <= PIECES * PIECE_CHARACTERS:
        starts, size = np.zeros(1, np.int32), len(text)
    else:
        starts, size = np.arange(PIECES, dtype=np.int32) * (len(text) // PIECES), PIECE_CHARACTERS
    joined = " ".join(text[start : start + size] for start in starts.tolist())
    firsts, lasts = words.starts.searchsorted(starts), words.starts.searchsorted(starts + size)
    chosen = np.concatenate([np.arange(*pair) for pair in zip(firsts, lasts, strict=True)])
    sentences = words.sentence_bounds.searchsorted(chosen.astype(np.int32), "right")
    tokens = tokens_of(joined)
    led = tokens.hashes[1:][is_among(tokens.hashes[:-1], _LEADING_WORDS)]
    dangling = int(np.count_nonzero(is_among(led, _NEVER_LED)))
    content_words = words.hashes[chosen]
    repeats = np.sort(tally(content_words)[1])
    return Sample(joined, tokens, content_words, repeats, sentences, len(led), dangling)
