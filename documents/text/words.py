"""A text as the index and the aligner see it."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from base.errors import DocumentError

FEWEST_WORDS = 20


@dataclass(frozen=True, slots=True)
class Words:
    """The keywords of a text: its words in normal form, without stop words and numbers.

    This is all that alignment needs, so a collection may keep it without the text.
    """

    hashes: NDArray[np.uint32]
    """A hash of each keyword's normal form. Its upper half hashes only the first letters, so
    words of one root usually share it."""
    forms: NDArray[np.uint8]
    """A short hash of each keyword as written, with the stop words and numbers just before it."""
    starts: NDArray[np.int32]
    ends: NDArray[np.int32]
    sentence_bounds: NDArray[np.int32]
    """Sentence `i` has the keywords from `sentence_bounds[i]` up to `sentence_bounds[i + 1]`;
    each sentence has at least one."""
    sentence_starts: NDArray[np.int32]
    sentence_ends: NDArray[np.int32]
    """Sentences' spans in the text, with their stop words and punctuation."""
    word_count: int
    """All words, stop words included."""
    length: int
    """The text's length in code points."""

    def require_enough(self) -> None:
        if self.word_count < FEWEST_WORDS or len(self.hashes) < 3:
            raise DocumentError(
                "too_short",
                f"The text has {self.word_count} words, {len(self.hashes)} of them meaningful; "
                f"at least {FEWEST_WORDS} words are needed. Send the whole document.",
            )
