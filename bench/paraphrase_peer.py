"""What a user would build instead: a sentence encoder over every sentence, with exact search.

A sentence is marked if its best cosine passes a threshold, as does a neighbour's in that source.
The threshold is chosen on the very texts that are scored, which favours the encoder.
"""

import random
import time

import numpy as np
from sklearn.preprocessing import normalize

from bench.detection_measures import marked
from documents.text.tokeniser import split_words
from training.encoder import encode

_THRESHOLDS = np.arange(0.6, 0.95, 0.01)
_MOST_HONEST = 0.02


def _spans(text):
    words = split_words(text)
    return list(zip(words.sentence_starts.tolist(), words.sentence_ends.tolist(), strict=True))


def _sentences(text):
    return [text[start:end] for start, end in _spans(text)]


def _report(spans, cosines, names, threshold):
    """As `gont check --json` would print it."""
    is_close = cosines >= threshold
    has_neighbour = np.zeros_like(is_close)
    together = is_close[1:] & is_close[:-1] & (names[1:] == names[:-1])
    has_neighbour[1:] |= together
    has_neighbour[:-1] |= together
    blocks = [
        {"source": names[at], "start": spans[at][0], "end": spans[at][1] + 1}
        for at in np.flatnonzero(has_neighbour)
    ]
    return {"blocks": blocks, "sources": [{"id": name, "name": name} for name in set(names)]}


def encoder_reports(texts, essays, others):
    """Reports on the essays, against their sources and this many sentences of the other texts.

    Also the CPU seconds that it takes to encode one sentence.
    """
    sources = {sample.source for sample, _ in essays}
    rows = [(name, each) for name in sorted(sources) for each in _sentences(texts[name])]
    rest = [
        (name, each) for name in texts if name not in sources for each in _sentences(texts[name])
    ]
    rows += random.Random(0).sample(rest, min(others, len(rest)))
    encode(["Loads the model."])
    start = time.process_time()
    index = normalize(encode(sentence for _, sentence in rows))
    seconds, names = (time.process_time() - start) / len(rows), np.array([name for name, _ in rows])

    asked = sorted({each for _, record in essays for each in _sentences(record["text"])})
    vectors, found = dict(zip(asked, normalize(encode(asked)), strict=True)), []
    for _, record in essays:
        likeness = np.array([vectors[each] for each in _sentences(record["text"])]) @ index.T
        found.append((_spans(record["text"]), likeness.max(1), names[likeness.argmax(1)]))
    honest = [at for at, (sample, _) in enumerate(essays) if sample.span is None]
    for threshold in _THRESHOLDS:
        reports = [_report(*each, threshold) for each in found]
        if (
            marked([essays[at][1] for at in honest], [reports[at] for at in honest])["recall"]
            <= _MOST_HONEST
        ):
            break
    print(f"The encoder, over {len(rows):,} sentences, at a cosine of {threshold:.2f}:")
    return reports, seconds


def encoder_seconds(texts, essays, seconds_a_sentence):
    """CPU seconds to add all the texts, by the measured rate, and to check one essay among them."""
    count = sum(len(_spans(text)) for text in texts.values())
    index = np.random.default_rng(0).random((count, encode(["Its width."]).shape[1]), np.float32)
    start = time.process_time()
    for essay in essays:
        (encode(_sentences(essay["text"])) @ index.T).argmax(1)
    return count * seconds_a_sentence, (time.process_time() - start) / len(essays)
