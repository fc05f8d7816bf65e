"""Junk that needs no model, in the order in which it is looked for."""

import itertools
import re
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from documents.text import stop_words
from quality.sample import Sample
from quality.tokens import hashes_of, is_among
from quality.verdict import DropReason
from settings.quality import QualitySettings

_NEVER, _SELDOM = "\x00-\x08\x0e-\x1f\x80-\x9f\ufffd", "\xa1-\xff?"
# One of the first kind, or four in a row. A pattern that begins with one set is scanned for fast.
_BROKEN = re.compile(f"[{_NEVER}{_SELDOM}](?:(?<=[{_NEVER}])|[{_SELDOM}]{{3,}})")
_MISREAD_REPLACEMENTS = ("锟斤拷", "пїЅ")
_ADDRESS = re.compile(r"(?:https?://|www\.)[!-~]+")
_RUSSIAN_STOPS = frozenset((*stop_words.RUSSIAN.split(), "и", "в", "с"))
_CYRILLIC_CODES = ("cp1251", "koi8-r", "cp866", "iso8859-5")
_BYTE_CODES = ("cp1252", "mac-roman", *_CYRILLIC_CODES)
_RECODED_CHARACTERS = 600
_PADDING = hashes_of("._-|─│")


@dataclass(frozen=True, slots=True)
class Rule:
    reason: DropReason
    setting: str
    """The limit's name in `[quality]`; it is broken from above by `max_`, from below by `min_`."""
    what: str
    measure: Callable[[Sample, str], float | None]
    """A share, from the sample and its language; None where the sample cannot tell."""

    def broken(self, sample: Sample, language: str, limits: QualitySettings) -> str | None:
        value, limit = self.measure(sample, language), getattr(limits, self.setting)
        if value is None or (value <= limit if self.setting.startswith("max_") else value >= limit):
            return None
        return f"{value:.0%} {self.what}, limit {limit:.0%} (quality.{self.setting})"


def _garbled(sample: Sample, language: str) -> float:
    text = sample.text
    broken = sum(map(len, _BROKEN.findall(text))) + 3 * sum(map(text.count, _MISREAD_REPLACEMENTS))
    share = broken / (len(text) + 1)
    middle = text[max(0, len(text) - _RECODED_CHARACTERS) // 2 :][:_RECODED_CHARACTERS]
    if language == "zh":
        return max(share, _misread_utf8(middle, ("gbk",)))
    if _beyond_ascii(middle) < 0.05 or _russian_stop_words(middle) > 4:
        return share
    return max(share, _misread_utf8(middle, _BYTE_CODES), _misread_cyrillic(middle))


def _beyond_ascii(text: str) -> float:
    return 1 - len(text.encode("ascii", "ignore")) / len(text) if text else 0


def _misread_utf8(text: str, codes: tuple[str, ...]) -> float:
    """The share of the text that is valid UTF-8 once written in one of these encodings."""
    shares = [0.0]
    for code in codes:
        raw = text.encode(code, "ignore")
        plain = len(raw.decode("ascii", "ignore"))
        valid = len(raw.decode("utf-8", "ignore").encode()) - plain
        # By chance, up to a third of real Chinese in GBK is valid too.
        if valid > 0.6 * (len(raw) - plain):
            shares.append(valid / (len(raw) + len(text) - len(raw.decode(code))))
    return max(shares)


def _misread_cyrillic(text: str) -> float:
    """The share of the text that is not ASCII, if another Cyrillic encoding makes Russian of it."""
    as_written = _russian_stop_words(text)
    if as_written < 3:
        for wrong, right in itertools.permutations(_CYRILLIC_CODES, 2):
            if _russian_stop_words(text.encode(wrong, "ignore").decode(right, "ignore")) > 4:
                return _beyond_ascii(text)
    return 0


def _russian_stop_words(text: str) -> int:
    return len(_RUSSIAN_STOPS.intersection(text.lower().split()))


def _letters(sample: Sample, language: str) -> float | None:
    """Marks count little: rules of dashes and rows of dots pad good tables of contents."""
    tokens = sample.tokens
    letters = int(tokens.lengths[tokens.is_word].sum())
    others = int(np.count_nonzero(~is_among(tokens.hashes[~tokens.is_word], _PADDING)))
    return letters / (letters + 3 * others + 1)


def _addresses(sample: Sample, language: str) -> float:
    text = sample.text
    found = _ADDRESS.findall(text) if "://" in text or "www." in text else []
    return sum(map(len, found)) / (len(text) + 1)


def _top_three(sample: Sample, language: str) -> float:
    words = len(sample.content_words) if language == "zh" else int(sample.tokens.is_word.sum())
    return _share_of_commonest(sample, 3, max(words, len(sample.content_words)))


def _top_ten(sample: Sample, language: str) -> float:
    return _share_of_commonest(sample, 10, len(sample.content_words))


def _share_of_commonest(sample: Sample, count: int, among: int) -> float:
    """What is added to `among` keeps a short text from looking stuffed with its own subject."""
    return float(sample.repeats[-count:].sum() / (among + 5 * count))


def _dangling(sample: Sample, language: str) -> float | None:
    can_tell = language in ("ru", "en") and sample.dangling >= 5
    return sample.dangling / sample.leading if can_tell else None


def _repeated_words(sample: Sample, language: str) -> float | None:
    words = np.sort(sample.tokens.hashes[sample.tokens.is_word])
    return (
        float(np.count_nonzero(words[1:] == words[:-1]) / len(words)) if len(words) >= 150 else None
    )


RULES = (
    Rule(DropReason.MOJIBAKE, "max_garbled", "of the text is in a wrong encoding", _garbled),
    Rule(DropReason.LINK_LIST, "max_addresses", "of the text is web addresses", _addresses),
    Rule(DropReason.NOT_TEXT, "min_letters", "of the text is letters", _letters),
    Rule(DropReason.KEYWORD_STUFFING, "max_top_three", "of the words are the same 3", _top_three),
    Rule(
        DropReason.KEYWORD_STUFFING, "max_top_ten", "of the content words are the same 10", _top_ten
    ),
    Rule(
        DropReason.WORD_SALAD,
        "max_dangling",
        "of prepositions and articles lead nowhere",
        _dangling,
    ),
    Rule(DropReason.WORD_SALAD, "min_repeated_words", "of the words occur again", _repeated_words),
)
