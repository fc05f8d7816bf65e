"""Rich Text Format. Libraries for it lose notes and boxes, and keep hidden and deleted text."""

import codecs
import re
from collections import defaultdict
from copy import copy
from dataclasses import dataclass, field, replace

from documents.decoding import encoding_of
from documents.model import Document
from documents.readers import errors
from documents.readers.builder import TextBuilder
from documents.readers.visibility import WHITE, Colour, Look
from settings.reading import ReadingSettings

_TOKEN = re.compile(
    rb"\\([a-zA-Z]{1,32})(-?\d{1,10})? ?|((?:\\'[0-9a-fA-F]{2})++)|([^\\{}\r\n]++)|(\\.|[{}])",
    re.DOTALL,
)
_UNICODE = re.compile(rb"\\u(-?\d{1,5})(?: ?\\'..| ?\?)|([ ,.])")
_UNICODE_RUN = re.compile(b"(?:%s)++" % _UNICODE.pattern).match
_EIGHT_BIT = re.compile(rb"\\u-?\d+ ?\\'..|\\'([89a-fA-F][0-9a-fA-F])|([\x80-\xff ])")
_BODY, _BOXES, _NOTES, _MARGINS, _NOWHERE = "body", "boxes", "notes", "margins", ""
_DESTINATIONS = {
    **dict.fromkeys(("shptxt", "dptxbxtext"), _BOXES),
    "footnote": _NOTES,
    **{part + side: _MARGINS for part in ("header", "footer") for side in ("", "l", "r", "f")},
    **{name: name for name in ("title", "author", "creatim", "fonttbl", "colortbl")},
    **dict.fromkeys(("info", "stylesheet", "pict", "fldinst", "shpinst", "do"), _NOWHERE),
    **dict.fromkeys(("pntext", "listtext", "xe", "tc", "sp", "objdata"), _NOWHERE),
}
_SKIPPED = frozenset({"shprslt", "nonshppict", "nonesttables", "annotation", "listtable"})
_CHARACTERS = {"tab": " ", "emspace": " ", "enspace": " ", "\\~": "\u00a0", "\\_": "-"}
_CHARACTERS |= {"emdash": "—", "endash": "–", "bullet": "•", "zwj": "\u200d", "zwnj": "\u200c"}
_CHARACTERS |= {"lquote": "‘", "rquote": "’", "ldblquote": "“", "rdblquote": "”"}
_PARAGRAPH_ENDS = frozenset({"par", "cell", "nestcell", "row", "sect", "page", "\\\n", "\\\r"})
_CODE_PAGES = {77: 10000, 128: 932, 129: 949, 134: 936, 136: 950, 161: 1253, 162: 1254}
_CODE_PAGES |= {163: 1258, 177: 1255, 178: 1256, 186: 1257, 204: 1251, 222: 874, 238: 1250}
"""By a font's `fcharset`."""
_DEEPEST = 10_000


def read(name: str, data: bytes, settings: ReadingSettings) -> Document:
    parser = _Parser(data)
    parser.parse()
    builder = TextBuilder()
    for destination in (_BODY, _BOXES, _NOTES, _MARGINS):
        for text, look in parser.pieces[destination]:
            if look is not None:
                builder.add(text, look)
            elif text == "line":
                builder.end_line()
            elif text == "footnote":
                builder.mark_note()
            else:
                builder.end_paragraph()
        builder.end_paragraph()
    if not builder.size and b"\\pict" in data:
        raise errors.picture_only()
    title, author = ("".join(text for text, _ in parser.pieces[key]) for key in ("title", "author"))
    date = "-".join(str(parser.numbers.get(part, 0)) for part in ("yr", "mo", "dy"))
    return builder.document(name, title, author, date)


@dataclass(slots=True)
class _Group:
    """What a pair of braces sets, and takes back at its end."""

    destination: str = _BODY
    skipped: bool = False
    deleted: bool = False
    font: int | None = None
    substitutes: int = 1
    """How many characters follow each Unicode one, for old programs."""
    paragraph_paper: Colour | None = WHITE
    look: Look = field(default_factory=Look)


class _Parser:
    def __init__(self, data: bytes) -> None:
        self.pieces: dict[str, list[tuple[str, Look | None]]] = defaultdict(list)
        """By destination: text with its look, or the name of a break or a mark with None."""
        self.numbers: dict[str, int] = {}
        self._data = data
        self._group = _Group()
        self._fonts: dict[int | None, int] = {}
        self._colours: list[Colour | None] = []
        self._bytes = bytearray()
        self._units: list[int] = []
        self._to_skip = 0
        self._guessed = ""

    def parse(self) -> None:
        outer: list[_Group] = []
        at, optional = self._data.index(b"{"), False
        while token := _TOKEN.search(self._data, at):
            at = token.end()
            word, number, escaped, plain, symbol = token.groups()
            if escaped or plain or symbol in (b"\\\\", b"\\{", b"\\}"):
                run = bytes.fromhex(escaped.replace(b"\\'", b"").decode()) if escaped else plain
                self._text(run or symbol[1:])
            elif word == b"u":
                if self._bytes:
                    self._flush()
                at = self._unicode(token)
            elif word == b"bin":
                at += max(int(number or 0), 0)
            else:
                self._flush()
                self._to_skip = 0
                if symbol == b"{":
                    outer.append(self._group)
                    self._group = copy(self._group)
                elif symbol == b"}":
                    self._group = outer.pop()
                elif not self._group.skipped:
                    name = (word or symbol).decode("latin-1")
                    self._command(name, int(number) if number else None, optional)
                if not outer:
                    return
                if len(outer) > _DEEPEST:
                    break
            optional = symbol == b"\\*"
        raise errors.damaged("rtf")

    def _unicode(self, token: re.Match[bytes]) -> int:
        """Take a character given by its number, and return where to go on."""
        # Whole phrases are written so, with one substitute each, and are quicker taken at once.
        if self._group.substitutes == 1 and (run := _UNICODE_RUN(self._data, token.start())):
            found = _UNICODE.findall(run[0])
            self._units += [int(number) & 0xFFFF if number else sign[0] for number, sign in found]
            self._to_skip = 0
            return run.end()
        self._units.append(int(token[2] or 0) & 0xFFFF)
        self._to_skip = self._group.substitutes
        return token.end()

    def _text(self, run: bytes) -> None:
        run, self._to_skip = run[self._to_skip :], max(self._to_skip - len(run), 0)
        group = self._group
        if group.destination == "colortbl" and b";" in run:
            red, green, blue = (self.numbers.pop(part, -1) for part in ("red", "green", "blue"))
            self._colours.append(None if red < 0 else (red, green, blue))
        elif run and group.destination and not group.skipped:
            if self._units and run.isascii() and not self._bytes:
                self._units += run
            else:
                if self._units:
                    self._flush()
                self._bytes += run

    def _flush(self) -> None:
        if self._units:
            text = "".join(map(chr, self._units)).encode("utf-16", "surrogatepass")
            self._emit(text.decode("utf-16", "replace"), self._group.look)
            self._units.clear()
        elif self._bytes:
            encoding = "ascii" if self._bytes.isascii() else self._encoding()
            self._emit(self._bytes.decode(encoding, "replace"), self._group.look)
            self._bytes.clear()

    def _emit(self, text: str, look: Look | None) -> None:
        group = self._group
        if group.destination and not group.skipped and not group.deleted:
            self.pieces[group.destination].append((text, look))

    def _encoding(self) -> str:
        font = self.numbers.get("deff") if self._group.font is None else self._group.font
        page = self._fonts.get(font) or self.numbers.get("ansicpg", 1252)
        # Programs that know no better declare 1252, or nothing, for any text.
        if page != 1252:
            try:
                return codecs.lookup({10000: "mac_roman"}.get(page, f"cp{page}")).name
            except LookupError:
                pass
        if not self._guessed:
            found = _EIGHT_BIT.findall(self._data)
            sample = b"".join(bytes.fromhex(code.decode()) or raw for code, raw in found)
            is_dense = re.search(rb"(?:[\x80-\xff]|\\'[89a-fA-F].){4}", self._data)
            self._guessed = encoding_of(b" ".join(sample.split())) if is_dense else "cp1252"
        return self._guessed

    def _command(self, name: str, number: int | None, optional: bool) -> None:
        group = self._group
        if name in _DESTINATIONS:
            if name == "footnote":
                self._emit(name, None)
            group.destination = _DESTINATIONS[name]
            if group.destination in (_BOXES, _NOTES, _MARGINS):
                self._emit("par", None)
        elif optional or name in _SKIPPED:
            group.skipped = True
        elif name in _PARAGRAPH_ENDS or name == "line":
            self._emit(name, None)
        elif name in _CHARACTERS:
            self._emit(_CHARACTERS[name], group.look)
        elif name == "f":
            group.font = number
        elif name == "fcharset" and number in _CODE_PAGES:
            self._fonts[group.font] = _CODE_PAGES[number]
        elif name == "uc":
            group.substitutes = max(number or 0, 0)
        elif name == "deleted":
            group.deleted = number != 0
        elif name in ("ansicpg", "deff", "red", "green", "blue") or group.destination == "creatim":
            self.numbers[name] = number or 0
        else:
            self._format(name, number)

    def _format(self, name: str, number: int | None) -> None:
        group = self._group
        colour = self._colours[number] if number and 0 < number < len(self._colours) else None
        if name == "plain":
            group.look, group.font, group.deleted = Look(paper=group.paragraph_paper), None, False
        elif name == "cf":
            group.look = replace(group.look, ink=colour)
        elif name == "fs":
            group.look = replace(group.look, points=(number or 24) / 2)
        elif name == "v":
            group.look = replace(group.look, removed=number != 0)
        elif name in ("highlight", "cb", "chcbpat"):
            group.look = replace(group.look, paper=colour or group.paragraph_paper)
        elif name in ("pard", "cbpat", "intbl"):
            # The colours of cells and boxes are not followed, so white text there is believed.
            is_unknown = name == "intbl" or group.destination == _BOXES
            group.paragraph_paper = None if is_unknown else colour or WHITE
            group.look = replace(group.look, paper=group.paragraph_paper)
