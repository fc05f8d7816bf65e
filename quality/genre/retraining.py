"""Teaching the genre model curators' corrections, without its training texts.

Each correction pulls the texts near it towards its genre. Half of the model's known points hold the
rest of it in place, and the other half measure the harm.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from sklearn.linear_model import Ridge

from base.errors import GontError
from documents.text.tokeniser import split_words
from quality.genre.features import LANGUAGES, Floats, features_of
from quality.genre.model import (
    GENRES,
    POINT_STEP,
    Neighbours,
    genre_model,
    mask_of,
    probabilities,
    unwantedness,
)
from quality.judge import Policy
from quality.language import detect_language
from quality.sample import take_sample
from quality.verdict import Correction

_SHARPNESS = 1.5
_FOLDS = 5
_SURE = 0.95
"""The probability that a corrected text's genre should reach."""
_CORRECTION_WEIGHT = 30


@dataclass(frozen=True, slots=True)
class Score:
    """Shares, from 0 to 1."""

    corrections_followed: float
    unseen_corrections_followed: float
    """Each by a model that was not taught it."""
    good_kept: float
    junk_dropped: float
    genre_right: float
    """These three are on public texts that the corrections were not fitted to."""


@dataclass(frozen=True, slots=True)
class Retraining:
    model: Neighbours
    corrections: int
    current: Score
    """Of the model now in effect, which may be an earlier retraining."""
    retrained: Score


@dataclass(frozen=True, slots=True)
class _Texts:
    points: Floats
    logits: Floats
    genres: NDArray[np.intp]
    limits: Floats

    def only(self, rows: NDArray[np.bool_]) -> "_Texts":
        return _Texts(self.points[rows], self.logits[rows], self.genres[rows], self.limits[rows])

    def kept(self, shifts: Floats, policy: Policy) -> NDArray[np.bool_]:
        return unwantedness(probabilities(self.logits + shifts), policy.genres) <= self.limits


def retrain(corrections: Sequence[Correction], policy: Policy) -> Retraining:
    taught, known = _taught(corrections, policy), _known(policy)
    is_anchor = np.arange(len(known.points)) % 2 == 0
    anchors, tests = known.points[is_anchor], known.only(~is_anchor)
    model = _fit(taught, anchors)

    unseen_shifts = np.zeros_like(taught.logits)
    folds = np.arange(len(taught.points)) % _FOLDS
    for held in (folds == fold for fold in np.unique(folds) if len(folds) > 1):
        unseen_shifts[held] = _fit(taught.only(~held), anchors).pull(taught.points[held])

    wanted = mask_of(policy.genres)

    def score(seen: Floats, unseen: Floats, public: Floats) -> Score:
        kept, good = tests.kept(public, policy), wanted[tests.genres]
        return Score(
            _share(taught.kept(seen, policy) == wanted[taught.genres]),
            _share(taught.kept(unseen, policy) == wanted[taught.genres]),
            _share(kept[good]),
            _share(~kept[~good]),
            _share((tests.logits + public).argmax(1) == tests.genres),
        )

    nothing = np.zeros(len(GENRES), np.float32)
    now, public = (
        policy.retrained.pull(texts.points) if policy.retrained else nothing
        for texts in (taught, tests)
    )
    after = score(model.pull(taught.points), unseen_shifts, model.pull(tests.points))
    return Retraining(model, len(folds), score(now, nothing, public), after)


def _share(flags: NDArray[np.bool_]) -> float:
    return float(flags.mean()) if len(flags) else 1.0


def _taught(corrections: Sequence[Correction], policy: Policy) -> _Texts:
    rows = []
    for correction in corrections:
        sample = take_sample(correction.text, split_words(correction.text))
        language = detect_language(sample.text)
        side = mask_of(policy.genres) == correction.keep
        if language in LANGUAGES and (correction.genre or side.any()):
            logits, point = genre_model().logits(features_of(sample, language), language)
            likeliest = np.where(side, logits, -np.inf).argmax()
            genre = GENRES.index(correction.genre) if correction.genre else likeliest
            rows.append((point, logits, genre, policy.most_unwanted(language, len(sample.text))))
    if not rows:
        raise GontError(
            "no_corrections",
            "No correction holds Russian, English or Chinese text to learn from. "
            "Make some with `gont overrule`.",
        )
    return _Texts(*map(np.array, zip(*rows, strict=True)))


def _known(policy: Policy) -> _Texts:
    model = genre_model()
    limits = np.array([policy.most_unwanted(language) for language in LANGUAGES], np.float32)
    return _Texts(
        model.points[model.known_rows].astype(np.float32) * POINT_STEP,
        model.known_logits.astype(np.float32),
        model.known_genres.astype(np.intp),
        limits[model.known_languages],
    )


def _fit(taught: _Texts, anchors: Floats) -> Neighbours:
    rows = np.arange(len(taught.genres))
    chances = probabilities(taught.logits.astype(np.float64))[rows, taught.genres].clip(1e-9, _SURE)
    shifts = np.zeros((len(rows) + len(anchors), len(GENRES)))
    shifts[rows, taught.genres] = np.log(_SURE / (1 - _SURE) * (1 - chances) / chances)
    likeness = Neighbours(taught.points, taught.logits, _SHARPNESS).likeness(
        np.concatenate([taught.points, anchors])
    )
    importance = np.where(np.arange(len(shifts)) < len(rows), _CORRECTION_WEIGHT, 1)
    fitted = Ridge(1, fit_intercept=False).fit(likeness.astype(np.float64), shifts, importance)
    return Neighbours(taught.points, fitted.coef_.T.astype(np.float32), _SHARPNESS)
