"""The crawler's record in the reader's language.

The record is stored as English sentences. The table `sentence` pairs each with its translation,
and a sentence that it lacks is left out: the reason's code is always shown beside it.
"""

import functools
import re

from gont.web.pages.i18n import Translations, readable_url, translations_for

_BLANKS = {
    "url": r"[^\s“]*[^\s.,:]",
    "number": r"\d+(?:\.\d+)?",
    "time": r"\d{4}-\d\d-\d\d(?:T[\d:.]+Z)?",
    "code": r"[a-z_0-9]+",
    "text": r".+?",
}
BLANK = re.compile(rf"{{({'|'.join(_BLANKS)})}}")
_TABLES = ("site", "ground", "genre", "reason")


def retold(language: str, english: str | None) -> str:
    words, english = translations_for(language), english or ""
    if "sentence" not in words.tables:
        return readable_url(english)
    found = [
        (match, kinds, translation)
        for pattern, kinds, translation in _patterns(language)
        for match in pattern.finditer(english)
    ]
    told, done = [], 0
    for match, kinds, translation in sorted(found, key=lambda f: (f[0].start(), -f[0].end())):
        if match.start() >= done:
            blanks = zip(kinds, match.groups(), strict=True)
            told.append(translation.format(*(_spelt(words, *blank) for blank in blanks)))
            done = match.end()
    return " ".join(told) or words.word(english.partition(":")[0], "reason", "")


@functools.cache
def _patterns(language: str) -> list[tuple[re.Pattern[str], list[str], str]]:
    patterns = []
    for sentence, translation in translations_for(language).tables["sentence"].items():
        pieces = BLANK.split(sentence)
        parts = (f"({_BLANKS[p]})" if at % 2 else re.escape(p) for at, p in enumerate(pieces))
        patterns.append((re.compile(r"(?<![^\s(:])" + "".join(parts)), pieces[1::2], translation))
    return patterns


def _spelt(words: Translations, kind: str, value: str) -> str:
    match kind:
        case "number":
            return value.replace(".", words.tables["format"]["point"])
        case "time":
            return words.date(value)
        case "code":
            return next(filter(None, (words.word(value, table, "") for table in _TABLES)), "–")
    return readable_url(value)
