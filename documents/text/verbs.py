"""Which Russian words are verbs in a personal form, or short participles."""

import functools

from documents.text.normal_forms import _russian


@functools.lru_cache(1 << 16)
def is_russian_verb(word: str) -> bool:
    """By its likeliest reading. The word is in lower case."""
    reading = _russian()._analyser.parse(word)[0]
    return bool(reading.is_known and reading.tag.POS in ("VERB", "PRTS"))
