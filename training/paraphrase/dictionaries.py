"""Dictionaries and thesauri, each as rows of a headword, an equivalent and its rank."""

import gzip
import pickle
import re

from documents.text.tokeniser import split_words
from training.paraphrase.inputs import locate

_LONGEST_PHRASE = 3
_ASIDES = re.compile(r"\([^()]*\)|\[[^\]]*\]|\{[^}]*\}|_\S+")


def _tsv(path):
    """A headword, then its equivalents, best first, with tabs between."""
    for line in path.read_text(encoding="utf-8-sig").splitlines():
        headword, *others = line.split("\t")
        for rank, other in enumerate(others):
            yield headword, other, rank


def _dictd(path):
    """Senses are numbered and parted by semicolons. Examples repeat the headword's alphabet."""
    with gzip.open(path, "rt", encoding="utf-8") as file:
        entries = re.split(r"\n(?=\S)", file.read())
    for entry in entries:
        headword, _, body = entry.partition("\n")
        body = _ASIDES.sub("", re.sub(r"\s+", " ", body))
        for part in re.split(r"\b\d\. ", body):
            for rank, sense in enumerate(re.split(r"\b\d+\)", part)):
                for group in sense.split(";"):
                    if re.search("[a-z]", group) and headword.isascii():
                        break
                    for other in group.split(","):
                        yield headword, other, max(rank - 1, 0)


def _cedict(path):
    """The package keeps CC-CEDICT's lines as a pickled list."""
    for line in pickle.loads(path.read_bytes()):
        words, *meanings = line.split("/")
        for rank, meaning in enumerate(meanings):
            for other in re.split("[;,]", _ASIDES.sub("", meaning)):
                if other.isascii() and not other.startswith(("surname", "CL:")):
                    yield words.split()[1], other, rank


def _mythes(path):
    headword, rank = "", 0
    for line in path.read_text(encoding="utf-8").splitlines()[1:]:
        first, *others = line.split("|")
        if not first.startswith(("(", "-")):
            headword, rank = first, 0
        elif "антоним" not in first:
            for other in others:
                if "antonym" not in other:
                    is_loose = "term)" in other or "термин" in first
                    yield headword, _ASIDES.sub("", other), rank + 3 * is_loose
            rank += 1


_FORMATS = {"tsv": _tsv, "dictd": _dictd, "cedict": _cedict, "mythes": _mythes}


def read_dictionary(dictionary):
    """The strength of each pair of keywords, and a spelling of each keyword."""
    strengths, spellings, known = {}, {}, {}

    def keywords(phrase):
        if phrase not in known:
            words = split_words(phrase)
            known[phrase] = words.hashes.tolist()
            for term, start, end in zip(known[phrase], words.starts, words.ends, strict=True):
                spellings.setdefault(term, phrase[start:end])
        return known[phrase]

    for headword, other, rank in _FORMATS[dictionary["format"]](locate(dictionary["path"])):
        ours, theirs = keywords(headword), keywords(other.strip())
        if len(ours) == 1 and len(theirs) <= _LONGEST_PHRASE and " " not in headword:
            for term in theirs:
                strength, pair = 1 / len(theirs) / (1 + rank / 2), (ours[0], term)
                strengths[pair] = max(strengths.get(pair, 0), strength)
    return strengths, spellings
