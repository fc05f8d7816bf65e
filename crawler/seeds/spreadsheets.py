"""Rows of cells from delimited text and from Excel workbooks."""

import csv
import io
import re
import warnings
import zipfile
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

from base.errors import GontError
from crawler.seeds.addresses import address_in
from documents.readers.errors import as_damage
from settings.section import MIB

_SEPARATORS = "\t;,| "
_MOST_CELLS = 2_000_000
_MOST_UNPACKED_BYTES = 64 * MIB
_LINK_FORMULA = re.compile(r'=\s*HYPERLINK\(\s*"([^"]+)"', re.IGNORECASE).match


def separator_of(lines: Iterable[str]) -> str:
    """The one that bares an address in most lines; of equals, one that divides most of them."""
    filled = (line.strip(" \r\n") for line in lines if line.strip() and not line.startswith("#"))
    sample = list(islice(filled, 100))

    def merit(separator: str) -> tuple[int, bool]:
        rows = [next(delimited_rows([line], separator)) for line in sample]
        bared = [row for row in rows if any(len(c.split()) == 1 and address_in(c) for c in row)]
        telling = bared or rows
        return len(bared), 2 * sum(len(row) > 1 for row in telling) > len(telling)

    return max(_SEPARATORS, key=merit)


def delimited_rows(lines: Iterable[str], separator: str) -> Iterator[list[str]]:
    rows = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    try:
        yield from rows
    except csv.Error as error:
        message = f"Line {rows.line_num} cannot be read ({error}). Look for an unclosed quote."
        raise GontError("bad_table", message) from None


def workbook_rows(data: bytes) -> list[tuple[int, list[str]]]:
    """Every sheet's numbered rows. A cell that is a link gives its target."""
    import openpyxl

    with as_damage("xlsx"), warnings.catch_warnings(action="ignore"):
        members = zipfile.ZipFile(io.BytesIO(data)).infolist()
        if sum(member.file_size for member in members) > _MOST_UNPACKED_BYTES:
            raise _too_large()
        values, formulas = (
            openpyxl.load_workbook(io.BytesIO(data), data_only=computed).worksheets
            for computed in (True, False)
        )
        if sum(sheet.max_row * sheet.max_column for sheet in values) > _MOST_CELLS:
            raise _too_large()
        return [
            (number, list(map(_cell_text, *cells)))
            for sheets in zip(values, formulas, strict=True)
            for number, cells in enumerate(zip(*(each.rows for each in sheets), strict=True), 1)
        ]


def _cell_text(computed: Any, written: Any) -> str:
    if computed.hyperlink and computed.hyperlink.target:
        return str(computed.hyperlink.target)
    if link := _LINK_FORMULA(str(written.value)):
        return link[1]
    return "" if computed.value is None else str(computed.value)


def _too_large() -> GontError:
    return GontError(
        "too_large",
        f"The workbook is over {_MOST_CELLS:,} cells or {_MOST_UNPACKED_BYTES // MIB} MiB "
        "unpacked. Save the column of addresses as CSV.",
    )
