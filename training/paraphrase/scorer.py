"""Trains the two networks that judge a unit and a passage."""

import json
from typing import NamedTuple

import numpy as np

from documents.model import Document
from documents.text.tokeniser import split_words
from search.alignment.scorer import odds_of
from search.alignment.sides import side_of
from search.paper.subject import prepare
from search.paraphrase import tallies
from search.paraphrase.aligner import ParaphraseAligner, Scorer
from search.paraphrase.lexicon import MODEL
from search.paraphrase.nomination import windows_of
from search.paraphrase.passages import UNIT_FEATURES, Units, join_units
from search.report.model import Options
from settings.check import CheckSettings
from training.paraphrase.networks import fit

_UNIT_LEANING, _PASSAGE_CAUTION = 0.3, 2.25
"""Log odds that are added to each unit, and taken from each passage."""
_NO_UNITS = Units(
    *np.empty((3, 0), np.int32),
    *(np.empty((0, n), np.float32) for n in (tallies.TALLIES, UNIT_FEATURES)),
)


class Aligned(NamedTuple):
    group: str
    subject: str
    units: tuple
    source_bounds: np.ndarray
    traced: int
    is_borrowed: np.ndarray
    """For each of `units`."""
    borrowed: int
    """The keywords that truly come from this source, and how many of them shingles found."""
    found: int


def align(example, pair_network):
    checked = prepare(Document("", example.text), Options(), CheckSettings())
    aligner = ParaphraseAligner(example.text, checked.aligner.text)
    truth = np.zeros(len(checked.skipped), np.bool_)
    for span in example.spans:
        truth[slice(*checked.words.starts.searchsorted(span))] = True
    for text in example.sources:
        words, explained = split_words(text), np.zeros_like(truth)
        known = checked.evidence(words, checked.stock)
        for passage in known:
            explained[passage.first : passage.last] = True
        is_open = ~(explained | checked.skipped)
        windows, source = windows_of(is_open), side_of(words)
        nominated = aligner.nominate_in(words, windows)
        units = aligner.units(source, pair_network, nominated, checked.stock, known, is_open)
        units, bounds = units or _NO_UNITS, aligner.text.bounds
        is_borrowed = (np.add.reduceat(truth, bounds[:-1], dtype=int) > np.diff(bounds) / 2)[
            units.numbers
        ]
        counts = int(explained.sum()), is_borrowed, int(truth.sum()), int((truth & explained).sum())
        yield Aligned(example.group, example.subject, units, source.bounds, *counts)


def _unexplained(units):
    return units.tallies[:, tallies.SIZE] - units.tallies[:, tallies.EXPLAINED]


def _weight_of(each):
    """The scarce and the hard examples count for more."""
    if each.group.startswith(("honest", "independent")):
        return 10
    if each.group.startswith(("rewritten", "retold")):
        # The public rewrites are of real papers, and are harder than the model-written ones.
        return 3 if each.subject.startswith("written-") else 7
    if each.group.startswith("unrelated"):
        # Newspapers of one language do rewrite each other.
        return 0.7 if each.group.endswith("-news") else 2
    if each.group.startswith(("another", "a few", "imitation")):
        return 3
    return 0.5 if each.group.startswith(("PAN", "made")) else 1


def unit_table(aligned):
    rows = [(each, _unexplained(each.units) > 2) for each in aligned if each.borrowed]
    return (
        np.vstack([each.units.features[kept] for each, kept in rows]),
        np.concatenate([each.is_borrowed[kept] for each, kept in rows]),
        np.concatenate([np.full(kept.sum(), _weight_of(each)) for each, kept in rows]),
    )


def passages_of(each, unit_network):
    """Their features, and their new keywords: the borrowed ones, and all."""
    odds = odds_of(unit_network, each.units.features)
    passages, new = (
        join_units(each.units, odds, each.source_bounds, each.traced),
        _unexplained(each.units),
    )
    for (first, last), features in zip(passages.ranges, passages.features, strict=True):
        if size := new[first:last].sum():
            yield features, (new * each.is_borrowed)[first:last].sum(), size


def passage_table(aligned, unit_network):
    rows = [
        (features, borrowed > size / 2, _weight_of(each) * min(size / 30, 1.5) ** 0.5)
        for each in aligned
        for features, borrowed, size in passages_of(each, unit_network)
    ]
    return tuple(map(np.array, zip(*rows, strict=True)))


def train(pair, aligned):
    unit = fit(unit_table(aligned), _UNIT_LEANING, 2e-4)
    return Scorer(pair, unit, fit(passage_table(aligned, unit), -_PASSAGE_CAUTION, 3e-4))


def save(scorer):
    numbers = {
        name: np.round(each.astype(float), 5).tolist() for name, each in scorer._asdict().items()
    }
    (MODEL / "scorer.json").write_text(json.dumps(numbers) + "\n")
