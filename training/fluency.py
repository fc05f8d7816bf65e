"""Count which words follow each other, in texts that the genre model is not trained on."""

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


def count_pairs(left_out):
    """`left_out` holds ids. A text that was counted would seem more fluent than a new one."""
    words, pairs, sizes = [], [], []
    for language in LANGUAGES:
        # PAN's suspicious texts are shuffled on purpose.
        texts = [
            tokens_of(record["text"][:CHARACTERS])
            for name in CORPORA[language]
            for record in records(name)
            if record["id"] not in left_out and not record["id"].startswith("susp")
        ]
        counts = np.bincount(np.concatenate([*map(word_slots, texts)]), minlength=1 << WORD_BITS)
        slots = np.concatenate([np.unique(pair_slots(tokens)[0]) for tokens in texts])
        words.append(np.rint(np.log2(counts + 1)))
        pairs.append(
            np.packbits(np.bincount(slots, minlength=1 << PAIR_BITS) > 1, bitorder="little")
        )
        sizes.append(np.log2(counts.sum()))
    return WordPairs(np.array(words, np.uint8), np.array(pairs), np.array(sizes, np.float32))
