"""How text in a Word 97-2003 file looks and is set, through its styles. Names follow [MS-DOC]."""

import struct
from dataclasses import dataclass

from documents.readers.paragraphs import ParagraphFormat, Role, role_of_style
from documents.readers.visibility import BLACK, WHITE, Colour, Look

Operands = dict[int, bytes]

_DELETED, _BOLD, _VANISH, _HALF_POINTS = 0x0800, 0x0835, 0x083C, 0x4A43
_INDEXED_INK, _INK, _HIGHLIGHT, _RUN_STYLE, _PICTURE = 0x2A42, 0x6870, 0x2A0C, 0x4A30, 0x6A03
_RUN_SHADINGS, _PARAGRAPH_SHADINGS = (0xCA71, 0x4866), (0xC64D, 0x442D)
_LEFT, _FIRST_LINE, _ALIGNMENT = (0x845E, 0x840F), (0x8460, 0x8411), (0x2461, 0x2403)
"""Each has a newer code and an older one."""
_OUTLINE_LEVEL, _LIST, _IN_TABLE, _ROW_END, _DEPTH = 0x2640, 0x460B, 0x2416, 0x2417, 0x6649
_KEPT_APART = (0x6646, 0x646B)
"""The offset in the Data stream of properties that are too long for their page."""
_TABLE_DEFINITION, _CELL_SHADINGS, _OLD_CELL_SHADINGS = 0xD608, 0xD612, 0xD609
_OTHER_TABLE_SHADINGS = (0xD660, 0xD62D, 0xD62E)
_OPERAND_SIZES = (1, 1, 2, 4, 2, 2, None, 3)
_WHITE_INDEX, _HEADING_STYLES, _CHARACTER_STYLE = 8, range(1, 10), 2
_TWIPS_A_POINT = 20


@dataclass(frozen=True, slots=True)
class Format:
    """Of a run, with that of its paragraph."""

    look: Look
    paragraph: ParagraphFormat
    is_shaded: bool = False
    """Whether the run or its paragraph has a colour of its own behind it."""
    deleted: bool = False
    picture: int | None = None
    """Its offset in the Data stream."""
    table_depth: int = 0
    cells: tuple[Colour | None, ...] | None = None
    """At the end of a table's row: the colours of its cells."""


class Formats:
    def __init__(self, style_sheet: bytes, data: bytes) -> None:
        self._data, self._known = data, dict[tuple[bytes, bytes], Format]()
        self._styles: list[tuple[str, int, Operands]] = []
        at = 2 + int.from_bytes(style_sheet[:2], "little")
        count, fixed_size = struct.unpack_from("<HH", style_sheet.ljust(6, b"\0"), 2)
        for _ in range(count):
            size = int.from_bytes(style_sheet[at : at + 2], "little")
            self._styles.append(_style(style_sheet[at + 2 : at + 2 + size], fixed_size))
            at += 2 + size + size % 2

    def of(self, own: bytes, around: bytes) -> Format:
        """From a run's properties and its paragraph's."""
        if (own, around) not in self._known:
            self._known[own, around] = self._format(operands(own), around)
        return self._known[own, around]

    def _format(self, run: Operands, around: bytes) -> Format:
        style, paragraph = int.from_bytes(around[:2], "little"), operands(around[2:])
        for code in _KEPT_APART:
            if code in paragraph:
                at = _number(paragraph, code)
                size = int.from_bytes(self._data[at : at + 2], "little")
                paragraph |= operands(self._data[at + 2 : at + 2 + size])
        lineage = self._lineage(style)
        run_styles = self._lineage(_number(run, _RUN_STYLE)) if _RUN_STYLE in run else []
        its: Operands = {}
        for inherited in (*(each for _, each in reversed(run_styles + lineage)), paragraph, run):
            if _INDEXED_INK in inherited:
                its.pop(_INK, None)
            its |= inherited
        papers = [
            *([None] if _number(its, _HIGHLIGHT) not in (0, _WHITE_INDEX) else []),
            *(
                _shading(its.get(new), its.get(old))
                for new, old in (_RUN_SHADINGS, _PARAGRAPH_SHADINGS)
            ),
        ]
        paper = next((each for each in papers if each != WHITE), WHITE)
        is_white = _number(its, _INDEXED_INK) == _WHITE_INDEX
        look = Look(
            _colour(its.get(_INK, b"")) or (WHITE if is_white else None),
            paper,
            (_number(its, _HALF_POINTS) or 20) / 2,
            removed=bool(_number(its, _VANISH) & 1),
            bold=bool(_number(its, _BOLD) & 1),
        )
        depth = _number(its, _DEPTH) or _number(its, _IN_TABLE)
        role = (
            Role.HEADING if style in _HEADING_STYLES else role_of_style(name for name, _ in lineage)
        )
        return Format(
            look,
            _paragraph_format(its, Role.OTHER if depth else role),
            paper != WHITE,
            bool(_number(its, _DELETED) & 1),
            _number(run, _PICTURE) if _PICTURE in run else None,
            depth,
            _cells(its) if _number(its, _ROW_END) else None,
        )

    def _lineage(self, style: int) -> list[tuple[str, Operands]]:
        """A style and those that it is based on."""
        lineage: dict[int, tuple[str, Operands]] = {}
        while style < len(self._styles) and style not in lineage:
            name, base, properties = self._styles[style]
            lineage[style], style = (name, properties), base
        return list(lineage.values())


def operands(properties: bytes) -> Operands:
    found, at = {}, 0
    while at + 2 < len(properties):
        code = int.from_bytes(properties[at : at + 2], "little")
        size, at = _OPERAND_SIZES[code >> 13], at + 2
        if code == _TABLE_DEFINITION:
            size = int.from_bytes(properties[at : at + 2], "little") + 1
        elif size is None:
            size, at = properties[at], at + 1
        found[code], at = properties[at : at + size], at + size
    return found


def _style(entry: bytes, fixed_size: int) -> tuple[str, int, Operands]:
    """Its name, the number of its base, and its properties."""
    links = int.from_bytes(entry[2:4], "little")
    at = fixed_size + 2 + 2 * int.from_bytes(entry[fixed_size : fixed_size + 2], "little")
    name, at = entry[fixed_size + 2 : at].decode("utf-16-le", "replace"), at + 2
    properties: Operands = {}
    # A paragraph's style has the paragraph's properties, after its own number, and then the run's.
    for skipped in {1: (2, 0), _CHARACTER_STYLE: (0,)}.get(links & 15, ()):
        size = int.from_bytes(entry[at : at + 2], "little")
        properties |= operands(entry[at + 2 + skipped : at + 2 + size])
        at += 2 + size + size % 2
    return name, links >> 4 if entry else 0xFFF, properties


def _number(its: Operands, *codes: int, signed: bool = False) -> int:
    operand = next((its[code] for code in codes if code in its), b"")
    return int.from_bytes(operand, "little", signed=signed)


def _paragraph_format(its: Operands, role: Role) -> ParagraphFormat:
    if role is Role.TEXT:
        if _OUTLINE_LEVEL in its and _number(its, _OUTLINE_LEVEL) < 9:
            role = Role.HEADING
        elif _number(its, *_ALIGNMENT) in (1, 2):
            role = Role.CENTRED
        elif _number(its, _LIST):
            role = Role.OTHER
    twips = _number(its, *_LEFT, signed=True) + min(_number(its, *_FIRST_LINE, signed=True), 0)
    return ParagraphFormat(role, twips / _TWIPS_A_POINT)


def _cells(row: Operands) -> tuple[Colour | None, ...]:
    """For as many cells as a row can have."""
    if any(
        _shading(row[code][-10:], None) != WHITE for code in _OTHER_TABLE_SHADINGS if code in row
    ):
        return ()
    new, old = row.get(_CELL_SHADINGS, b""), row.get(_OLD_CELL_SHADINGS, b"")
    return tuple(_shading(new[10 * at :][:10], old[2 * at :][:2]) for at in range(63))


def _colour(operand: bytes) -> Colour | None:
    return (operand[0], operand[1], operand[2]) if len(operand) == 4 and not operand[3] else None


def _shading(new: bytes | None, old: bytes | None) -> Colour | None:
    """White if there is none, and None for a pattern or a colour of the old palette."""
    if new:
        if new[8:10] == b"\1\0":
            return _colour(new[:4]) or BLACK
        return _colour(new[4:8]) or WHITE if new[8:10] in (b"\0\0", b"\xff\xff") else None
    bits = int.from_bytes(old or b"", "little")
    return WHITE if bits >> 5 & 31 in (0, _WHITE_INDEX, 31) and bits >> 10 in (0, 63) else None
