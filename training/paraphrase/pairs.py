"""Trains the network that compares one unit with one place in a source.

The examples say only which passage a unit comes from. Its place is taken to be the best one in
that passage, first by a rough rule and then by the network itself.
"""

import numpy as np

from bench.paraphrase_samples import hosted, library, samples
from bench.paraphrase_split import essays
from documents.text.tokeniser import split_words
from search.alignment.scorer import odds_of
from search.alignment.sides import side_of
from search.paraphrase.expansion import expand
from search.paraphrase.lexicon import shipped_lexicon
from search.paraphrase.pairs import PAIR_FEATURES, SPAN_UNITS, describe_pairs, find_hits
from search.paraphrase.passages import tiles_of
from training.paraphrase.networks import fit

_WRONG_PLACES = 40


def _cases(chance):
    """A weight, a text, a source, and spans of the two that correspond."""
    texts = library(held_out=False)
    for sample in samples(held_out=False):
        if sample.span:
            record, is_close = (
                hosted(sample, False, chance),
                sample.kind.startswith("translated by"),
            )
            [case] = record["cases"]
            weight = (0.4 if sample.language == "en" else 1) if is_close else 4
            weight *= 3 if not is_close and sample.origin == "public" else 1
            yield (
                weight,
                record["text"],
                texts[sample.source],
                [(case["start"], case["end"], *sample.span)],
            )
    for essay in essays(held_out=False):
        for name in sorted({case["source"] for case in essay["cases"]} & texts.keys()):
            own = [
                case for case in essay["cases"] if case["source"] == name and "HPR" in case["edit"]
            ]
            keys = "start", "end", "source_start", "source_end"
            yield 0.7, essay["text"], texts[name], [[case[key] for key in keys] for case in own]


def _units(chance):
    """For each borrowed unit: a weight, its pairs inside the true passage, and some outside."""
    lexicon, lots = shipped_lexicon(), np.random.default_rng(0)
    for weight, ours, theirs, spans in _cases(chance):
        text, source = side_of(split_words(ours)), side_of(split_words(theirs))
        expansion = expand(ours, text, lexicon)
        for span in spans:
            ranges = *text.starts.searchsorted(span[:2]), *source.starts.searchsorted(span[2:])
            if ranges[0] == ranges[1] or ranges[2] == ranges[3]:
                continue
            wider = np.array([ranges], np.int32) + np.array([-8, 8, -8, 8], np.int32)
            [tile] = tiles_of(text, source, wider)
            hits = find_hits(text, expansion, source, lexicon, tile)
            pairs = describe_pairs(text, expansion, source, lexicon, tile, hits)
            low, high = source.unit_of[[ranges[2], ranges[3] - 1]] - tile[2]
            firsts = np.arange(pairs.shape[1])[:, None]
            lasts = firsts + np.arange(SPAN_UNITS)
            is_inside = (low <= firsts) & (lasts <= high)
            is_outside = ((lasts < low) | (high < firsts)) & (lasts < pairs.shape[1])
            for unit in range(text.unit_of[ranges[0]], text.unit_of[ranges[1] - 1] + 1):
                own = pairs[unit - tile[0]]
                yield weight, own[is_inside], lots.permutation(own[is_outside])[:_WRONG_PLACES]


def train_pair_network(chance):
    units = [each for each in _units(chance) if len(each[1])]
    rough = np.zeros(PAIR_FEATURES, np.float32)
    rough[[3, 5, 12, 13]] = 2, 0.5, -1, -0.3
    network, wrong = None, np.vstack([outside for _, _, outside in units])
    weights = np.array([weight for weight, _, _ in units])
    wrong_weights = np.repeat(weights, [len(outside) for _, _, outside in units])
    wrong_weights *= weights.sum() / wrong_weights.sum()
    for _ in range(2):
        right = [
            inside[(inside @ rough if network is None else odds_of(network, inside)).argmax()]
            for _, inside, _ in units
        ]
        labels = np.arange(len(right) + len(wrong)) < len(right)
        table = np.vstack((right, wrong)), labels, np.append(weights, wrong_weights)
        network = fit(table, 0, 3e-4, members=1, width=16)
    return network
