"""Train the genre model: `python -m training.genre`.

The fluency table and the points' scales stay as shipped, so that users' retrainings stay in effect.
`--new-space` makes them anew; change `quality.genre.model.POINT_SPACE` with it.
"""

import argparse
import dataclasses
import zlib

import numpy as np
from scipy import linalg
from sklearn.linear_model import LogisticRegression

from documents.text.tokeniser import split_words
from quality.genre.features import BUCKETS, LANGUAGES, features_of
from quality.genre.fluency import FLUENCY_FILE, USUAL
from quality.genre.model import (
    GENRE_FILE,
    GENRES,
    POINT_STEP,
    SHARPNESS,
    GenreModel,
    Neighbours,
    genre_model,
    to_points,
)
from quality.lexicon import lexicon
from quality.sample import take_sample
from training.fluency import PairCounts
from training.sets import PAGE_TYPES, examples

FOLDS = 10
RIDGE = 0.45
FLUENCY_EMPHASIS = 1.6
PROFILE_EMPHASIS, BIAS_EMPHASIS = 0.9, 0.1
# FTD defines the genres; the other sets only approximate them, and some are large.
SOURCE_WEIGHTS = {
    "ftd-en": 2, "ftd-ru": 1, "ftd-ru-hard": 0.5, "core-zh": 0.5, "written": 0.7, "openings": 0.3,
    "core-en": 0.1, "pan": 0.05,
    **{f"pages-{kind}": 0.2 for kind in PAGE_TYPES}, "pages-article": 0.6,
}  # fmt: skip
OTHER_WEIGHT = 0.12
WEIGHT_LEVELS = 40


def features_of_all(texts, counts):
    samples = (take_sample(one.text, split_words(one.text)) for one in texts)
    return [
        features_of(sample, one.language, counts.table_for(one))
        for sample, one in zip(samples, texts, strict=True)
    ]


class Training:
    """One solved regression, which gives the model and its cross-validated answers alike."""

    def __init__(self, texts, features, new_space=False):
        self.texts, self.features = texts, features
        self.folds = np.array([zlib.crc32(one.group.encode()) % FOLDS for one in texts])
        self.targets = np.array(
            [[(genre in one.genres) / len(one.genres) for genre in GENRES] for one in texts], "f4"
        )
        languages = np.array([one.language for one in texts])
        self.rows = [np.flatnonzero(languages == language) for language in LANGUAGES]
        self.importance = self._importance()
        profiles = np.array([one.profile for one in features])
        if new_space:
            self._fit_scales(profiles)
        else:
            self.centres, self.spreads = genre_model().centres, genre_model().spreads
        which = [LANGUAGES.index(language) for language in languages]
        self.points = to_points(profiles, self.centres[which], self.spreads[which])
        self.rarities = np.array([self._rarities(rows) for rows in self.rows])
        self._solve()

    def cross_validated_logits(self):
        """For each text, from a regression and a calibration that were not fitted to its fold."""
        logits = np.empty_like(self.targets)
        for fold in range(FOLDS):
            held = self.folds == fold
            logits[held] = self._calibrate(~held).decision_function(self.held_out_scores[held])
        return logits

    def logits_without(self, held):
        """For these texts, from a model that was fitted to none of them."""
        return self._calibrate(~held).decision_function(self._scores_without(held))

    def model(self):
        weights = np.array(
            [self._lexical(which).T @ self.duals[rows] for which, rows in enumerate(self.rows)]
        )
        step = np.quantile(np.abs(weights), 0.9999) / WEIGHT_LEVELS
        calibration = self._calibrate(self.folds >= 0)
        known = np.flatnonzero([len(one.genres) == 1 for one in self.texts] & self._trusted())
        return GenreModel(
            rarities=self.rarities,
            weights=np.clip(np.rint(weights / step), -127, 127).astype(np.int8),
            weight_step=np.float32(step),
            biases=np.array([BIAS_EMPHASIS * self.duals[rows].sum(0) for rows in self.rows]),
            centres=self.centres,
            spreads=self.spreads,
            points=np.rint(self.points / POINT_STEP).astype(np.int8),
            point_weights=(PROFILE_EMPHASIS * self.duals).astype(np.float16),
            calibration=calibration.coef_.T.astype(np.float32),
            calibration_bias=calibration.intercept_.astype(np.float32),
            known_rows=known.astype(np.int32),
            known_languages=np.array(
                [LANGUAGES.index(self.texts[row].language) for row in known], "i1"
            ),
            known_genres=self.targets[known].argmax(1).astype(np.int8),
            known_logits=self.cross_validated_logits()[known].astype(np.float16),
        )

    def _trusted(self):
        return np.array(
            [one.source.startswith("ftd") or one.source == "core-zh" for one in self.texts]
        )

    def _importance(self):
        """By source, and more for a genre that is rare in its language."""
        importance = np.array([SOURCE_WEIGHTS.get(one.source, OTHER_WEIGHT) for one in self.texts])
        for rows in self.rows:
            rarity = self.targets[rows] @ (self.targets[rows].sum(0) + 15) ** -0.5
            importance[rows] *= rarity / rarity.mean()
        return importance

    def _fit_scales(self, profiles):
        """Each language is centred on an even mix of genres, whatever mix its sets hold."""
        style_size = profiles.shape[1] - lexicon().meanings.shape[1]
        self.centres, self.spreads = np.ones((2, len(LANGUAGES), profiles.shape[1]), np.float32)
        for which, rows in enumerate(self.rows):
            even = self.targets[rows] @ (1 / (self.targets[rows].sum(0) + 15))
            self.centres[which] = centre = np.average(profiles[rows], 0, even)
            deviation = np.sqrt(np.average((profiles[rows] - centre) ** 2, 0, even)) + 1e-3
            self.spreads[which, :style_size] = deviation[:style_size] * style_size**0.5
            self.spreads[which, style_size - len(USUAL) : style_size] /= FLUENCY_EMPHASIS

    def _rarities(self, rows):
        buckets = np.concatenate([self.features[row].buckets for row in rows])
        holders = np.bincount(buckets, minlength=BUCKETS)
        return np.rint(4 * (1 + np.log(len(rows) / (holders + 1))) * (holders > 1)).astype(np.uint8)

    def _lexical(self, which):
        matrix = np.zeros((len(self.rows[which]), BUCKETS), np.float32)
        for line, row in zip(matrix, self.rows[which], strict=True):
            line[self.features[row].buckets] = self.features[row].strengths(self.rarities[which])
        return matrix

    def _solve(self):
        kernel = PROFILE_EMPHASIS * Neighbours(self.points, None, SHARPNESS).likeness(self.points)
        for which, rows in enumerate(self.rows):
            lexical = self._lexical(which)
            kernel[np.ix_(rows, rows)] += lexical @ lexical.T + BIAS_EMPHASIS
        kernel[np.diag_indices_from(kernel)] += RIDGE / self.importance
        self.inverse = linalg.inv(kernel, overwrite_a=True, assume_a="pos")
        self.duals = self.inverse @ self.targets
        self.held_out_scores = np.empty_like(self.targets)
        for held in (self.folds == fold for fold in range(FOLDS)):
            self.held_out_scores[held] = self._scores_without(held)

    def _scores_without(self, held):
        """Exactly what solving again without these texts would answer for them."""
        return self.targets[held] - linalg.solve(self.inverse[np.ix_(held, held)], self.duals[held])

    def _calibrate(self, used):
        rows, genres = np.nonzero(self.targets * used[:, None])
        weights = self.importance[rows] * self.targets[rows, genres]
        return LogisticRegression(C=8, max_iter=300).fit(
            self.held_out_scores[rows], genres, weights
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("--new-space", action="store_true")
    new_space = parser.parse_args().new_space
    texts = examples()
    counts = PairCounts(texts)
    training = Training(texts, features_of_all(texts, counts), new_space)
    if new_space:
        np.savez_compressed(FLUENCY_FILE, **dataclasses.asdict(counts.table))
    np.savez_compressed(GENRE_FILE, **dataclasses.asdict(training.model()))
