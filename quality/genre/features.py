"""What the genre model sees of a text."""

import functools
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from documents.text.normal_forms import normal_form
from documents.text.word_codes import keyword_hash
from quality import markers
from quality.genre.fluency import WordPairs, word_pairs
from quality.lexicon import lexicon, unit
from quality.sample import Sample
from quality.tokens import MULTIPLIER, Hashes, Tokens, WordLists, hashes_of, mixed, tally

LANGUAGES = ("ru", "en", "zh")

# Hash bits and emphasis for letter n-grams, sentence skeletons, lemmas and opening words.
_BITS = (15, 14, 14, 12)
_EMPHASES = np.sqrt([1, 0.8, 0.5, 0.25], dtype=np.float32)
_BLOCK_STARTS = np.cumsum([0, *(1 << bits for bits in _BITS)], dtype=np.uint32)
BUCKETS = int(_BLOCK_STARTS[-1])
_OPENING_TOKENS = 60
_FUNCTION_WORDS = WordLists([hashes_of(words) for words in markers.FUNCTION_WORDS.values()])

Floats = NDArray[np.float32]


@dataclass(frozen=True, slots=True)
class Features:
    buckets: NDArray[np.intp]
    """The hashed n-grams and lemmas that occur; each language weighs them in its own way."""
    counts: NDArray[np.intp]
    profile: Floats
    """What means the same in any language: measures of style, then the words' mean meaning."""

    def strengths(self, rarities: NDArray[np.uint8]) -> Floats:
        """TF-IDF for each of `buckets`, with each block scaled to its own length."""
        values = (1 + np.log(self.counts, dtype=np.float32)) * rarities[self.buckets]
        blocks = np.split(values, self.buckets.searchsorted(_BLOCK_STARTS[1:-1]))
        return np.concatenate([unit(part) * by for part, by in zip(blocks, _EMPHASES, strict=True)])


def features_of(sample: Sample, language: str, pairs: WordPairs | None = None) -> Features:
    """`pairs` stands in for the shipped fluency table."""
    tokens = sample.tokens
    blocks = (
        _grams(tokens.letters, (1, 2) if language == "zh" else (3, 4)),
        _grams(_skeleton(tokens), (1, 2, 3)),
        sample.content_words * MULTIPLIER,
        mixed(tokens.hashes[:_OPENING_TOKENS]),
    )
    hashed = [
        (hashes >> 32 - bits) + start
        for hashes, bits, start in zip(blocks, _BITS, _BLOCK_STARTS, strict=False)
    ]
    buckets, counts = tally(np.concatenate(hashed))
    rows = lexicon().rows(sample.content_words)
    vectors = lexicon().meanings.take(rows, axis=0).astype(np.float32)
    profile = (
        _rates(sample),
        _shape(sample),
        _flow(sample, rows, vectors),
        (pairs or word_pairs()).strangeness(tokens, LANGUAGES.index(language)),
        unit(vectors.sum(0)),
    )
    return Features(buckets.astype(np.intp), counts, np.concatenate(profile, dtype=np.float32))


def _grams(units: Hashes, sizes: tuple[int, ...]) -> Hashes:
    hashes, grams = np.ones_like(units), []
    for size in range(1, max(sizes) + 1):
        tail = units[size - 1 :]
        hashes = (hashes[: len(tail)] ^ tail) * MULTIPLIER
        if size in sizes:
            grams.append(hashes)
    return np.concatenate(grams)


def _skeleton(tokens: Tokens) -> Hashes:
    """Grammar without the subject: short words whole, the others as their case and ending."""
    bones: Hashes = np.where(tokens.lengths < 5, tokens.hashes, tokens.endings)
    return mixed(bones ^ (tokens.capitals > 0).astype(np.uint32))


def _rates(sample: Sample) -> Floats:
    """Square roots, because a rate's noise grows with the rate."""
    counts = (
        _FUNCTION_WORDS.counts(np.sort(sample.tokens.hashes)),
        _marker_words().counts(np.sort(sample.content_words)),
    )
    return np.sqrt(np.concatenate(counts) / (len(sample.tokens.hashes) + 20))


def _shape(sample: Sample) -> list[float]:
    tokens = sample.tokens
    lengths, capitals = tokens.lengths[tokens.is_word], tokens.capitals[tokens.is_word]
    words = max(len(lengths), 1)
    sizes = np.bincount(sample.sentences - sample.sentences[:1].sum(), minlength=1)
    sizes = np.log1p(sizes[sizes > 0] if sizes.any() else sizes)
    usual = sizes.sum() / len(sizes)
    return [
        min(lengths.sum() / words, 10),
        np.count_nonzero(lengths > 9) / words,
        (np.count_nonzero(capitals == 1) / words) ** 0.5,
        (np.count_nonzero(capitals == lengths) / words) ** 0.5,
        min(len(sample.content_words) / words, 1),
        usual,
        np.sqrt((sizes - usual) @ (sizes - usual) / len(sizes)),
        (sample.dangling / (sample.leading + 10)) ** 0.5,
    ]


def _flow(sample: Sample, rows: NDArray[np.intp], vectors: Floats) -> list[float]:
    """How much a text repeats itself and keeps to one subject. Spam does too little or too much."""
    content_words, rarities = sample.content_words, lexicon().rarities[rows]
    count = len(content_words) + 1
    order = np.argsort(content_words, kind="stable")
    gaps = np.diff(order)[content_words[order[1:]] == content_words[order[:-1]]]
    pairs = np.sort(content_words[:-1] * MULTIPLIER + content_words[1:])
    vectors = vectors / (np.sqrt(np.einsum("ij,ij->i", vectors, vectors))[:, None] + 1)
    total = vectors.sum(0)
    return [
        np.count_nonzero(gaps <= 10) / count,
        np.count_nonzero(gaps <= 60) / count,
        (np.count_nonzero(pairs[1:] == pairs[:-1]) / count) ** 0.5,
        np.count_nonzero(rows == len(lexicon().terms)) / count,
        rarities.sum(dtype=np.float32) / count,
        np.sqrt(max(0, total @ total - count)) / count,
        *(np.vdot(vectors[:-gap], vectors[gap:]) / count for gap in (1, 2)),
        sum(np.vdot(vectors[:-gap], vectors[gap:]) for gap in range(6, 16, 2)) / count,
    ]


@functools.cache
def _marker_words() -> WordLists:
    return WordLists(
        [
            np.array([keyword_hash(normal_form(word)) for word in words.split()], np.uint32)
            for words in markers.CONTENT_WORDS.values()
        ]
    )
