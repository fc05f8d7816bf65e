"""How well a topic learnt from five examples ranks other texts: `python -m bench.topic`."""

import argparse
import random
from pathlib import Path

import numpy as np

from bench import corpus
from bench.corpus import records
from documents.text.tokeniser import split_words
from quality.topic.model import CLEAR, DOUBTFUL, learn_topic
from training.topic import Refitting, texts_by_topic

EXAMPLES = 5


def trials(topics, rounds):
    """For each made-up topic: the other texts' scores, and which of them are on it."""
    chance = random.Random(0)
    texts = [(label, text, split_words(text)) for label, some in topics.items() for text in some]
    for label in sorted(topics) * rounds:
        taught = chance.sample(topics[label], EXAMPLES)
        model = learn_topic(taught)
        rest = [(other == label, words) for other, text, words in texts if text not in taught]
        yield np.array([model.score(words) for _, words in rest]), np.array([on for on, _ in rest])


def report(name, results):
    precision = np.mean([on[np.argsort(-scores)[: on.sum()]].mean() for scores, on in results])
    scores, on = map(np.concatenate, zip(*results, strict=True))
    shares = (
        f"at {least}: {np.mean(scores[on] >= least):.0%} of the topic's texts, "
        f"{np.mean(scores[~on] >= least):.0%} of the others"
        for least in (CLEAR, DOUBTFUL)
    )
    print(f"{name}: R-precision {precision:.3f} over {len(results)} topics; {'; '.join(shares)}")


def by_discipline(papers):
    topics = {}
    for paper in papers:
        topics.setdefault(paper["label"], []).append(paper["text"])
    return topics


def main():
    papers, refitting = records("text/ru-papers"), Refitting()
    papers.sort(key=lambda paper: (paper["label"], paper["id"]))
    halves, results = (papers[::2], papers[1::2]), []
    for taught, tested in (halves, halves[::-1]):
        with refitting.taught(taught):
            results += trials(by_discipline(tested), 8)
    report("ru-papers, fields fitted to the other half", results)
    with refitting.taught([]):
        report("ru-papers, fields fitted to no paper", list(trials(by_discipline(papers), 8)))
    for name in ("text/en-news", "text/zh-papers"):
        report(name, list(trials(texts_by_topic(name), 2)))


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("--data", type=Path, default=corpus.DATA)
    corpus.DATA = parser.parse_args().data
    main()
