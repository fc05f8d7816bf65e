"""Links between sites from files: two columns, or Common Crawl's host graph. Both are streamed."""

import contextlib
import gzip
import io
import re
import zlib
from collections.abc import Callable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from base.errors import GontError
from base.urls import site_of
from crawler.graph.components import Edge, Pairs
from crawler.seeds import spreadsheets
from crawler.seeds.addresses import address_in
from documents.decoding import encoding_of
from settings.section import MIB

_SAMPLE_BYTES = 1 << 16
_SAMPLE_CHARACTERS = 1 << 14
_SAMPLE_CELLS = 400
_LONGEST_LINE = 100_000
_PLAIN_HOST = re.compile(r"(?!www\.)(?=.{,253}$)(?:[a-z0-9-]{1,63}\.)+[a-z]{2,63}").fullmatch
_TARGET_FIRST = re.compile(
    r"^[^\w\n]*(target|to|dst|dest|destination|куда|цель|акцептор)([ _]?(url|host|site|domain|id))?"
    r"[^\w\n.]+(source|from|src|откуда|источник|донор)[^.\n]*$",
    re.I | re.M,
).search
_NUMBER = re.compile(r"\d{1,18}").fullmatch


class _Numbering(dict[str, int]):
    """From a cell to its site's number, or -1. A cell that was seen before costs one look-up."""

    def __init__(self, sites: dict[str, int], name_of: Callable[[str], str | None]) -> None:
        self._sites, self._name_of = sites, name_of

    def __missing__(self, cell: str) -> int:
        name = self._name_of(cell)
        self[cell] = -1 if name is None else self._sites.setdefault(name, len(self._sites))
        return self[cell]


class TwoColumns:
    """Iterates over a file's links. A row's first two addresses are its source and its target,
    unless a header names them the other way round."""

    def __init__(self, path: Path, numbered: bool = False) -> None:
        """With `numbered`, a whole number is a site's name too."""
        self._path = path
        self._numbered = numbered
        self._ends = [0, 1]
        self.skipped = 0
        """Rows that are neither empty nor a link, such as the header."""

    def __iter__(self) -> Iterator[Edge]:
        """In bounded memory."""
        for block, separator, name_of in self._blocks():
            sites: dict[str, int] = {}
            pairs = self._pairs(block, separator, _Numbering(sites, name_of))
            names = np.array(list(sites), object)
            yield from zip(*names[pairs.T].tolist(), strict=True)

    def numbered_pairs(self, sites: dict[str, int]) -> Iterator[Pairs]:
        """The links as numbers in `sites`, to which new names are added."""
        numbering = None
        for block, separator, name_of in self._blocks():
            numbering = numbering or _Numbering(sites, name_of)
            yield self._pairs(block, separator, numbering)

    def _blocks(self) -> Iterator[tuple[str, str, Callable[[str], str | None]]]:
        with _opened(self._path) as file:
            block = _whole_lines(file, _SAMPLE_CHARACTERS)
            cells = re.split(r"[\s,;|]+", block)[:_SAMPLE_CELLS]
            numbers = self._numbered and sum(map(bool, map(_number, cells))) > 5 * sum(
                map(bool, map(_site, cells))
            )
            separator = spreadsheets.separator_of(block.splitlines())
            if _TARGET_FIRST(block):
                self._ends = [1, 0]
            while block:
                yield block, separator, _number if numbers else _site
                block = _whole_lines(file, MIB)

    def _pairs(self, block: str, separator: str, numbering: _Numbering) -> Pairs:
        # Most of a large file is rows of one width without quotes, which need no parsing.
        width = block.partition("\n")[0].count(separator) + 1
        cell = f'[^"\n{separator}]++'
        if width > 1 and re.fullmatch(
            f"(?:(?:{cell}[{separator}]){{{width - 1}}}{cell}\n)*+", block
        ):
            cells = block.replace(separator, "\n").split("\n")[:-1]
            ends = (map(numbering.__getitem__, cells[end::width]) for end in (0, 1))
            pairs = np.column_stack([np.fromiter(end, np.int32) for end in ends])
            if pairs.min() >= 0:
                return pairs[:, self._ends]
        found = []
        for row in spreadsheets.delimited_rows(io.StringIO(block), separator):
            is_comment = row and row[0].startswith("#")
            sites = (number for cell in row if (number := numbering[cell]) >= 0)
            if not is_comment and len(pair := list(islice(sites, 2))) == 2:
                found += pair
            else:
                self.skipped += any(cell.strip() for cell in row)
        return np.array(found, np.int32).reshape(-1, 2)[:, self._ends]


def _whole_lines(file: io.TextIOWrapper, characters: int) -> str:
    block = file.read(characters)
    rest = file.readline(_LONGEST_LINE)
    if len(rest) == _LONGEST_LINE:
        raise GontError("bad_edges", f"A line is over {_LONGEST_LINE:,} characters long.")
    return block + rest


def _site(cell: str) -> str | None:
    if _PLAIN_HOST(cell):
        return cell
    url = address_in(cell)
    return url and site_of(url)


def _number(cell: str) -> str | None:
    return cell.strip() if _NUMBER(cell.strip()) else None


class HostGraph:
    """Common Crawl's files: `id, reversed host` in the vertices, and `id, id` in the edges."""

    def __init__(self, vertices: Sequence[Path], edges: Sequence[Path]) -> None:
        self._vertices = vertices
        self._edges = edges
        self.links = 0
        """How many have been read."""

    def around(self, sites: set[str], most: int) -> list[Edge]:
        """The links to and from these sites. More than `most` are refused."""
        reversed_names = {_reverse(host) for site in sites for host in (site, f"www.{site}")}
        known = np.array(list(self._hosts(lambda _, host: host in reversed_names)), np.int64)
        kept: list[list[int]] = []
        for pairs in self._pairs():
            self.links += len(pairs)
            kept += pairs[np.isin(pairs, known).any(axis=1)].tolist()
            if len(kept) > most:
                raise too_many_links(most)
        wanted = set(map(str, chain.from_iterable(kept)))
        names = self._hosts(lambda number, _: number in wanted)
        return [(names[a], names[b]) for a, b in kept if a in names and b in names]

    def _hosts(self, wanted: Callable[[str, str], bool]) -> dict[int, str]:
        names = {}
        for path in self._vertices:
            with _opened(path) as lines:
                for cells in map(str.split, lines):
                    is_wanted = len(cells) > 1 and wanted(cells[0], cells[1]) and _NUMBER(cells[0])
                    if is_wanted and (site := _site(_reverse(cells[1]))):
                        names[int(cells[0])] = site
        return names

    def _pairs(self) -> Iterator[NDArray[np.int64]]:
        for path in self._edges:
            with _opened(path) as lines:
                while block := [line for line in lines.readlines(MIB) if not line.isspace()]:
                    try:
                        yield np.loadtxt(block, np.int64, usecols=(0, 1), ndmin=2)
                    except ValueError as error:
                        message = f"{path} must have two vertex ids a line: {error}"
                        raise GontError("bad_edges", message) from None


def too_many_links(most: int) -> GontError:
    return GontError(
        "too_large",
        f"The topics' sites have over {most:,} links here, so none was imported. "
        "Raise expand.max_imported_links.",
    )


def _reverse(host: str) -> str:
    return ".".join(reversed(host.split(".")))


def files_in(paths: Sequence[Path]) -> list[Path]:
    """A folder stands for the parts in it."""
    groups = (sorted(path.glob("[!._]*")) if path.is_dir() else [path] for path in paths)
    return list(chain.from_iterable(groups))


@contextlib.contextmanager
def _opened(path: Path) -> Iterator[io.TextIOWrapper]:
    try:
        with io.BufferedReader(io.FileIO(path), _SAMPLE_BYTES) as file:
            packed = file.peek().startswith(b"\x1f\x8b")
            stream = (
                io.BufferedReader(gzip.GzipFile(fileobj=file), _SAMPLE_BYTES) if packed else file
            )
            encoding = encoding_of(stream.peek())
            # An ASCII opening says nothing of the rest.
            utf8 = encoding in ("ascii", "utf_8")
            yield io.TextIOWrapper(stream, "utf-8-sig" if utf8 else encoding, "replace")
    except (OSError, EOFError, zlib.error) as error:
        raise GontError("bad_file", f"Cannot read {path}: {error}") from None
