"""Rewritten, translated and honest passages with known sources, and an index to hide those in."""

import functools
import random
import re
import tomllib
from pathlib import Path
from typing import NamedTuple

from xxhash import xxh32_intdigest

from bench.corpus import records
from bench.detection_samples import SOURCES, sentences_of
from bench.paraphrase_split import is_held_out, reworded, translations

WRITTEN = Path(__file__).parents[1] / "training" / "written" / "paraphrases"
PAPERS = {"ru": "text/ru-papers", "en": "text/en-papers", "zh": "text/zh-papers"}
HONEST, NEWS = "honest", "independent news"
_SHORTEST, _LONGEST = 500, 850
_HOST_SENTENCES = 24
_KINDS = {
    "light": "rewritten",
    "thorough": "rewritten thoroughly",
    "retold": "retold in translation",
}


class Sample(NamedTuple):
    kind: str
    language: str
    text: str
    source: str
    span: tuple[int, int] | None
    """Where in the source it comes from; None if it is honest."""
    origin: str


def language_of(text):
    counts = {"ru": "[а-я]", "en": "[a-z]", "zh": "[\u3400-\u9fff]{1}"}
    weights = {"ru": 1, "en": 1, "zh": 4}
    return max(counts, key=lambda name: weights[name] * len(re.findall(counts[name], text)))


def written(held_out):
    """The model-written subjects. Their files say what each key holds."""
    return [
        {"id": f"written-{name}", "is_news": file.stem == "news", **subject}
        for file in sorted(WRITTEN.glob("*.toml"))
        for name, subject in tomllib.loads(file.read_text(encoding="utf-8")).items()
        if subject.get("held_out", False) == held_out
    ]


@functools.cache
def hosts(held_out):
    """For each language, honest papers that are neither sources nor in the index."""
    sources = {each["source"] for each in records("reuse/reworded")}
    return {
        language: [
            paper
            for paper in records(name)
            if paper["id"] not in sources
            and xxh32_intdigest(paper["id"].encode(), 1) % 3 == 0
            and is_held_out(paper["id"]) == held_out
        ]
        for language, name in PAPERS.items()
    }


@functools.cache
def library(held_out):
    """The texts to index, by name."""
    apart = {each["id"] for part in (True, False) for own in hosts(part).values() for each in own}
    sets = (*SOURCES, PAPERS["ru"], PAPERS["en"], "text/en-news")
    texts = {each["id"]: each["text"] for name in sets for each in records(name)}
    for part in {False, held_out}:
        texts |= {each["id"]: "\n".join(each["lines"]) for each in translations(part)}
        texts |= {each["id"]: each["original"] for each in written(part)}
    return {name: text for name, text in texts.items() if name not in apart}


def samples(held_out):
    for each in reworded(held_out):
        span = (each["source_start"], each["source_end"]) if each["label"] != HONEST else None
        yield Sample(each["label"], each["language"], each["text"], each["source"], span, "public")
    for record in translations(held_out):
        yield from _translated(record)
    for subject in written(held_out):
        for key in (*_KINDS, "honest", "honest_foreign"):
            if text := subject.get(key):
                kind = _KINDS.get(key, NEWS if subject["is_news"] else HONEST)
                span = (0, len(subject["original"])) if key in _KINDS else None
                yield Sample(kind, language_of(text), text, subject["id"], span, "model-written")


def _translated(record):
    """Up to two passages of whole lines, in each of the versions."""
    lines, first, taken = record["lines"], 0, 0
    for last in range(1, len(lines) + 1):
        while len(" ".join(lines[first:last])) > _LONGEST and first < last:
            first += 1
        if len(original := "\n".join(lines[first:last])) >= _SHORTEST and taken < 2:
            start = sum(len(line) + 1 for line in lines[:first])
            for name, version in record["versions"].items():
                language, maker = name.split("/")
                kind = f"translated by {'people' if maker.startswith('human') else 'machine'}"
                text, span = " ".join(version[first:last]), (start, start + len(original))
                yield Sample(kind, language, text, record["id"], span, "public")
            first, taken = last, taken + 1


@functools.cache
def _sentences(text):
    return sentences_of(text)


def hosted(sample, held_out, chance: random.Random, name="text"):
    """A record of an honest paper's sentences, with the sample in a paragraph or as one."""
    papers = [paper["text"] for paper in hosts(held_out)[sample.language]]
    host = chance.choice([own for own in map(_sentences, papers) if len(own) > 3 * _HOST_SENTENCES])
    first = chance.randrange(5, len(host) * 3 // 4 - _HOST_SENTENCES)
    parts = [each + chance.choice("    \n") for each in host[first : first + _HOST_SENTENCES]]
    place, gap = chance.randrange(3, len(parts) - 3), chance.choice([" ", "\n\n"])
    before, after = "".join(parts[:place]).rstrip() + gap, gap + "".join(parts[place:])
    case = {"source": sample.source, "start": len(before), "end": len(before) + len(sample.text)}
    return {"id": name, "text": before + sample.text + after, "cases": [case]}
