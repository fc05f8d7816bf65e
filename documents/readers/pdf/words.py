"""A page's visible words with their boxes, in lines."""

import ctypes
import re
import unicodedata

import pypdfium2
from pypdfium2 import raw

from documents.layout import Line, Word
from documents.readers.pdf.painting import address

_HIDDEN = "\uffff"
_WORD = re.compile("[^ \t\r\n\uffff\ufffe]+\ufffe?|\uffff+")
_SURROGATE = re.compile("[\ud800-\udfff]").search
_LIGATURE = re.compile("[\ufb00-\ufb06]")
_NOTE_NUMBER = re.compile(r"(?<!\d)\d{1,3}[.,;:]?$").search
_BOLD_FONT = re.compile(rb"(?i:bold|black|heavy)|(?:CM|SF|EC)BX").search
_WESTERN_WORD = re.compile("(?<![A-Za-z])[A-Za-z]*+[À-ÿ][A-Za-zÀ-ÿ]*+")
_ACCENTED_RUN = re.compile("[À-ÖØ-ÿ]{3}").search
_AS_CYRILLIC = {
    code: bytes([code]).decode("cp1251") for code in (0xA8, 0xB8, 0xB9, *range(0xC0, 0x100))
}
# TeX's T2A has its letters where cp1251 has, and these where cp1251 has no Russian ones.
_AS_CYRILLIC |= dict(zip(b"\x9c\xbc\x9d\xbd\xbe\xbf\x10\x11\x15\x16", "Ёё№„«»“”–—", strict=True))
_AS_CYRILLIC |= dict(zip(range(0x1B, 0x20), ("ff", "fi", "fl", "ffi", "ffl"), strict=True))
_SPACE_WIDTH = 0.12
"""Of a line's height: the least gap that parts two words."""


def page_lines(page: pypdfium2.PdfPage, hidden: set[int]) -> list[Line]:
    """`hidden` holds the addresses of the text objects to leave out."""
    text_page = page.get_textpage()
    handle, place = text_page.raw, _Placer(page)
    text = _characters(handle, hidden)
    lines: list[Line] = []
    first, last, get_box = raw.FS_RECTF(), raw.FS_RECTF(), raw.FPDFText_GetLooseCharBox
    before: Word | None = None
    done, after_hidden = 0, False
    for match in _WORD.finditer(text):
        spelt, (start, end) = match[0], match.span()
        if spelt[0] == _HIDDEN:
            after_hidden = True
            continue
        get_box(handle, start, first)
        get_box(handle, end - 1, last)
        word = place.word(spelt.replace("\ufffe", "-"), first, last)
        if number := (spelt[-1].isdigit() or spelt[-2:-1].isdigit()) and _NOTE_NUMBER(spelt):
            word.note = len(number[0]) if _is_raised(handle, start + number.start(), done) else 0
        is_broken = after_hidden or "\n" in text[done:start] or text[done - 1] == "\ufffe"
        if before is None or (is_broken and not _on_one_line(before, word)):
            lines.append([])
        elif after_hidden and " " not in text[done:start]:
            word.glued = (word.left - before.right) * place.aspect < _SPACE_WIDTH * (
                word.bottom - word.top
            )
        if after_hidden:
            lines[-1].append(Word("", word.left, word.top, word.left, word.bottom))
        if not lines[-1]:
            word.bold = _is_bold(handle, start)
        lines[-1].append(word)
        if lines[-1][0].bold:
            word.bold = _is_bold(handle, start)
        before, done, after_hidden = word, end, False
    if after_hidden:
        lines = lines or [[]]
        lines[-1].append(Word("", 0, 0.5, 0, 0.5))
    _respell(lines, text)
    return lines


def _characters(handle: object, hidden: set[int]) -> str:
    """One character for each of PDFium's, so that an index into it finds a box."""
    count = max(raw.FPDFText_CountChars(handle), 0)
    units = (ctypes.c_ushort * (2 * count + 1))()
    size = raw.FPDFText_GetText(handle, 0, count, units) - 1
    text = bytes(units)[: 2 * max(size, 0)].decode("utf-16-le", "surrogatepass")
    if len(text) != count:
        codes = (raw.FPDFText_GetUnicode(handle, at) for at in range(count))
        text = "".join(chr(code) if 0 < code < 0x110000 else "\ufffd" for code in codes)
    text = text.replace("\x02", "\ufffe").replace(_HIDDEN, " ")
    if not hidden:
        return text
    characters = list(text)
    for at, character in enumerate(text):
        if character == " " and raw.FPDFText_IsGenerated(handle, at):
            # PDFium's guess at a gap is made with the hidden text still there.
            characters[at] = "\t"
        elif not character.isspace() and address(raw.FPDFText_GetTextObject(handle, at)) in hidden:
            characters[at] = _HIDDEN
    return "".join(characters)


def _is_raised(handle: object, at: int, last_word_end: int) -> bool:
    """Whether this digit is smaller than the character before it, and above its baseline."""
    follows_space = raw.FPDFText_GetUnicode(handle, at - 1) <= ord(" ")
    box, x, y, heights, baselines = raw.FS_RECTF(), ctypes.c_double(), ctypes.c_double(), [], []
    for index in (at, last_word_end - 1 if follows_space else at - 1):
        raw.FPDFText_GetLooseCharBox(handle, index, box)
        raw.FPDFText_GetCharOrigin(handle, index, x, y)
        heights.append(box.top - box.bottom)
        baselines.append(y.value)
    rise = baselines[0] - baselines[1]
    return bool(heights[0] < 0.9 * heights[1] and 0.15 * heights[1] < rise < heights[1])


def _is_bold(handle: object, at: int) -> bool:
    name = ctypes.create_string_buffer(128)
    raw.FPDFText_GetFontInfo(handle, at, name, len(name), None)
    return bool(_BOLD_FONT(name.value))


def _on_one_line(before: Word, word: Word) -> bool:
    overlap = min(before.bottom, word.bottom) - max(before.top, word.top)
    height = min(before.bottom - before.top, word.bottom - word.top)
    return word.left >= before.left and overlap > 0.4 * height


def _respell(lines: list[Line], text: str) -> None:
    # Old Russian PDFs and TeX's bitmap fonts give cp1251 codes as Western letters: "Ââåäåíèå".
    western = _WESTERN_WORD.findall(text) if _ACCENTED_RUN(text) else []
    is_misread = 2 * sum(min(word) >= "À" for word in western) > len(western)
    if is_misread or _SURROGATE(text) or _LIGATURE.search(text):
        for word in (word for line in lines for word in line):
            spelt = word.text.translate(_AS_CYRILLIC) if is_misread else word.text
            spelt = _LIGATURE.sub(lambda found: unicodedata.normalize("NFKC", found[0]), spelt)
            word.text = spelt.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


class _Placer:
    """From the page's own space to fractions of the page as it is shown."""

    def __init__(self, page: pypdfium2.PdfPage) -> None:
        self._left, bottom, right, self._top = page.get_bbox()
        self._width, self._height = max(right - self._left, 1), max(self._top - bottom, 1)
        self._turns = page.get_rotation() // 90
        self.aspect = (self._width / self._height) ** (-1 if self._turns % 2 else 1)

    def word(self, text: str, first: raw.FS_RECTF, last: raw.FS_RECTF) -> Word:
        left = (min(first.left, last.left) - self._left) / self._width
        right = (max(first.right, last.right) - self._left) / self._width
        top = (self._top - max(first.top, last.top)) / self._height
        bottom = (self._top - min(first.bottom, last.bottom)) / self._height
        for _ in range(self._turns):
            left, top, right, bottom = 1 - bottom, left, 1 - top, right
        return Word(text, left, top, right, bottom)
