"""Count which words follow each other, for telling prose from spun text."""

import dataclasses

import numpy as np

from bench.corpus import records
from quality.genre.features import LANGUAGES
from quality.genre.fluency import PAIR_BITS, WORD_BITS, WordPairs, pair_slots, word_slots
from quality.tokens import tokens_of

CORPORA = {
    "ru": ("reuse/paraplag-sources-2", "text/ru-news", "text/ru-papers", "text/ru-official"),
    "en": ("reuse/pan13-train-texts", "text/en-news", "text/en-papers"),
    "zh": ("text/zh-papers",),
}
CHARACTERS = 12_000


class PairCounts:
    """A text that was counted would seem more fluent than a new one, so examples are left out.

    PAN's are not, as they are much of the English corpus. `table_for` takes each out in its turn.
    """

    def __init__(self, examples):
        left_out = {one.group for one in examples if one.source != "pan"}
        words, self._holders, sizes = [], [], []
        for language in LANGUAGES:
            # PAN's suspicious texts are shuffled on purpose.
            texts = [
                tokens_of(record["text"][:CHARACTERS])
                for name in CORPORA[language]
                for record in records(name)
                if record["id"] not in left_out and not record["id"].startswith("susp")
            ]
            counts = np.bincount(np.concatenate([*map(word_slots, texts)]), None, 1 << WORD_BITS)
            slots = np.concatenate([np.unique(pair_slots(tokens)[0]) for tokens in texts])
            words.append(np.rint(np.log2(counts + 1)))
            self._holders.append(np.bincount(slots, minlength=1 << PAIR_BITS))
            sizes.append(np.log2(counts.sum()))
        pairs = np.packbits(np.array(self._holders) > 1, axis=1, bitorder="little")
        self.table = WordPairs(np.array(words, np.uint8), pairs, np.array(sizes, np.float32))

    def table_for(self, example):
        """The table as it would be if this text had not been counted."""
        if example.source != "pan":
            return self.table
        which = LANGUAGES.index(example.language)
        slots = np.unique(pair_slots(tokens_of(example.text[:CHARACTERS]))[0])
        lost = slots[self._holders[which][slots] == 2]
        pairs = self.table.pairs.copy()
        np.bitwise_and.at(pairs[which], lost >> 3, ~(1 << (lost & 7)).astype(np.uint8))
        return dataclasses.replace(self.table, pairs=pairs)
