"""The text that a paper has from a form. Only exact runs count, so that no answer goes with it."""

import functools
import re
from collections.abc import Sequence

import numpy as np

from documents.text.tokeniser import split_words
from documents.text.words import Words
from indexer.contract import Collection, Hashes, Index
from indexer.fingerprints.hashes import SHINGLE_WORDS, distinct, shingles
from search.alignment.sides import Mask
from search.paper.prose import Stretch

_SURE_RUN = 6
"""Keywords. A shorter run may be chance, unless it fills a line or opens one."""
_FILLER = re.compile(r"[\W\d_]*(?:[^\W\d_]{1,7}\b[\W\d_]*){0,5}").fullmatch


def held_by_file(words: Words, template: str) -> Mask:
    """For each shingle of the paper, whether the template has it."""
    return np.isin(shingles(words), _shingles_of(template))


def held_by_collections(
    words: Words, index: Index, templates: Sequence[Collection], version: int
) -> Mask:
    ours = shingles(words)
    holders = index.holders(asked := distinct(ours), version)
    rows = np.isin(holders.collections, [each.number for each in templates])
    return np.isin(ours, asked[holders.positions[rows]])


def template_stretches(text: str, words: Words, is_held: Mask) -> list[Stretch]:
    """From a mask of the paper's shingles to spans of its text, in order."""
    covered = np.convolve(is_held, np.ones(SHINGLE_WORDS, np.int8)) > 0
    edges = np.diff(covered, prepend=False, append=False).nonzero()[0].reshape(-1, 2).tolist()
    stretches = []
    for first, last in edges:
        start, end = int(words.starts[first]), int(words.ends[last - 1])
        before = int(words.ends[first - 1]) if first else 0
        after = int(words.starts[last]) if last < len(covered) else len(text)
        opening, closing = text.rfind("\n", before, start), text.find("\n", end, after)
        opens_line = opening >= 0 or not first
        ends_label = closing >= 0 or last == len(covered) or ":" in text[end:after]
        if last - first >= _SURE_RUN or (opens_line and ends_label):
            start = opening + 1 if opens_line and _FILLER(text, opening + 1, start) else start
            end = closing if closing >= 0 and _FILLER(text, end, closing) else end
            stretches.append((start, end))
    return stretches


@functools.lru_cache(2)
def _shingles_of(template: str) -> Hashes:
    return distinct(shingles(split_words(template)))
