"""The checked text, with every keyword that a source might have in place of each of its own."""

import re
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from base.jit import allocating_kernel
from search.alignment.sides import Floats, Ints, Mask, Side
from search.paraphrase.lexicon import CHANCE_BITS, Lexicon, Terms, chance_of, row_of
from search.paraphrase.meanings import meanings_of
from search.paraphrase.spelling import respelt_terms

ROOT = np.uint32(0xFFFF)
"""Set in a term, these bits make it stand for every rare word that begins as that one does."""
RARE = 2e-5
_ITSELF, _RESPELT, _SAME_ROOT = 0.6, 0.3, 0.12
"""The chances of the links that need no lexicon."""
_PARAGRAPH = re.compile(r"\n\s*")


class Expansion(NamedTuple):
    """A *word* numbers one of the text's distinct keywords."""

    words: Ints
    """Each keyword's word."""
    rows: Ints
    """Each word's row in the lexicon."""
    shares: Floats
    """Each word's other uses, as a share of the text."""
    link_starts: Ints
    """A word's first link is to itself."""
    targets: Terms
    chances: Floats
    frequencies: Floats
    languages: NDArray[np.int8]
    """These two are the targets'."""
    opens_paragraph: Mask
    """For each unit, and one more for the end."""
    meanings: Floats
    """For each unit."""


def expand(text: str, side: Side, lexicon: Lexicon) -> Expansion:
    terms, firsts, words, uses = np.unique(
        side.hashes, return_index=True, return_inverse=True, return_counts=True
    )
    rows = lexicon.rows_of(terms)
    is_name = lexicon.is_name[rows] & (lexicon.frequencies[rows] < RARE)
    spans = side.starts[firsts[is_name]].tolist(), side.ends[firsts[is_name]].tolist()
    spellings = [respelt_terms(text[start:end]) for start, end in zip(*spans, strict=True)]
    respelt = np.array([term for each in spellings for term in each], np.uint32)
    counts = np.zeros(len(terms), np.int32)
    counts[is_name] = list(map(len, spellings))

    breaks = [found.end() for found in _PARAGRAPH.finditer(text)]
    opens = np.append(np.isin(side.unit_starts, [0, *breaks]), True)
    shares = ((uses - 1) / (len(words) + 300)).astype(np.float32)
    links = _list_links(terms, rows, counts, respelt, lexicon)
    meanings = meanings_of(lexicon, rows[words], side.bounds)
    return Expansion(words.astype(np.int32), rows, shares, *links, opens, meanings)


@allocating_kernel
def _list_links(
    terms: Terms, rows: Ints, respelt_counts: Ints, respelt: Terms, lexicon: Lexicon
) -> tuple[Ints, Terms, Floats, Floats, NDArray[np.int8]]:
    most = 2 * (len(terms) + len(respelt))
    for row in rows:
        most += lexicon.link_starts[row + 1] - lexicon.link_starts[row]
    starts, targets = np.zeros(len(terms) + 1, np.int32), np.empty(most, np.uint32)
    chances, frequencies = np.empty(most, np.float32), np.empty(most, np.float32)
    languages, size, taken = np.empty(most, np.int8), 0, 0
    for word in range(len(terms)):
        for spelling in range(respelt_counts[word] + 1):
            term = respelt[taken + spelling - 1] if spelling else terms[word]
            row = row_of(lexicon.terms, lexicon.buckets, term)
            is_rare = lexicon.frequencies[row] < RARE
            if is_rare or not spelling:
                targets[size], chances[size] = term, _RESPELT if spelling else _ITSELF
                frequencies[size], languages[size] = (
                    lexicon.frequencies[row],
                    lexicon.languages[row],
                )
                size += 1
            if is_rare:
                targets[size], chances[size] = term | ROOT, _SAME_ROOT
                frequencies[size], languages[size], size = RARE, -1, size + 1
        taken += respelt_counts[word]
        for at in range(lexicon.link_starts[rows[word]], lexicon.link_starts[rows[word] + 1]):
            row = lexicon.links[at] >> CHANCE_BITS
            targets[size], chances[size] = lexicon.terms[row], chance_of(lexicon.links[at])
            frequencies[size], languages[size] = lexicon.frequencies[row], lexicon.languages[row]
            size += 1
        starts[word + 1] = size
    return starts, targets[:size], chances[:size], frequencies[:size], languages[:size]
