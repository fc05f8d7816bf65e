"""What the scorer learns from: texts and sources, with what truly came from each source."""

import random
import re
from collections.abc import Iterator
from typing import NamedTuple

from bench.corpus import records
from bench.detection_samples import essay_passages, planted, sentences_of
from bench.paraphrase_samples import hosted, hosts, language_of, library, samples
from bench.paraphrase_split import essays, is_held_out

_WORD = re.compile(r"[a-zа-яё]{4,}|[\u3400-\u9fff]{2}", re.IGNORECASE)


class Example(NamedTuple):
    group: str
    subject: str
    """Examples of one subject stay together when the scorer is cross-validated."""
    text: str
    spans: list[tuple[int, int]]
    sources: list[str]


def examples(chance: random.Random) -> Iterator[Example]:
    yield from _passages(chance)
    yield from _by_people(chance)


def _passages(chance):
    """Each rewrite in several hosts: as it is, made harder, and against its source without it."""
    texts = library(held_out=False)
    for sample in samples(held_out=False):
        source, group = texts[sample.source], f"{sample.kind}, {sample.language}"
        is_plentiful = sample.kind.startswith("translated by")
        if is_plentiful and sample.language == "en" and chance.random() < 0.5:
            continue
        for turn in range(1 if is_plentiful else 3):
            yield _in_host(group, sample, _padded(source, chance) if turn else source, chance)
        if not sample.span:
            continue
        for _ in range(1 if is_plentiful else 2):
            rate = chance.uniform(0.15, 0.45) if "thorough" not in group else 0.1
            harder = sample._replace(text=_degraded(sample.text, source, rate, chance))
            yield _in_host("made harder", harder, source, chance)
        if len(rest := source[: sample.span[0]] + source[sample.span[1] :]) > 500:
            yield _in_host("another passage", sample._replace(span=None), rest, chance)
        if sample.kind == "translated by people" and chance.random() < 0.5:
            original = source[slice(*sample.span)]
            back = sample._replace(text=original, language=language_of(original))
            yield _in_host("translated back", back, _padded(sample.text, chance), chance)


def _in_host(group, sample, source, chance):
    record = hosted(sample, False, chance)
    spans = [(case["start"], case["end"]) for case in record["cases"] if sample.span]
    return Example(group, sample.source, record["text"], spans, [source])


def _padded(text, chance):
    """So that the length of a source says nothing of the answer."""
    if len(text) > 3000:
        return text
    other = chance.choice(hosts(held_out=False)[language_of(text)])["text"]
    return f"{other[: chance.randrange(3000)]}.\n\n{text}\n\n{other[-chance.randrange(1, 3000) :]}"


def _degraded(text, source, rate, chance):
    """As a freer writer would leave it: words that the lexicon cannot trace, and another order."""
    strangers = _WORD.findall(chance.choice(hosts(held_out=False)[language_of(text)])["text"])
    sentences = sentences_of(text)
    if len(sentences) > 3 and chance.random() < 0.3:
        del sentences[chance.randrange(len(sentences))]
    if chance.random() < 0.4:
        sentences.insert(0, sentences.pop(chance.randrange(len(sentences))))
    for at, sentence in enumerate(sentences):
        clauses = sentence.rstrip(".。").split(", ")
        cut = chance.randrange(len(clauses))
        sentences[at] = ", ".join(clauses[cut:] + clauses[:cut]) + "."
    return _WORD.sub(
        lambda word: chance.choice(strangers) if chance.random() < rate else word[0],
        " ".join(sentences),
    )


def _by_people(chance):
    texts = library(held_out=False)
    papers = [sentences_of(paper["text"]) for paper in hosts(held_out=False)["ru"]]
    for essay in essays(held_out=False):
        few = (
            planted("", chance.choice(papers)[:40], essay_passages(essay, chance), chance)
            for _ in range(12)
        )
        for group, record in (("essays", essay), *(("a few sentences", each) for each in few)):
            for name in sorted({case["source"] for case in record["cases"]} & texts.keys()):
                own = [(c["start"], c["end"]) for c in record["cases"] if c["source"] == name]
                # What it took from other sources may be in this one too, so it proves nothing.
                yield Example(group, essay["id"], record["text"], own, [texts[name]])
    pan = {text["id"]: text["text"] for text in records("reuse/pan13-train-texts")}
    for pair in records("reuse/pan13-train-pairs"):
        share = 1 if pair["cases"] and "summary" in pair["class"] else 0.25
        if not is_held_out(pair["src"]) and chance.random() < share:
            spans = [(case["start"], case["end"]) for case in pair["cases"]]
            yield Example(
                f"PAN {pair['class']}", pair["src"], pan[pair["susp"]], spans, [pan[pair["src"]]]
            )
