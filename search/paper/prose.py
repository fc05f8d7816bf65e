"""Tells prose from titles, entries and form fields, however it is broken into lines.

Prose has clauses, and clauses have verbs, pronouns and conjunctions. Titles and entries seldom do.
"""

import re
from collections.abc import Iterable

from documents.text.normal_forms import is_russian_verb

Stretch = tuple[int, int]

_CLAUSE_WORDS = frozenset(
    re.findall(
        r"\w+",
        """
        что чтобы если когда хотя поскольку потому поэтому однако также тоже лишь уже не ни но ли бы
        это этот эта эти этом этого этой этих тот то том того он она оно они мы я нас них нем ней
        который которая которое которые которого которой которых котором которым которую
        можно нужно надо нельзя необходимо должен должна должно должны здесь тогда всегда очень

        is are was were be been has have had does did that which who this these those it they we he
        she his her them not but can could may might will would should must because when while if
        so than there also however said whenever although though until then sometimes often
        usually never always made took gave came went ran rang brought became began wrote knew saw
        got held kept told found thought
        """,
    )
)
_WORDS = re.compile(r"[a-zа-яё]+|[了是被把也就这那。，]").finditer
_VERB_ENDINGS = ("т", "ся", "сь", "л", "ла", "ло", "ли", "ем", "им", "но", "ны")
_ENGLISH_VERBS = re.compile(
    r"[a-z](?<!bas)(?:ed|ly)\s(?=(?:the|an?|his|its|their|to|by|with|without|into|that)\s)"
).finditer
_FULL_STOPS = re.compile(r"[a-zа-я]{3}[.!?](?= [A-ZА-Я])").finditer
_FEWEST_SIGNS, _WIDEST_GAP, _WIDEST_CHINESE_GAP = 4, 200, 14
_SENTENCE_END = re.compile(r"[\w»”)\]]{2}[.!?](?=\s)|[。！？]|\n\s*\n").finditer


def prose_in(text: str, start: int, end: int, has_entries: bool) -> list[Stretch]:
    """The runs of sentences in this span. Between entries, a full stop is no sign of them."""
    signs = clause_signs(text, start, end) + [m.start() for m in _ENGLISH_VERBS(text, start, end)]
    signs += () if has_entries else (m.start() for m in _FULL_STOPS(text, start, end))
    signs.sort()
    chinese = [at for at in signs if text[at] >= "\u3000"]
    others = [at for at in signs if text[at] < "\u3000"]
    found = chains(others, _WIDEST_GAP) + [
        # Entries have commas and full stops too, but no particles between them.
        chain
        for chain in chains(chinese, 2 * _WIDEST_CHINESE_GAP)
        if any(text[at].isalpha() for at in chain)
    ]
    spans = [(chain[0], chain[-1]) for chain in found if len(chain) >= _FEWEST_SIGNS]
    # Scientific prose has long sentences, so its signs are sparse, but they keep coming.
    spans += [
        (chain[0], chain[-1])
        for chain in chains([at for at in signs if text[at].isalpha()], 3 * _WIDEST_GAP)
        if len(chain) >= max(2 * _FEWEST_SIGNS, (chain[-1] - chain[0]) / _WIDEST_GAP)
    ]
    return sorted(whole_sentences(text, *span, start, end) for span in spans)


def clause_signs(text: str, start: int, end: int) -> list[int]:
    """Where words stand that only a clause needs."""
    # Lower case must not move offsets, and this letter alone would become two.
    lowered = text[start:end].replace("İ", "I").lower()
    return [
        start + match.start()
        for match in _WORDS(lowered)
        if (word := match[0]) in _CLAUSE_WORDS
        or word >= "\u3000"
        or (len(word) > 2 and word.endswith(_VERB_ENDINGS) and is_russian_verb(word))
        if lowered[match.start() : match.end() + 1] != "я."
    ]


def chains(places: Iterable[int], widest_gap: int) -> list[list[int]]:
    """Places in order, in groups that have no wider gap inside."""
    found: list[list[int]] = []
    for at in places:
        if not found or at - found[-1][-1] > widest_gap:
            found.append([])
        found[-1].append(at)
    return found


def whole_sentences(text: str, start: int, end: int, low: int, high: int) -> Stretch:
    """The span widened to its sentences' edges, or else to its lines', within `low` and `high`."""
    low, high = max(low, start - _WIDEST_GAP), min(high, end + _WIDEST_GAP)
    before = [match.end() for match in _SENTENCE_END(text, low, start)]
    after = next(_SENTENCE_END(text, end, min(high + 1, len(text))), None)
    line_end = text.find("\n", end, high)
    return (
        before[-1] if before else max(text.rfind("\n", low, start) + 1, low),
        min(after.end(), high) if after else high if line_end < 0 else line_end,
    )
