"""Real texts that borrow nothing, aligned with whatever a large index nominates for them.

The best of thousands of chance answers can look convincing, so the scorer must see many of them.
"""

import functools

import numpy as np

from bench.corpus import records
from bench.paraphrase_samples import library
from bench.paraphrase_split import is_held_out, translations
from documents.text.tokeniser import split_words
from indexer.fingerprints.hashes import shingles
from indexer.windows.search import search_parts
from indexer.windows.segments import Memtable
from search.alignment.sides import side_of
from search.candidates.stock import stock_anywhere
from search.paraphrase.aligner import ParaphraseAligner, nominated_ranges
from search.paraphrase.finder import is_promising
from search.paraphrase.nomination import windows_of
from training.paraphrase.scorer import Aligned

_TRIED = {
    "text/ru-papers": 120,
    "text/en-papers": 140,
    "text/zh-papers": 60,
    "text/ru-news": 200,
    "text/en-news": 200,
    "text/ru-official": 30,
    "genre/ftd-ru": 50,
    "genre/core-en": 150,
}
_LONGEST = 30_000
_SHARED_SHINGLES = 5


def unrelated(pair_network, chance):
    texts, tried = dict(library(held_out=False)), []
    for name, count in _TRIED.items():
        own = {str(each["id"]): each["text"] for each in records(name)}
        free = [each for each in own if not is_held_out(each)]
        tried += [(name, each, own[each]) for each in chance.sample(free, min(count, len(free)))]
        texts |= own
    for record in translations(held_out=False):
        versions = [lines for name, lines in record["versions"].items() if name.endswith("/human")]
        tried += [("news in translation", record["id"], "\n".join(lines)) for lines in versions]
    numbers, words = (
        {name: at for at, name in enumerate(texts, 1)},
        [None, *map(split_words, texts.values())],
    )
    memtable = Memtable(1)
    for each in words[1:]:
        memtable.append_words(each)

    @functools.cache
    def shingles_of(number):
        return shingles(words[number])

    for group, name, whole in tried:
        ours = split_words(text := whole[:_LONGEST])
        if ours.word_count < 50:
            continue
        aligner, is_open = (
            ParaphraseAligner(text, side_of(ours)),
            np.ones(len(ours.hashes), np.bool_),
        )
        windows, stock = windows_of(is_open), stock_anywhere(ours)
        query, everything = aligner.query(windows), range(1, len(words))
        found = search_parts([memtable], query, [0], everything, [numbers[name]])
        is_kept = is_promising(windows, found)
        ranges, documents = nominated_ranges(windows, found)[is_kept], found.documents[is_kept]
        for number in np.unique(documents).tolist():
            source = side_of(words[number])
            units = aligner.units(
                source, pair_network, ranges[documents == number], stock, [], is_open
            )
            # Texts that share wording, if only in the original, may well share more.
            if units and not _share_wording(shingles_of(numbers[name]), shingles_of(number)):
                nothing = np.zeros(len(units.numbers), np.bool_)
                yield Aligned(f"unrelated {group}", name, units, source.bounds, 0, nothing, 0, 0)


def _share_wording(ours, theirs):
    in_a_row = np.convolve(np.append(np.isin(ours, theirs), False), np.ones(_SHARED_SHINGLES))
    return in_a_row.max() >= _SHARED_SHINGLES
