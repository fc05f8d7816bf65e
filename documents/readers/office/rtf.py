"""Rich Text Format. Libraries for it lose notes and boxes, and keep hidden and deleted text."""

import binascii
import codecs
import contextlib
import re
from collections import defaultdict
from copy import copy
from dataclasses import dataclass, field

from documents.decoding import encoding_of
from documents.model import Document
from documents.readers import errors
from documents.readers.builder import TextBuilder
from documents.readers.office.rtf_formats import (
    LINE_END,
    Formats,
    Margins,
    Picture,
    Piece,
    Setting,
    Story,
    box_colour,
    write_story,
)
from documents.readers.scans.pictures import Pictures
from settings.reading import ReadingSettings

_TOKEN = re.compile(
    rb"\\([a-zA-Z]{1,32})(-?\d{1,10})? ?|((?:\\'[0-9a-fA-F]{2})++)|([^\\{}\r\n]++)|(\\.|[{}])",
    re.DOTALL,
)
_UNICODE = re.compile(rb"\\u(-?\d{1,5})(?: ?\\'..| ?\?)|([ ,.])")
_UNICODE_RUN = re.compile(b"(?:%s)++" % _UNICODE.pattern).match
_EIGHT_BIT = re.compile(rb"\\u-?\d+ ?\\'..|\\'([89a-fA-F][0-9a-fA-F])|([\x80-\xff ])")
_BODY, _BOX, _NOTE, _MARGIN, _NOWHERE = "body", "box", "note", "margin", ""
_STORIES = {
    **dict.fromkeys(("shptxt", "dptxbxtext"), _BOX),
    "footnote": _NOTE,
    **{part + side: _MARGIN for part in ("header", "footer") for side in ("", "l", "r", "f")},
}
_DESTINATIONS = {
    **{name: name for name in ("title", "author", "creatim", "fonttbl", "colortbl", "stylesheet")},
    **{name: name for name in ("pict", "sn", "sv")},
    **dict.fromkeys(("info", "fldinst", "shpinst", "do", "shppict"), _NOWHERE),
    **dict.fromkeys(("pntext", "listtext", "xe", "tc", "sp", "objdata"), _NOWHERE),
}
_NUMBERS = frozenset(("ansicpg", "deff", "red", "green", "blue", "picwgoal", "picscalex"))
_SKIPPED = frozenset({"shprslt", "nonshppict", "nonesttables", "annotation", "listtable"})
_CHARACTERS = {"tab": " ", "emspace": " ", "enspace": " ", "\\~": "\u00a0", "\\_": "-"}
_CHARACTERS |= {"emdash": "—", "endash": "–", "bullet": "•", "zwj": "\u200d", "zwnj": "\u200c"}
_CHARACTERS |= {"lquote": "‘", "rquote": "’", "ldblquote": "“", "rdblquote": "”"}
_PARAGRAPH_ENDS = frozenset({"par", "cell", "nestcell", "row", "sect", "page", "\\\n", "\\\r"})
_CODE_PAGES = {77: 10000, 128: 932, 129: 949, 134: 936, 136: 950, 161: 1253, 162: 1254}
_CODE_PAGES |= {163: 1258, 177: 1255, 178: 1256, 186: 1257, 204: 1251, 222: 874, 238: 1250}
"""By a font's `fcharset`."""
_NOT_HEX = bytes(set(range(256)) - set(b"0123456789abcdefABCDEF"))
_DEEPEST = 10_000


def read(name: str, data: bytes, settings: ReadingSettings) -> Document:
    parser = _Parser(data)
    parser.parse()
    builder = TextBuilder()
    pictures = Pictures(builder, settings)
    for kind in (_BODY, _BOX, _NOTE, _MARGIN):
        for story in (story for story in parser.stories if story.kind == kind):
            if not story.is_shown:
                builder.leave_out("".join(at[0] for at in story.pieces if isinstance(at, tuple)))
                continue
            around = {_NOTE: builder.note(story), _MARGIN: builder.margin()}
            with around.get(kind, contextlib.nullcontext()):
                write_story(story, builder, pictures, in_body=kind == _BODY)
    if not builder.size and b"\\pict" in data:
        raise errors.picture_only()
    date = "-".join(str(parser.numbers.get(part, 0)) for part in ("yr", "mo", "dy"))
    return builder.document(name, parser.fields["title"], parser.fields["author"], date)


@dataclass(slots=True)
class _Group:
    """What a pair of braces sets, and takes back at its end."""

    story: Story
    destination: str = _BODY
    """`_BODY` for the text of any story."""
    skipped: bool = False
    deleted: bool = False
    font: int | None = None
    substitutes: int = 1
    """How many characters follow each Unicode one, for old programs."""
    setting: Setting = field(default_factory=Setting)


class _Parser:
    def __init__(self, data: bytes) -> None:
        self.stories = [Story(_BODY)]
        self.fields: dict[str, str] = defaultdict(str)
        """The text of destinations such as the title."""
        self.numbers: dict[str, int] = {}
        self._data = data
        self._group = _Group(self.stories[0])
        self._fonts: dict[int | None, int] = {}
        self._formats, self._margins = Formats(), Margins()
        self._shape: dict[str, str] = {}
        self._picture = bytearray()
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
                self._text(binascii.hexlify(self._data[token.end() : at]), is_binary=True)
            else:
                self._flush()
                self._to_skip = 0
                if symbol == b"{":
                    outer.append(self._group)
                    self._group = copy(self._group)
                elif symbol == b"}":
                    self._close(outer.pop())
                elif not self._group.skipped:
                    name = (word or symbol).decode("latin-1")
                    self._command(name, int(number) if number else None, optional)
                if not outer:
                    self._margins.change("sect")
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

    def _text(self, run: bytes, is_binary: bool = False) -> None:
        run, self._to_skip = run[self._to_skip :], max(self._to_skip - len(run), 0)
        group = self._group
        if group.destination == "colortbl" and b";" in run:
            red, green, blue = (self.numbers.pop(part, -1) for part in ("red", "green", "blue"))
            self._formats.colours.append(None if red < 0 else (red, green, blue))
        elif group.destination == "pict":
            self._picture += b"" if group.skipped else run.translate(None, _NOT_HEX)
        elif run and group.destination and not group.skipped and not is_binary:
            if self._units and run.isascii() and not self._bytes:
                self._units += run
            else:
                if self._units:
                    self._flush()
                self._bytes += run

    def _flush(self) -> None:
        if self._units:
            text = "".join(map(chr, self._units)).encode("utf-16", "surrogatepass")
            self._emit(text.decode("utf-16", "replace"))
            self._units.clear()
        elif self._bytes:
            encoding = "ascii" if self._bytes.isascii() else self._encoding()
            self._emit(self._bytes.decode(encoding, "replace"))
            self._bytes.clear()

    def _emit(self, text: str) -> None:
        group = self._group
        if group.skipped or group.deleted:
            return
        if group.destination == _BODY:
            self._formats.add_text(group.story, text, group.setting)
        elif group.destination == "stylesheet":
            self._formats.style_names[group.setting.style] += text.rstrip(";")
        elif group.destination:
            self.fields[group.destination] += text

    def _place(self, piece: Piece) -> None:
        if not self._group.skipped and not self._group.deleted:
            self._group.story.pieces.append(piece)

    def _close(self, outer: _Group) -> None:
        destination = (
            "" if self._group.destination == outer.destination else self._group.destination
        )
        if destination == "sv":
            self._shape[self.fields.pop("sn", "").strip()] = self.fields.pop("sv", "").strip()
        elif destination == "pict":
            twips = self.numbers.pop("picwgoal", 0) * self.numbers.pop("picscalex", 100) / 100
            if not self._group.setting.look.removed:
                digits = self._picture[: len(self._picture) // 2 * 2]
                self._place(Picture(binascii.unhexlify(digits), twips / 20 or None))
            self._picture.clear()
        self._group = outer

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
        if name in _STORIES:
            self._begin_story(name)
        elif name in _DESTINATIONS:
            group.destination = _DESTINATIONS[name]
            if name == "shpinst":
                self._shape.clear()
        elif optional or name in _SKIPPED:
            group.skipped = True
        elif name in _PARAGRAPH_ENDS or name == "line":
            if group.destination == _BODY:
                self._place(LINE_END if name == "line" else self._formats.paragraph(group.setting))
            self._formats.change_table(name, None)
            self._margins.change(name)
        elif name in _CHARACTERS:
            self._emit(_CHARACTERS[name])
        elif name == "f":
            group.font = number
        elif name == "fcharset" and number in _CODE_PAGES:
            self._fonts[group.font] = _CODE_PAGES[number]
        elif name == "uc":
            group.substitutes = max(number or 0, 0)
        elif name == "deleted":
            group.deleted = number != 0
        elif name in _NUMBERS or group.destination == "creatim":
            self.numbers[name] = number or 0
        else:
            if name == "plain":
                group.font, group.deleted = None, False
            group.setting = self._formats.changed(group.setting, name, number)
            self._margins.change(name)

    def _begin_story(self, name: str) -> None:
        group, story = self._group, Story(_STORIES[name])
        look = group.setting.look
        if story.kind == _MARGIN:
            self._margins.add(name, story)
        elif story.kind == _NOTE:
            story.is_shown = not look.removed
            if not look.is_hidden:
                self._place(story)
        else:
            story.paper = box_colour(self._shape) if name == "shptxt" else None
        self.stories.append(story)
        group.story, group.destination = story, _BODY
