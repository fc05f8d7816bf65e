"""What each character is to the tokeniser, and which letters look alike across scripts."""

import unicodedata

UNSEEN, LETTER, ACCENT, INVISIBLE, SOFT_HYPHEN, HYPHEN, DIGIT, HAN = range(8)
SPACE, NEWLINE, PERIOD, TERMINATOR, WIDE_TERMINATOR, CLOSER, OTHER = range(8, 15)

# Lower case only, because words are folded first: b, h, m and t stand for their capitals.
LATIN_TWINS = "abcehkmoptxy"
CYRILLIC_TWINS = "авсенкмортху"
_GREEK_TWINS = "αβςεηκμορτχυ"

TO_LATIN = str.maketrans(
    CYRILLIC_TWINS + _GREEK_TWINS + "іјѕԁһԛԝӏүινζϳϲɑɡıᴏᴄօ",
    LATIN_TWINS + LATIN_TWINS + "ijsdhqwlyivzjcagioco",
)
TO_CYRILLIC = str.maketrans(
    LATIN_TWINS + _GREEK_TWINS + "һүɑᴏᴄօĸʙʜᴍᴛ", CYRILLIC_TWINS + CYRILLIC_TWINS + "нуаосоквнмт"
)
FAINTLY_TO_CYRILLIC = str.maketrans("unrγπφλδ", "ипггпфлб")
"""Poorer likenesses, trusted only in a word that is Cyrillic for certain."""

_NAMED = {
    char: kind
    for kind, chars in {
        SOFT_HYPHEN: "\u00ad\u0002\ufffe",
        HYPHEN: "-\u2010\u2011¬",
        # The fillers and the braille blank are not spaces to Unicode, but they print as one.
        SPACE: "\r\u2800\u3164\uffa0\u115f\u1160",
        NEWLINE: "\n\v\f\x85\u2028\u2029",
        PERIOD: ".",
        TERMINATOR: "!?…",
        WIDE_TERMINATOR: "。！？；｡",
        CLOSER: "\"'»”’)]）」』》",
    }.items()
    for char in chars
}


def classify(char: str) -> tuple[int, str]:
    """A character's kind, and the one character that stands for it in a word."""
    if char in _NAMED:
        return _NAMED[char], char
    folded = unicodedata.normalize("NFKC", char).lower().replace("ё", "е").replace("σ", "ς")
    if len(folded) != 1:
        folded = char
    category = unicodedata.category(folded)
    if folded.isspace():
        return SPACE, folded
    if category == "Cf" or _is_decoration(folded):
        return INVISIBLE, folded
    if category[0] == "M":
        return ACCENT, folded
    if category[0] == "L":
        is_han = "\u3400" <= folded <= "\u9fff" or "\U00020000" <= folded <= "\U0003ffff"
        return HAN if is_han else LETTER, folded
    return DIGIT if category == "Nd" else OTHER, folded


def _is_decoration(char: str) -> bool:
    """A combining mark that spells nothing: all but the breve of й and other scripts' own."""
    shared_by_scripts = (
        char < "\u0490" or "\u1ab0" <= char <= "\u20ff" or "\ufe00" <= char <= "\ufe2f"
    )
    is_mark = unicodedata.category(char)[0] == "M"
    return is_mark and char != "\u0306" and (shared_by_scripts or char >= "\U000e0000")
