"""The addresses in what curators have: lists, CSV, Excel workbooks and browser bookmarks."""

import io
import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain

from base.errors import GontError
from crawler.seeds import spreadsheets
from crawler.seeds.addresses import address_in, has_scheme, is_mistyped, split_addresses
from documents.decoding import decode_text
from documents.readers import Format, errors, sniff
from documents.readers.html.page import parse_html
from settings.section import MIB

LARGEST_BYTES = 32 * MIB
_BOOKMARKS = re.compile(r"\s*<(!doctype|html|dl|a\s)", re.IGNORECASE).match
_JSON = re.compile(r'\s*[{\[]\s*["{]').match

Row = tuple[int, list[str]]


@dataclass(frozen=True, slots=True)
class Entry:
    row: int
    """The line, the sheet's row or the bookmark's place, from 1."""
    text: str
    url: str | None
    heading: bool = False
    """A comment, or a row above the first address that does not look like one."""


def read_entries(data: bytes) -> list[Entry]:
    """An entry for each row that is not empty, and for each address in a row of addresses."""
    if len(data) > LARGEST_BYTES:
        raise GontError("too_large", f"It is over {LARGEST_BYTES // MIB} MiB. Split it.")
    if data.startswith(b"PK\x03\x04") and b"xl/workbook" in data:
        return _table_entries(spreadsheets.workbook_rows(data))
    kind = sniff(data)
    if kind not in (Format.TXT, Format.HTML, Format.JSONL, Format.MARKUP):
        message = "This kind of file is not read. Save it as a text list, CSV, xlsx or bookmarks."
        raise GontError("unsupported_format", message)
    text = decode_text(data)
    if kind is Format.HTML or _BOOKMARKS(text):
        targets = [link.get("href", "") for link in parse_html(data).iterfind(".//a[@href]")]
    elif _JSON(text):
        with errors.as_damage("JSON"):
            targets = list(_json_targets(json.loads(text)))
    else:
        return _table_entries(_text_rows(text))
    return [
        Entry(place, target, address_in(target) if re.match("(?i)http", target) else None)
        for place, target in enumerate(targets, 1)
    ]


def typed_entries(lines: Iterable[str]) -> list[Entry]:
    """For addresses that are typed or pasted, where only a comment is a heading."""
    entries = []
    for number, line in enumerate(map(str.strip, lines), 1):
        if line.startswith("#"):
            entries.append(Entry(number, line, None, heading=True))
        elif line:
            entries += _entries_in(number, line)
    return entries


def _entries_in(row: int, cell: str) -> list[Entry]:
    return [Entry(row, part.strip(), address_in(part)) for part in split_addresses(cell)]


def _json_targets(node: object) -> Iterator[str]:
    """Chrome calls a bookmark's address `url`, and Firefox `uri`."""
    if isinstance(node, dict):
        node = [
            child
            for key, child in node.items()
            if key in ("url", "uri") or not isinstance(child, str)
        ]
    if isinstance(node, str):
        yield node
    elif isinstance(node, list):
        yield from chain.from_iterable(map(_json_targets, node))


def _text_rows(text: str) -> list[Row]:
    lines = list(io.StringIO(text, newline=None))
    separator = spreadsheets.separator_of(lines)
    rows, start = [], 0
    for cells in spreadsheets.delimited_rows(lines, separator):
        end = start + 1 + sum(cell.count("\n") for cell in cells)
        broken = (cell.split(separator) for cell in cells if "\n" in cell)
        if any(address_in(part) for each in chain(*broken) for part in each.split("\n")):
            # A stray quote has swallowed rows, or one cell holds several addresses.
            unquoted = (line.replace('"', "") for line in lines[start:end])
            rows += list(enumerate(spreadsheets.delimited_rows(unquoted, separator), start + 1))
        else:
            rows.append((start + 1, cells))
        start = end
    return rows


def _table_entries(rows: list[Row]) -> list[Entry]:
    found = [[_first_address(cell) for cell in cells] for _, cells in rows]
    # A site's name may look like a domain, and a note may hold a URL: the fullest column wins.
    worth: Counter[int] = Counter()
    for (_, cells), urls in zip(rows, found, strict=True):
        for column, url in enumerate(urls):
            worth[column] += 0 if url is None else 10 + has_scheme(cells[column])
    entries: list[Entry] = []
    started = False
    for (number, cells), urls in zip(rows, found, strict=True):
        filled = [cell.strip() for cell in cells if cell.strip()]
        columns = [column for column, url in enumerate(urls) if url]
        if not filled:
            continue
        is_comment = filled[0].startswith("#") and not filled[0][1:].isdecimal()
        if is_comment or not columns:
            is_title = not (started or any(map(is_mistyped, [*filled, ",".join(filled)])))
            entries.append(Entry(number, " ".join(filled), None, is_comment or is_title))
            continue
        meant = [at for at, cell in enumerate(cells) if urls[at] or is_mistyped(cell)]
        columns = meant if len(meant) == len(filled) else [max(columns, key=worth.__getitem__)]
        entries += [entry for column in columns for entry in _entries_in(number, cells[column])]
        started = True
    return entries


def _first_address(cell: str) -> str | None:
    return address_in(cell) or next(filter(None, map(address_in, split_addresses(cell))), None)
