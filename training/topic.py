"""Fit `quality.topic.themes.COEFFICIENTS`: `python -m training.topic` prints them."""

import dataclasses
import random
from collections import defaultdict
from unittest.mock import patch

import numpy as np
from sklearn.linear_model import LogisticRegression

from bench.corpus import records
from documents.text.tokeniser import split_words
from quality.lexicon import lexicon
from quality.topic.themes import blend, theme_of
from training.fields import Fields, in_levels
from training.lexicon import common_words

SETS = {"text/ru-papers": 4, "text/en-news": 2, "text/zh-papers": 1}
"""With the number of rounds of made-up topics: Russian comes first."""
HEADER = 60
"""Content words skipped at the start of each text: a set's papers share their form."""


class Refitting:
    """The shipped lexicon was fitted to all the papers, so it cannot be scored on them."""

    def __init__(self):
        terms, _, shares = zip(*common_words("ru"), strict=True)
        self.rows = lexicon().rows(np.array(terms, np.uint32))
        self.fields = Fields(terms, -np.log(shares))

    def taught(self, papers):
        """A context in which the lexicon knows only these papers."""
        fields, scales = lexicon().fields.copy(), lexicon().field_scales.copy()
        fields[self.rows], scales[self.rows] = in_levels(self.fields.fit(papers))
        refitted = dataclasses.replace(lexicon(), fields=fields, field_scales=scales)
        return patch("quality.topic.themes.lexicon", lambda: refitted)


def texts_by_topic(name):
    topics = defaultdict(list)
    for record in records(name):
        if len(record["text"]) > 1000:
            topics[record.get("label") or record["id"].split("/")[1]].append(record["text"])
    return {label: texts[:60] for label, texts in topics.items() if len(texts) > 12}


def trials(name, rounds, chance):
    """Topics of one to six examples, short or whole, each against a text in it and two outside."""
    topics = {
        label: [split_words(text).hashes[HEADER:] for text in texts]
        for label, texts in texts_by_topic(name).items()
    }
    for _ in range(200 * rounds):
        label = chance.choice(list(topics))
        others = [text for other in topics if other != label for text in topics[other]]
        example_size, text_size = chance.choices((70, 200, 700, None, None), k=2)
        drawn = chance.sample(topics[label], 3 + chance.randint(1, 6))
        topic = blend([theme_of(text[:example_size]) for text in drawn[3:]])
        for at, text in enumerate((*drawn[:3], *chance.sample(others, 6))):
            yield topic.evidence(theme_of(text[:text_size])), at < 3


def fit(sets):
    chance = random.Random(0)
    rows = [row for name, rounds in sets.items() for row in trials(name, rounds, chance)]
    evidence, belongs = map(np.array, zip(*rows, strict=True))
    return LogisticRegression(C=100, fit_intercept=False).fit(evidence, belongs).coef_[0]


if __name__ == "__main__":
    # Most topics are not among the papers' eight disciplines.
    with Refitting().taught([]):
        print([round(float(value), 2) for value in fit(SETS)])
