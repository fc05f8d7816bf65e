"""What the tokeniser must know of a word form, in one integer. A light import, for workers."""

from xxhash import xxh32_intdigest

from documents.text import stop_words
from documents.text.normal_forms import analyse

WORD, KEYWORD, ABBREVIATION = 1 << 40, 1 << 41, 1 << 42
"""Below these bits is a byte for the spelling, and below that the keyword's hash."""
ROOT_LETTERS = 5
_ABBREVIATIONS = frozenset(stop_words.ABBREVIATIONS.split())


def keyword_hash(normal_form: str) -> int:
    """The value in `Words.hashes` of a word with this normal form."""
    root = xxh32_intdigest(normal_form[:ROOT_LETTERS].encode())
    return root & 0xFFFF0000 | xxh32_intdigest(normal_form.encode(), 1) & 0xFFFF


def define(forms: str) -> list[int]:
    """The code of each folded word or number; each is followed by a space."""
    return [_word_code(form) for form in forms.split(" ")[:-1]]


def _word_code(folded: str) -> int:
    if folded.isdecimal():
        return (xxh32_intdigest(folded.encode()) & 0xFF) << 32
    spelling, normal = analyse(folded)
    code = (xxh32_intdigest(spelling.encode()) & 0xFF) << 32 | WORD
    if normal:
        code |= KEYWORD | keyword_hash(normal)
    if spelling in _ABBREVIATIONS or (len(spelling) == 1 and spelling < "\u3400"):
        code |= ABBREVIATION
    return code
