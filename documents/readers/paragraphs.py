"""Which paragraphs are headings, and which are set off as quotations? One rule for all formats."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from enum import Enum
from typing import NamedTuple

_INDENT = 14
"""Points, half a centimetre: the least step in from the body text that sets a paragraph off."""
_SMALLER, _LARGER = 0.93, 1.12
"""Of the body's type size: 11 points among 12 is smaller, and 16 among 14 is larger."""
_PROSE, _LONGEST_HEADING = 80, 200
"""Characters. A shorter paragraph is a quotation only by its style."""
_BODY_SHARE = 0.25
"""Of the prose. Quotations may outweigh the body, so the commonest look need not be the body's."""


class Role(Enum):
    """What the format says that a paragraph is."""

    TEXT = 1
    HEADING = 2
    QUOTATION = 3
    CENTRED = 4
    OTHER = 5
    """A cell, a list item, a caption, a box or a note: its indent and size say nothing."""


_STYLE_NAMES = {
    Role.HEADING: re.compile(r"(?:heading|заголовок|标题)\W*\d|^(?:title|название)$", re.I).search,
    Role.QUOTATION: re.compile("quot|block ?text|цитат|引用", re.I).search,
    Role.OTHER: re.compile(
        r"caption|^toc|contents|biblio|code|preformat|подпис|листинг", re.I
    ).search,
}


@dataclass(frozen=True, slots=True)
class ParagraphFormat:
    role: Role = Role.TEXT
    indent: float = 0
    """Points from the left margin to the leftmost line."""


class Paragraph(NamedTuple):
    start: int
    end: int
    format: ParagraphFormat
    points: float
    bold: bool


def role_of_style(names: Iterable[str]) -> Role:
    """From the names of a style and of those that it is based on, nearest first."""
    found = (role for name in names for role, says in _STYLE_NAMES.items() if says(name))
    return next(found, Role.TEXT)


def headings_and_quotations(paragraphs: list[Paragraph]) -> tuple[list[Paragraph], list[Paragraph]]:
    prose = [each for each in paragraphs if each.format.role is Role.TEXT and _size(each) >= _PROSE]
    indent = _body_value([(each.format.indent, _size(each)) for each in prose])
    points = -_body_value([(-each.points, _size(each)) for each in prose])
    is_body_plain = any(not each.bold for each in prose)
    headings, quotations = [], []
    for each in paragraphs:
        role = each.format.role
        stands_out = is_body_plain and (each.bold or each.points >= _LARGER * points)
        is_set_off = each.format.indent >= indent + _INDENT or each.points <= _SMALLER * points
        if role is Role.HEADING or (
            role in (Role.TEXT, Role.CENTRED) and stands_out and _size(each) <= _LONGEST_HEADING
        ):
            headings.append(each)
        elif role is Role.QUOTATION or (role is Role.TEXT and is_set_off and _size(each) >= _PROSE):
            quotations.append(each)
    return headings, quotations


def _size(paragraph: Paragraph) -> int:
    return paragraph.end - paragraph.start


def _body_value(weighted: list[tuple[float, int]]) -> float:
    """The least value that, with those under it, holds the body's share of the weight."""
    left = _BODY_SHARE * sum(weight for _, weight in weighted)
    for value, weight in sorted(weighted):
        if (left := left - weight) <= 0:
            return value
    return 0
