"""Made-up borrowings with known places, from texts of one topic."""

import random
import re

from documents.text.tokeniser import split_words

SOURCES = ("reuse/paraplag-sources-1", "reuse/paraplag-sources-2")

_CLAUSES = re.compile(r"[^，,；;：:]+[，,；;：:]?").findall
_CHINESE = re.compile("[\u3400-\u9fff]").search


def sentences_of(text):
    words = split_words(text)
    spans = zip(words.sentence_starts.tolist(), words.sentence_ends.tolist(), strict=True)
    blank = "" if _CHINESE(text) else " "
    return [blank.join(text[start:end].split()) for start, end in spans]


def reword(sentence, chance: random.Random, dropped=0.2, strangers=()):
    """Reorder the clauses, and drop some words or put `strangers` in their place."""
    body = sentence.rstrip(".。!?！？")
    clauses = [clause.strip("，,；;：: ") for clause in _CLAUSES(body)]
    chance.shuffle(clauses)
    if _CHINESE(sentence):
        import rjieba

        words, blank, stop = rjieba.cut("，".join(clauses)), "", "。"
    else:
        words, blank, stop = ", ".join(clauses).split(), " ", "."
    kept = [
        word if word == "，" or chance.random() >= dropped else chance.choice(strangers or [""])
        for word in words
    ]
    return blank.join(filter(None, kept)) + stop


def planted(name, host, passages, chance: random.Random):
    """A record of the host's sentences, with each (source, passage) put between two of them."""
    places = sorted(chance.randrange(len(host) + 1) for _ in passages)
    text, cases, done = "", [], 0
    for place, (source, passage) in zip(places, passages, strict=True):
        text += "".join(f"{sentence} " for sentence in host[done:place])
        cases.append({"source": source, "start": len(text), "end": len(text) + len(passage)})
        text, done = f"{text}{passage} ", place
    return {"id": name, "text": text + " ".join(host[done:]), "cases": cases}


def essay_passages(essay, chance: random.Random, count=4):
    """A few stretches of one to five sentences that a ParaPlag writer took from one source."""
    cases = sorted({(case["start"], case["end"], case["source"]) for case in essay["cases"]})
    passages = []
    for first in chance.sample(range(len(cases)), count):
        start, end, source = cases[first]
        for later_start, later_end, later_source in cases[first : first + chance.randint(1, 5)]:
            if later_source != source or later_start > end + 5:
                break
            end = max(end, later_end)
        passages.append((source, essay["text"][start:end]))
    return passages


def answer(record, chance: random.Random, size=100):
    """A record of this many words in a row, with the parts of its cases that lie among them."""
    words = [match.span() for match in re.finditer(r"\S+", record["text"])] or [(0, 0)]
    first = chance.randrange(max(len(words) - size, 1))
    start, end = words[first][0], words[first : first + size][-1][1]
    cases = [
        case | {"start": max(case["start"], start) - start, "end": min(case["end"], end) - start}
        for case in record.get("cases", ())
        if case["start"] < end and start < case["end"]
    ]
    return {"id": record["id"], "text": record["text"][start:end], "cases": cases}
