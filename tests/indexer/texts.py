"""Made-up texts in which every word is a keyword of its own."""

import functools
import json
import random

from documents.model import Document
from documents.text.tokeniser import split_words
from indexer.submission import prepare


@functools.cache
def word(number):
    return "zq" + "".join("bcdfgjklmn"[int(digit)] for digit in str(number)) + "x"


def words(seed, count=200, vocabulary=50_000):
    rng = random.Random(seed)
    return [word(rng.randrange(vocabulary)) for _ in range(count)]


def prose(some_words):
    sentences = (some_words[at : at + 9] for at in range(0, len(some_words), 9))
    return " ".join(" ".join(sentence) + "." for sentence in sentences)


def text(seed, count=200, vocabulary=50_000):
    return prose(words(seed, count, vocabulary))


def submission(content, name="document", **about):
    return prepare(Document(name, content, **about), split_words(content))


def write_corpus(file, texts):
    """`texts` maps names to texts."""
    lines = (json.dumps({"id": name, "text": content}) + "\n" for name, content in texts.items())
    file.write_text("".join(lines))
    return file
