"""What a text, or a set of texts, is about, and how alike two such themes are."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from quality.genre.features import Floats
from quality.lexicon import lexicon, unit

MOST_TERMS = 3000
RARITY_POWER = 1.5
# Most words outside the lexicon are names and misprints, which say little about a subject.
_UNKNOWN_WORD = 0.4

_FAMILIES = (
    "mathematics computing", "physics astronomy", "chemistry", "biology medicine",
    "earth ecology agriculture", "engineering electronics building", "economics finance management",
    "law", "politics sociology", "history archaeology military", "philosophy religion",
    "psychology education", "linguistics literature", "arts", "media", "sport", "travel", "food",
)  # fmt: skip
FIELDS = {field: family for family, fields in enumerate(_FAMILIES) for field in fields.split()}
"""The fields of knowledge that the lexicon knows, each with the number of its family."""
_KINSHIP = 0.7
_WITH_FAMILIES = np.hstack(
    [np.eye(len(FIELDS)), _KINSHIP * np.eye(len(_FAMILIES))[list(FIELDS.values())]],
    dtype=np.float32,
)

COEFFICIENTS = np.array([10.53, 3.44, 3.48, -0.5, -0.49, -4.89], np.float32)
"""From `evidence` to the log-odds of one topic; `python -m training.topic` fits them."""


@dataclass(frozen=True, slots=True)
class Theme:
    """Three views of it, each a vector of length 1."""

    terms: NDArray[np.uint32]
    """In order."""
    weights: Floats
    subject: Floats
    """Its share in each field, then in each family."""
    meaning: Floats
    size: int
    """The number of content words it was drawn from."""

    def weights_of(self, terms: NDArray[np.uint32]) -> Floats:
        if not len(self.terms):
            return np.zeros(len(terms), np.float32)
        places = self.terms.searchsorted(terms) % len(self.terms)
        weights: Floats = self.weights[places] * (self.terms[places] == terms)
        return weights

    def evidence(self, text: "Theme") -> Floats:
        """Short texts share fewer words by chance, so the two sizes count too."""
        shared = np.sqrt(self.weights_of(text.terms) @ text.weights)
        sizes = np.log(np.clip([self.size, text.size], 100, [10_000, 2000]) / 500)
        likenesses = shared, self.subject @ text.subject, self.meaning @ text.meaning
        return np.array([*likenesses, *sizes, 1], np.float32)

    def log_odds(self, text: "Theme") -> float:
        return float(self.evidence(text) @ COEFFICIENTS)

    def worth_of(self, terms: NDArray[np.uint32]) -> Floats:
        """How much each word alone points here: about 1 for ours, below 0 for another's."""
        known = lexicon()
        rows = known.rows(terms)
        subject = _signed_square_cosines(known.fields[rows], unit(self.subject[: len(FIELDS)]))
        meaning = _signed_square_cosines(known.meanings[rows], self.meaning)
        specific = np.minimum(known.rarities[rows].astype(np.float32) / 4, 1)
        shared = self.weights_of(terms) / self.weights.max()
        worth: Floats = shared + 0.5 * specific * (subject + meaning)
        return worth

    def to_lists(self) -> list[Any]:
        arrays = self.terms, self.weights, self.subject, self.meaning
        return [*(array.tolist() for array in arrays), self.size]

    @classmethod
    def from_lists(cls, lists: list[Any]) -> Self:
        weights, subject, meaning = (np.array(values, np.float32) for values in lists[1:4])
        return cls(np.array(lists[0], np.uint32), weights, subject, meaning, lists[4])


def theme_of(content_words: NDArray[np.uint32]) -> Theme:
    terms, counts = np.unique(content_words, return_counts=True)
    known = lexicon()
    rows = known.rows(terms)
    weights = unit((1 + np.log(counts, dtype=np.float32)) * importance(rows))
    fields = (weights * known.field_scales[rows]) @ known.fields[rows].astype(np.float32)
    # Squared, because every text has a faint likeness to many fields.
    subject = np.maximum(fields, 0) ** 2 @ _WITH_FAMILIES
    meaning = weights @ known.meanings[rows].astype(np.float32)
    return Theme(terms, weights, unit(subject), unit(meaning), len(content_words))


def importance(rows: NDArray[np.intp]) -> Floats:
    """How much each of these rows of the lexicon says about a topic."""
    weights: Floats = lexicon().rarities[rows].astype(np.float32) ** RARITY_POWER
    weights[rows == len(lexicon().terms)] *= _UNKNOWN_WORD
    return weights


def blend(themes: Sequence[Theme]) -> Theme:
    """What one or more themes have in common. A very short text has less of a say."""
    shares = np.array([min(1, theme.size / 100) for theme in themes], np.float32)
    terms, places = np.unique(np.concatenate([one.terms for one in themes]), return_inverse=True)
    spread = [theme.weights * share for theme, share in zip(themes, shares, strict=True)]
    weights = np.bincount(places, np.concatenate(spread)).astype(np.float32)
    kept = np.sort(np.argsort(-weights, kind="stable")[:MOST_TERMS])
    return Theme(
        terms[kept],
        unit(weights[kept]),
        unit(shares @ np.array([theme.subject for theme in themes])),
        unit(shares @ np.array([theme.meaning for theme in themes])),
        sum(theme.size for theme in themes),
    )


def _signed_square_cosines(rows: NDArray[np.int8], axis: Floats) -> Floats:
    """Squared, because a faint likeness between single words is noise."""
    vectors = rows.astype(np.float32)
    along = vectors @ axis
    cosines: Floats = along * np.abs(along) / (np.einsum("ij,ij->i", vectors, vectors) + 1e-9)
    return cosines
