"""Is this text made of the words of some language?

A wrong encoding, a font that misnames its letters and base64 all give text that matches no source,
so it would be reported as original. One guard catches them, whatever the cause.
"""

import functools
import json
import re
import unicodedata
from importlib.util import find_spec
from itertools import pairwise
from pathlib import Path

from documents.text import letters

_STRETCH, _PARAGRAPH = 1000, 200
"""Characters that are judged together: about half a page, and a few lines."""
_MUCH, _MOST = 0.4, 0.7
"""The share of each that must be noise for it to be garbled."""
_FEWEST_TRIGRAMS, _KNOWN_TRIGRAMS = 150, 0.3
"""Languages without a profile of their own share more than this with a neighbour that has one."""
_FEWEST_HAN = 150

_FAMILIAR = re.compile(
    " (?:н[ае]|по|что|для|как|the|and|of|to) |о(?:го |ст[ьи])|ени[еияй]|ных |ств[аео]|[的是了在]"
).search
_COMMON_HAN = re.compile("[的一是不了在有人之也中大为為和以年日国國学學\u3041-\u30ff]")
_HAN = re.compile("[\u3400-\u9fff]")
_NOISE = re.compile(
    # Codes that are no letters, and glyph numbers taken for letters: "Ɇɟɯɚɧɢɡɦ".
    "[\0-\x08\x0e-\x1f\x7f-\x9f\ue000-\uf8ff\ufffd]|[\u0180-\u02af]{3}"
    # One-byte Cyrillic or Chinese read as Western letters: "Îãëàâëåíèå".
    "|[À-ÖØ-öø-ÿ][¡-ÿ]{2}[À-ÖØ-öø-ÿ]"
    # UTF-8 read a byte at a time: "Ð¼Ðµ", "РјРµ", "п╪п╣".
    "|[ÐÑ][^ -~][ÐÑ]|[РС][^ -~А-я][РС][^ -~А-я]|(?:[пя][\u2500-\u2593]){2}|[╨╤][А-я][╨╤]"
    # One Cyrillic code page read as another: "лЕУЮМХГЛ".
    "|^[а-я][А-Я]{4}|[а-я][А-Я]{2}[а-я]+[А-Я]|[\xa1-\xbf][а-яЁ-џҐ][\xa1-\xbf]|[а-яЁ-џҐ][¤¦©«¬®][а-яЁ-џҐ]"
    # DOS's code page as any other, or the reverse: "¬¥å¨§¬", "═┼╚┴╬". A frame repeats its lines.
    "|[¡-¿][¡-¿à-ï][¡-¿]|([━-▓])(?!\\1)([━-▓])(?!\\2)(?:[А-Я]|([━-▓])(?!\\3)[━-▓])"
    # Base64 and quoted-printable.
    "|^(?=.*[a-z][A-Z])(?=.*[0-9])[A-Za-z0-9+/=]{60,}$|(?:=[89A-F][0-9A-F]){4}"
).search
_WORDS = re.compile(r"[^\s\u3001-\u9fff]+")
_LETTERS = re.compile(r"[^\W\d_]{3,}")
_PLAIN = re.compile("[a-z]+|[а-џ]+").fullmatch


def garbled_spans(text: str, by_spelling: bool = True) -> list[tuple[int, int]]:
    """The stretches of which much is not words. See `is_garbled` for `by_spelling`.

    Without it the search is also coarser, and keeps pace with adding a corpus.
    """
    found = {at for at in _unfamiliar(text, _STRETCH) if is_garbled(text[slice(*at)], by_spelling)}
    if by_spelling:
        # Garbled paragraphs may alternate with sound ones.
        found |= {
            at for at in _unfamiliar(text, _PARAGRAPH) if noise_share(text[slice(*at)]) > _MOST
        }
    spans: list[tuple[int, int]] = []
    for start, end in sorted(found):
        if spans and spans[-1][1] >= start:
            start, end = spans[-1][0], max(end, spans.pop()[1])
        spans.append((start, end))
    return spans


def _unfamiliar(text: str, size: int) -> list[tuple[int, int]]:
    """The pieces of about this size that have none of the commonest words and endings."""
    count = max(len(text) // size, 1)
    edges = (len(text) * number // count for number in range(count + 1))
    return [(start, end) for start, end in pairwise(edges) if not _FAMILIAR(text, start, end)]


def is_garbled(text: str, by_spelling: bool = True) -> bool:
    """`by_spelling` also looks for ordinary letters in an order that no language has."""
    if noise_share(text) > _MUCH:
        return True
    return by_spelling and (_is_misspelt(text) or _is_rare_han(text))


def noise_share(text: str) -> float:
    """The share of the characters that are in words which no language could have."""
    noise = sum(_noise_in(word) for word in _WORDS.findall(text) if _NOISE(word))
    return noise and noise / len("".join(text.split()))


def _noise_in(word: str) -> int:
    # A lost or private character at a word's edge is a bullet, a symbol or a cut, and no more.
    return len(word) if (len(word) > 2 and _NOISE(word[1:-1])) or word[0].isalpha() else 1


def _is_rare_han(text: str) -> bool:
    count = len(_HAN.findall(text))
    return count >= _FEWEST_HAN and len(_COMMON_HAN.findall(text)) < 0.01 * count


def _is_misspelt(text: str) -> bool:
    """Judges by letter trigrams. Marks inside words are passed over, as the tokeniser does."""
    folded = unicodedata.normalize("NFC", text).translate(_FOLDING)
    # Each word counts once, or a table that repeats one abbreviation would be judged by it.
    words = set(_LETTERS.findall(folded))
    plain = list(filter(_PLAIN, words))
    trigrams = [word[at : at + 3] for word in plain for at in range(len(word) - 2)]
    # Letters of its own show a language that may have no profile, such as Mongolian.
    if len(trigrams) < max(_FEWEST_TRIGRAMS, len(text) // 5) or len(plain) < 0.9 * len(words):
        return False
    enough = _KNOWN_TRIGRAMS * len(trigrams)
    return all(
        sum(map(_trigrams(profile).__contains__, trigrams)) < enough for profile in _profiles()
    )


class _Folding(dict[int, str]):
    def __missing__(self, code: int) -> str:
        kind, folded = letters.classify(chr(code))
        is_inside_a_word = unicodedata.category(chr(code)) in ("Mn", "Cf")
        self[code] = folded if kind == letters.LETTER else "" if is_inside_a_word else " "
        return self[code]


_FOLDING = _Folding()


@functools.cache
def _profiles() -> list[Path]:
    """The files of langdetect's 55 languages, the likeliest first."""
    spec = find_spec("langdetect")
    assert spec and spec.origin
    found = Path(spec.origin).with_name("profiles").iterdir()
    return sorted(found, key=lambda path: path.name not in ("ru", "en"))


@functools.cache
def _trigrams(profile: Path) -> frozenset[str]:
    return frozenset(gram.lower() for gram in json.loads(profile.read_bytes())["freq"])
