"""The genre model: plain arrays, made by `training/genre.py`. See docs/genre-model.md."""

import functools
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from quality.genre.features import LANGUAGES, Features, Floats
from quality.lexicon import MODELS
from settings.quality import Genre

GENRES = tuple(Genre)
GENRE_FILE = MODELS / "genre.npz"
POINT_STEP = 1 / 128
"""Points are rounded to this, so that a byte holds each coordinate."""
SHARPNESS = 0.6
POINT_SPACE = "cd8974b8101d19ed51f6cde69e61f130"
"""Names the way in which a text becomes a point. A stored retraining is a list of points, so it
holds while this stays. Change it with the profile, the lexicon, the fluency table or the scales."""

LOSSES = {
    Genre.SCHOLARLY: 3, Genre.LEGAL: 3, Genre.REFERENCE: 3, Genre.NEWS: 3, Genre.LITERARY: 2,
    Genre.OPINION: 1, Genre.INSTRUCTION: 1,
}  # fmt: skip
"""What it costs to lose a wanted text of each genre. People copy least from the unlisted ones."""
_LOSSES = np.array([LOSSES.get(genre, 0.5) for genre in GENRES], np.float32)


@dataclass(frozen=True)
class GenreModel:
    """Kernel ridge regression, calibrated by logistic regression.

    The first axis of `rarities`, `weights`, `biases`, `centres` and `spreads` is the language.
    """

    rarities: NDArray[np.uint8]
    weights: NDArray[np.int8]
    weight_step: Floats
    biases: Floats
    centres: Floats
    spreads: Floats
    points: NDArray[np.int8]
    """The training texts' profiles. They hold no words."""
    point_weights: NDArray[np.float16]
    calibration: Floats
    calibration_bias: Floats
    known_rows: NDArray[np.int32]
    """The points that score a retrained model, with their cross-validated logits."""
    known_languages: NDArray[np.int8]
    known_genres: NDArray[np.int8]
    known_logits: NDArray[np.float16]

    def logits(self, features: Features, language: str) -> tuple[Floats, Floats]:
        """A logit for each of `GENRES`, and the text's point."""
        which = LANGUAGES.index(language)
        point = to_points(features.profile, self.centres[which], self.spreads[which])
        weights = self.weights[which].take(features.buckets, axis=0).astype(np.float32)
        scores = features.strengths(self.rarities[which]) @ weights * self.weight_step
        scores += self._neighbours.pull(point) + self.biases[which]
        return scores @ self.calibration + self.calibration_bias, point

    @functools.cached_property
    def _neighbours(self) -> "Neighbours":
        # Stored column by column, these multiply faster by one point.
        points = self.points.astype(np.float32, order="F") * POINT_STEP
        return Neighbours(points, self.point_weights.astype(np.float32, order="F"), SHARPNESS)


@dataclass(frozen=True)
class Neighbours:
    """Points that each pull the texts near them towards some genres and away from others."""

    points: Floats
    weights: Floats
    sharpness: float

    def likeness(self, points: Floats) -> Floats:
        """For one point or for rows of them: 1 at each of our points, falling to 0 far away."""
        squares = (points * points).sum(-1, keepdims=True) + self._squares
        likeness: Floats = np.exp(self.sharpness * (2 * (points @ self.points.T) - squares))
        return likeness

    def pull(self, points: Floats) -> Floats:
        return self.likeness(points) @ self.weights

    @functools.cached_property
    def _squares(self) -> Floats:
        squares: Floats = np.einsum("ij,ij->i", self.points, self.points)
        return squares


@functools.cache
def genre_model() -> GenreModel:
    with np.load(GENRE_FILE) as stored:
        return GenreModel(**stored)


def to_points(profiles: Floats, centre: Floats, spread: Floats) -> Floats:
    """Profiles on a scale that all languages share. No one measure may reach far."""
    points: Floats = np.rint(np.clip((profiles - centre) / spread, -0.5, 0.5) / POINT_STEP)
    return points * POINT_STEP


def probabilities(logits: Floats) -> Floats:
    odds = np.exp(logits - logits.max(-1, keepdims=True))
    shares: Floats = odds / odds.sum(-1, keepdims=True)
    return shares


@functools.lru_cache(256)
def mask_of(genres: frozenset[Genre]) -> NDArray[np.bool_]:
    return np.array([genre in genres for genre in GENRES])


def unwantedness(chances: Floats, kept: frozenset[Genre]) -> Floats:
    """The probability of a genre that is not kept, with the kept ones weighted by their loss."""
    wanted = mask_of(kept)
    unwanted = chances @ ~wanted
    return np.asarray(unwanted / (unwanted + chances @ (wanted * _LOSSES)), np.float32)
