"""The judge's figures: `python -m bench.genre`. It trains the genre model again, and saves nothing.

A text that the model is trained on is judged by a model that was not fitted to its fold.
"""

import argparse
import dataclasses
import random
import time
from pathlib import Path

import numpy as np
from sklearn.metrics import f1_score
from threadpoolctl import threadpool_limits

from bench import corpus
from bench.corpus import records
from bench.genre_pages import MADE_FROM_THESE_SETS, read_pages, report_pages
from documents.model import Document
from documents.text.tokeniser import split_words
from quality.genre.features import LANGUAGES
from quality.genre.model import GENRES, probabilities, unwantedness
from quality.judge import Policy, judge
from settings.quality import Genre, QualitySettings
from training.fluency import PairCounts
from training.genre import FOLDS, Training, features_of_all
from training.sets import HANDBOOK, PAGE_TYPES, examples, main_text

LIMITS = QualitySettings()
POLICY = Policy(LIMITS, LIMITS.genres, LIMITS.languages)
RULES_ONLY = dataclasses.replace(POLICY, genres=frozenset(Genre))
GOOD = (Genre.SCHOLARLY, Genre.REFERENCE, Genre.LEGAL)
JUNK = (Genre.PROMOTION, Genre.NON_TEXT)
LONG_ENOUGH, LEAST_KEPT = 1000, 0.96
UNSEEN_SETS = ("handbook", "ru-papers", "en-papers", "zh-papers", "ru-official", "essays")
MANUALS = ("/usr/share/doc/postgresql-doc-15/html", "/usr/share/doc/python3.11/html/library")
SAMPLED = 150


def verdict(text, policy=POLICY):
    return judge(Document("", text), split_words(text), policy)


class Verdicts:
    """What `judge` would say of the training texts, given logits for them."""

    def __init__(self, texts):
        self.sources = np.array([one.source for one in texts])
        self.languages = np.array([one.language for one in texts])
        self.genres = np.array([one.genres[0] if len(one.genres) == 1 else "" for one in texts])
        self.lengths = np.array([len(one.text) for one in texts])
        self.limits = np.array([POLICY.most_unwanted(x.language, len(x.text)) for x in texts])
        by_rules = [verdict(one.text, RULES_ONLY) for one in texts]
        self.pass_rules = np.array([one.keep for one in by_rules])
        self.have_model = np.array([one.language in LANGUAGES for one in by_rules])

    def unwanted(self, logits, rows):
        unwanted = unwantedness(probabilities(logits), POLICY.genres) * self.have_model[rows]
        return np.where(self.pass_rules[rows], unwanted, 1)

    def kept(self, logits, rows):
        return np.mean(self.unwanted(logits, rows) <= self.limits[rows])


def report_ftd(verdicts, logits, folds):
    print("FTD, cross-validated")
    sets = {name: verdicts.sources == name for name in ("ftd-ru", "ftd-ru-hard", "ftd-en")}
    # Choose weights and data on the first half only.
    sets["ftd-en, the half for tuning"] = sets["ftd-en"] & (folds < FOLDS // 2)
    sets["ftd-en, the other half"] = sets["ftd-en"] & (folds >= FOLDS // 2)
    for name, members in sets.items():
        rows = members & (verdicts.genres != "")
        true = verdicts.genres[rows]
        # FTD has no label for chatter, and calls a listing non-text.
        named = np.array(GENRES)[logits[rows].argmax(1)]
        named[named == Genre.LISTING] = Genre.NON_TEXT
        f1 = f1_score(true, named, labels=np.unique(true), average="macro")
        rows &= verdicts.lengths >= LONG_ENOUGH
        good, junk = (rows & np.isin(verdicts.genres, side) for side in (GOOD, JUNK))
        limit = np.quantile(verdicts.unwanted(logits[good], good), LEAST_KEPT, method="higher")
        print(
            f"  {name}: macro-F1 {f1:.3f}; of {junk.sum()} junk and {good.sum()} good texts, "
            f"{np.mean(verdicts.unwanted(logits[junk], junk) > limit):.1%} dropped at the limit "
            f"that keeps {LEAST_KEPT:.0%} ({limit:.2f}); by default "
            f"{1 - verdicts.kept(logits[junk], junk):.1%} dropped, "
            f"{verdicts.kept(logits[good], good):.1%} kept"
        )


def report_sets(verdicts, logits, logits_without):
    print("Kept by default, cross-validated")
    for name in UNSEEN_SETS:
        whole = verdicts.sources == name
        unseen = logits_without(whole)
        for language in np.unique(verdicts.languages[whole]):
            rows = whole & (verdicts.languages == language)
            print(
                f"  {name}, {language}: {verdicts.kept(logits[rows], rows):.1%} of {rows.sum()}; "
                f"{verdicts.kept(unseen[rows[whole]], rows):.1%} with the whole set left out"
            )
    for kind in PAGE_TYPES:
        rows = verdicts.sources == f"pages-{kind}"
        print(f"  page-types, {kind}: {verdicts.kept(logits[rows], rows):.0%} of {rows.sum()}")
    for name in ("core-zh", "core-en", "ftd-en", "ftd-ru", "pan", "link-lists", "salads"):
        whole = verdicts.sources == name
        shares = [
            f"{genre} {verdicts.kept(logits[rows], rows):.0%} of {rows.sum()}"
            for genre in GENRES
            if (rows := whole & (verdicts.genres == genre)).sum() >= 10
        ]
        print(f"  {name}: {', '.join(shares)}")


def untrained_texts(trained):
    chance = random.Random(0)
    for name in ("ru-papers", "en-papers", "zh-papers", "ru-official", "ru-news", "en-news"):
        rest = [one["text"] for one in records(f"text/{name}") if one["id"] not in trained]
        yield name, chance.sample(rest, SAMPLED)
    yield "paraplag-essays", [one["text"] for one in records("reuse/paraplag-essays")]
    yield "Indonesian", [one["text"] for one in chance.sample(records("genre/core-id"), SAMPLED)]
    folders = {path: sorted(Path(path).glob("*.html")) for path in MANUALS}
    folders["handbook, all languages"] = sorted(HANDBOOK.glob("*/*.html"))
    for name, files in folders.items():
        if files:
            yield name, [main_text(file.read_bytes()) for file in chance.sample(files, SAMPLED)]


def report_untrained(trained):
    print("Kept by default and by the shipped model")
    for name, texts in untrained_texts(trained):
        kept = [verdict(text).keep for text in texts if len(text) >= LONG_ENOUGH]
        print(f"  {name}: {np.mean(kept):.1%} of {len(kept)}")


def report_speed():
    print("Milliseconds of CPU to judge a text, language included")
    for name in ("pages/news", "text/ru-papers", "text/zh-papers", "genre/core-id"):
        pages = [(Document("", one["text"]), split_words(one["text"])) for one in records(name)]
        judge(*pages[0], POLICY)
        times = []
        for page in pages[:600]:
            start = time.thread_time()
            judge(*page, POLICY)
            times.append(1000 * (time.thread_time() - start))
        print(
            f"  {name}: mean {np.mean(times):.1f}, 99th percentile {np.quantile(times, 0.99):.1f}"
        )


def main():
    with threadpool_limits(1):
        report_speed()
    texts = examples()
    report_untrained({one.group for one in texts})
    features = features_of_all(texts, PairCounts(texts))
    rest = [row for row, one in enumerate(texts) if one.source not in MADE_FROM_THESE_SETS]
    unseen = Training([texts[row] for row in rest], [features[row] for row in rest]).model()
    report_pages(read_pages(), unseen, POLICY)
    training, verdicts = Training(texts, features), Verdicts(texts)
    logits = training.cross_validated_logits()
    report_ftd(verdicts, logits, training.folds)
    report_sets(verdicts, logits, training.logits_without)


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("--data", type=Path, default=corpus.DATA)
    corpus.DATA = parser.parse_args().data
    main()
