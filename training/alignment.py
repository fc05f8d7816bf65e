"""Trains the aligner's scorer, counts its two tables, and writes them to `search/model/`.

python -m training.alignment
"""

import argparse
import functools
import json
import random
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.neural_network import MLPClassifier
from sklearn.preprocessing import StandardScaler

from bench import corpus
from bench.corpus import records
from bench.detection_samples import SOURCES, answer, essay_passages, planted, reword, sentences_of
from documents.text.tokeniser import split_words
from documents.text.words import Words
from indexer.fingerprints.hashes import distinct, shingles
from search.alignment.aligner import Aligner
from search.alignment.context import in_context
from search.alignment.runs import find_runs
from search.alignment.scorer import MODEL, RARITY_STEPS, Scorer
from search.alignment.sentences import LONG_RUN, PAIR_FEATURES
from search.alignment.sides import ROOT_SHIFT, ROOTS, side_of
from settings.check import CheckSettings

LANGUAGES = (
    (*SOURCES, "text/ru-news"),
    ("reuse/pan13-train-texts", "text/en-news"),
    ("text/zh-papers",),
)
STOCK_SETS = (SOURCES, ("text/en-papers", "text/en-news"), ("text/zh-papers",))
SENTENCE_KEYWORDS = 11
WEIGHTS = {"paraplag": (2.5, 1.0), "pan": (1.0, 1.0), "planted": (0.5, 1.0), "honest": (1.0, 0.5)}
"""What a borrowed and an honest example of each kind count for."""
OWN_WEIGHT = 5.0
"""What a writer's own sentence among borrowed ones counts for: the costliest mistake."""
_IN_RUNS, _IN_CENTRE = map(PAIR_FEATURES.index, ("share_in_runs", "words_in_centre"))


@dataclass(frozen=True)
class Example:
    kind: str
    name: str
    """Examples of one name stay in one fold."""
    words: Words
    source: Words
    spans: list[tuple[int, int]]
    others: list[tuple[int, int]] = ()
    """What the text takes from any source, if there are several."""


@functools.cache
def words_in(*sets):
    return {record["id"]: split_words(record["text"]) for name in sets for record in records(name)}


def rarity_table():
    """A root that two languages share by chance is as common as it is in either."""
    shares = np.zeros(ROOTS)
    for sets in LANGUAGES:
        hashes = np.concatenate([w.hashes for name in sets for w in words_in(name).values()])
        counts = np.bincount(hashes >> ROOT_SHIFT, minlength=ROOTS)
        shares = np.maximum(shares, counts * SENTENCE_KEYWORDS / len(hashes))
    return np.round(RARITY_STEPS * np.clip(-np.log(shares + 1e-9), 2, 8)).astype(np.uint8)


def stock_table(unseen=()):
    """The low 32 bits, sorted, of the shingles that many texts of one language hold.

    The texts whose words are in `unseen` are left out, to be scored.
    """
    common = []
    for sets in STOCK_SETS:
        # A set may hold one text several times.
        texts = {w.hashes[-20:].tobytes(): w for name in sets for w in words_in(name).values()}
        for words in unseen:
            texts.pop(words.hashes[-20:].tobytes(), None)
        held = np.concatenate([distinct(shingles(words)) for words in texts.values()])
        hashes, counts = np.unique(held, return_counts=True)
        common.append(hashes[counts >= CheckSettings().stock_holders].astype(np.uint32))
    return np.unique(np.concatenate(common))


def closest(texts, sources, count):
    """For each text's name, the names of the other sources with most shingles in common."""
    held = [distinct(shingles(words)) for words in sources.values()]
    hashes, owners = np.concatenate(held), np.repeat(np.arange(len(held)), list(map(len, held)))
    order, names = np.argsort(hashes), list(sources)
    hashes, owners = hashes[order], owners[order]
    for name, words in texts.items():
        own = distinct(shingles(words))
        ranges = zip(hashes.searchsorted(own), hashes.searchsorted(own, "right"), strict=True)
        votes = Counter(n for low, high in ranges if high - low < 10 for n in owners[low:high])
        yield name, [names[n] for n, _ in votes.most_common(count + 1) if names[n] != name][:count]


def examples():
    sources = words_in(SOURCES[0]) | words_in(SOURCES[1])
    yield from _essays(sources)
    texts = words_in("reuse/pan13-train-texts")
    for pair in records("reuse/pan13-train-pairs"):
        spans = [(case["start"], case["end"]) for case in pair["cases"]]
        yield Example("pan", pair["susp"], texts[pair["susp"]], texts[pair["src"]], spans)
    yield from _honest(words_in("text/ru-papers"), sources, 10)
    for name, count in (("ru-papers", 3), ("en-papers", 4), ("zh-papers", 3), ("ru-official", 6)):
        yield from _honest(words_in(f"text/{name}"), words_in(f"text/{name}"), count)
    chance = random.Random(0)
    for name in ("text/ru-papers", "text/en-papers", "text/ru-official"):
        for _ in range(3):
            answers = {
                each["id"]: split_words(answer(each, chance)["text"]) for each in records(name)
            }
            yield from _honest(answers, words_in(name), 2)
    for name in ("text/ru-papers", "text/en-papers", "text/zh-papers"):
        yield from _within_one_topic(name)


def _essays(sources):
    """Each essay whole, as short answers, and a few sentences at a time inside an honest paper."""
    chance = random.Random(0)
    hosts = [sentences_of(paper["text"])[5:25] for paper in records("text/ru-papers")]
    for essay in records("reuse/paraplag-essays"):
        mixed = [
            planted(essay["id"], chance.choice(hosts), essay_passages(essay, chance), chance)
            for _ in range(8)
        ]
        for record in (essay, *mixed, *(answer(essay, chance) for _ in range(15))):
            words, kind = split_words(record["text"]), "paraplag" if record is essay else "planted"
            others = [(c["start"], c["end"]) for c in record["cases"] if "source_start" in c]
            for name in sorted({case["source"] for case in record["cases"]} & sources.keys()):
                spans = [(c["start"], c["end"]) for c in record["cases"] if c["source"] == name]
                yield Example(kind, essay["id"], words, sources[name], spans, others)


def _honest(texts, sources, count):
    """Texts against the sources most like them. With a long run, a pair may be real reuse."""
    for name, others in closest(texts, sources, count):
        text, skipped = side_of(texts[name]), np.zeros(len(texts[name].hashes), np.bool_)
        for other in others:
            if find_runs(text, side_of(sources[other]), skipped).lengths.max() < LONG_RUN:
                yield Example("honest", name, texts[name], sources[other], [])


def _within_one_topic(name):
    """Each paper against its closest, with some of that one's sentences put in."""
    papers, texts = words_in(name), {record["id"]: record["text"] for record in records(name)}
    chance = random.Random(0)
    for paper, others in closest(papers, papers, 1):
        for other in others:
            host, theirs = sentences_of(texts[paper])[:40], sentences_of(texts[other])
            strangers, passages = " ".join(host).split() if "zh" not in name else (), []
            for _ in range(chance.choice((1, 2, 4, 10))):
                first = chance.randrange(len(theirs))
                taken = theirs[first : first + chance.choice((1, 2, 3, 5, 8))]
                if dropped := chance.choice((0, 0, 0.1, 0.2, 0.35)):
                    others = chance.choice(((), strangers))
                    taken = [reword(sentence, chance, dropped, others) for sentence in taken]
                passages.append((other, " ".join(taken)))
            sample = planted(paper, host, passages, chance)
            spans = [(case["start"], case["end"]) for case in sample["cases"]]
            yield Example("planted", paper, split_words(sample["text"]), papers[other], spans)


def _sentences(example, aligner, source, networks=(), everywhere=False):
    hits = None if everywhere or example.kind == "pan" else np.empty(0, np.int32)
    _, pairs = aligner.pair(source, hits)
    odds = aligner.judge(pairs, networks)
    units, features = pairs.judged, in_context(pairs, aligner.text.bounds, odds)
    if everywhere:
        units = (pairs.centres >= 0).nonzero()[0]
        features = pairs.features[units]
    is_copy = (features[:, _IN_RUNS] > 0.6) & (features[:, _IN_CENTRE] > 2.5)
    return features, aligner.text.unit_starts[units], aligner.text.unit_ends[units], is_copy


def _passages(example, aligner, source):
    paired = aligner.pair(source, None if example.kind == "pan" else np.empty(0, np.int32))
    counts, features, _ = aligner.join(source, *paired, np.zeros(len(example.words.hashes), bool))
    return features, counts[:, 0], counts[:, 1], np.zeros(len(counts), bool)


def _lie_in(spans, starts, ends):
    lows, highs = np.array([*{*spans}]).reshape(-1, 2).T
    overlaps = np.minimum(ends[:, None], highs) - np.maximum(starts[:, None], lows)
    return 2 * np.maximum(overlaps, 0).sum(axis=1) > ends - starts


def _table(all_examples, scorer, rows_of):
    """The features, labels and weights of all that this part of the scorer would be asked about."""
    tables = []
    for example in all_examples:
        aligner = Aligner(example.words, np.zeros(len(example.words.hashes), np.bool_), scorer)
        features, starts, ends, is_copy = rows_of(example, aligner, side_of(example.source))
        labels = _lie_in(example.spans, starts, ends)
        # Every set has real copies that nobody labelled. They must not pass for honest.
        keep, weights = labels | ~is_copy, np.where(labels, *WEIGHTS[example.kind])
        if example.others:
            weights[~_lie_in(example.others, starts, ends)] = OWN_WEIGHT
        tables.append((features[keep], labels[keep], weights[keep]))
    return [np.concatenate(column) for column in zip(*tables, strict=True)]


def _network(table, width, **options):
    """As `odds_of` reads it."""
    features, labels, weights = table
    scale = StandardScaler().fit(features)
    network = MLPClassifier((width,), random_state=0, **options)
    network.fit(scale.transform(features), labels, weights)
    hidden = network.coefs_[0] / scale.scale_[:, None]
    biases = network.intercepts_[0] - scale.mean_ @ hidden
    last = np.full(width, network.intercepts_[1] / width)
    return np.vstack((hidden, biases, network.coefs_[1].T, last)).astype(np.float32)


def train(all_examples):
    # With a low intercept and no other weights, no sentence is yet helped by its neighbours.
    scorer = Scorer(np.array([0] * len(PAIR_FEATURES) + [-9], np.float32), None, None, None)
    everywhere = functools.partial(_sentences, everywhere=True)
    features, labels, weights = _table(all_examples[::3], scorer, everywhere)
    linear = LogisticRegression(solver="newton-cholesky").fit(
        features.astype(float), labels, weights
    )
    scorer = scorer._replace(alone=np.append(linear.coef_, linear.intercept_).astype(np.float32))
    pace = {"batch_size": 512, "learning_rate_init": 0.004, "n_iter_no_change": 3, "tol": 2e-4}
    table = _table(all_examples, scorer, _sentences)
    scorer = scorer._replace(in_context=_network(table, 16, alpha=0.02, **pace))
    table = _table(
        all_examples, scorer, functools.partial(_sentences, networks=[scorer.in_context])
    )
    scorer = scorer._replace(again=_network(table, 16, alpha=0.02, **pace))
    table = _table(all_examples, scorer, _passages)
    return scorer._replace(passage=_network(table, 8, alpha=0.1, **pace))


def save(scorer):
    numbers = zip(Scorer._fields, (part.astype(float).round(4) for part in scorer), strict=True)
    lines = ",\n".join(f'"{name}": {json.dumps(part.tolist())}' for name, part in numbers)
    (MODEL / "scorer.json").write_text(f"{{\n{lines}\n}}\n")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=corpus.DATA)
    corpus.DATA = parser.parse_args().data
    np.save(MODEL / "rarity.npy", rarity_table())
    np.save(MODEL / "stock.npy", stock_table())
    save(train(list(examples())))
