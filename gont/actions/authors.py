"""Whose each file is, from a table that a person has typed or saved."""

import csv
import dataclasses
import json
import re
import unicodedata
from collections.abc import Container, Iterable, Iterator, Sequence
from contextlib import suppress

from base.errors import GontError
from documents.model import Document, Failure
from documents.readers import one_line

_AUTHOR_HEADING = re.compile(r"автор|студент|ф\W*и\W*о|author|student|作者|学生|姓名", re.I).match
_FILE_NAME = re.compile(r"\.[a-z]\w{1,4}$", re.I).search


def by(document: Document | Failure, author: str | None, overrule: bool) -> Document | Failure:
    if isinstance(document, Failure) or not author or (document.author_is_stated and not overrule):
        return document
    return dataclasses.replace(document, author=author, author_is_stated=True)


def with_authors(
    given: Iterable[Document | Failure], tables: Sequence[str]
) -> Iterator[Document | Failure]:
    """A file is named by the end of its path. A name that fits no file, or two, is refused."""
    if not tables:
        yield from given
        return
    documents, places = list(given), dict[str, list[int]]()
    for at, document in enumerate(documents):
        folders = _plain(document.name).split("/")
        for first in range(len(folders)):
            places.setdefault("/".join(folders[first:]), []).append(at)
    for name, author in (row for table in tables for row in _rows(table, places)):
        found = places.get(_plain(name), [])
        if not found:
            raise _refused(f'The authors name "{name[:80]}", but no such file was given.')
        if found[1:]:
            raise _refused(f'Several files are named "{name}". Add its folder.')
        documents[found[0]] = by(documents[found[0]], one_line(author), overrule=True)
    yield from documents


def _rows(table: str, files: Container[str]) -> list[tuple[str, str]]:
    """Each file's name and author. Titles and a header may stand above the first."""
    with suppress(ValueError, RecursionError):
        if isinstance(mapping := json.loads(table), dict):
            return [(name, str(author)) for name, author in mapping.items()]
    header, rows = list[str](), list[tuple[str, str]]()
    lines = [line for line in table.splitlines() if line.strip(' \t;,"')]
    for line in lines:
        cells = _cells(line)
        named = [cell for cell in cells if _plain(cell) in files] or [*filter(_FILE_NAME, cells)]
        if named:
            name = max(named, key=lambda cell: bool(_FILE_NAME(cell)))
            rows.append((name, _author_in(line, cells, name, header)))
        elif rows:
            raise _unclear(line)
        else:
            header = cells
    if lines and not rows:
        raise _unclear(lines[-1])
    return rows


def _author_in(line: str, cells: list[str], name: str, header: list[str]) -> str:
    others = [at for at, cell in enumerate(cells) if cell and at != cells.index(name)]
    if others[1:] and others[-1] < len(header):
        others = [at for at in others if _AUTHOR_HEADING(header[at])]
    if len(others) != 1:
        raise _unclear(line)
    return cells[others[0]]


def _cells(line: str) -> list[str]:
    for separator in "\t=;,":
        with suppress(csv.Error):
            [cells] = csv.reader([line], delimiter=separator, skipinitialspace=True)
            if sum(bool(cell.strip()) for cell in cells) > 1:
                return [cell.strip() for cell in cells]
    return [line.strip(' \t=;,"')]


def _unclear(line: str) -> GontError:
    return _refused(
        f'Write "{line[:80]}" like "essay.docx = Ivanov". A wider table needs a column "Author".'
    )


def _refused(message: str) -> GontError:
    return GontError("bad_authors", message)


def _plain(name: str) -> str:
    """Archives made on a Mac spell й as two characters."""
    return unicodedata.normalize("NFKC", name).casefold().replace("\\", "/")
