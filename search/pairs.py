"""Comparisons of documents named by paths."""

import csv
import functools
from collections.abc import Iterable, Iterator
from itertools import product
from pathlib import Path

from base.errors import DocumentError, GontError
from base.workers import WorkerPool
from documents.decoding import decode_text
from documents.inputs import read_paths
from documents.model import Document, Failure
from search.check import compare
from search.report.model import Comparison, Options
from settings.load import Settings

_REMEMBERED_PATHS = 64


def read_pairs(file: Path) -> list[tuple[str, str] | Failure]:
    """A relative path that is not in the working folder is looked for beside the file."""
    try:
        lines = decode_text(file.read_bytes()).replace("\r\n", "\n").replace("\r", "\n").split("\n")
        rows = [next(csv.reader([line], delimiter="\t"), []) for line in lines]
    except (OSError, csv.Error) as error:
        raise GontError("unreadable", f"{file} cannot be read: {error}") from None

    def found(path: str) -> str:
        beside = file.parent / path
        return str(beside) if not _exists(Path(path)) and _exists(beside) else path

    pairs: list[tuple[str, str] | Failure] = []
    for number, row in enumerate(rows, 1):
        paths = [cell.strip() for cell in row if cell.strip()]
        if len(paths) == 2 and "\0" not in "".join(paths):
            pairs.append((found(paths[0]), found(paths[1])))
        elif paths:
            message = f"Line {number} must be two paths with a tab between them."
            pairs.append(Failure(f"{file}:{number}", "bad_pair", message))
    if not pairs:
        raise GontError("empty", f"{file} has no pairs. Write two tab-separated paths a line.")
    return pairs


def compare_pairs(
    pairs: Iterable[tuple[str, str] | Failure],
    options: Options,
    settings: Settings,
    pool: WorkerPool,
) -> Iterator[Comparison | Failure]:
    """Where paths hold several documents, each of the first meets each of the second."""

    @functools.lru_cache(_REMEMBERED_PATHS)
    def read(path: str) -> list[Document | Failure]:
        return list(read_paths([path], settings.reading, pool))

    for pair in pairs:
        if isinstance(pair, Failure):
            yield pair
            continue
        for one, other in product(read(pair[0]), read(pair[1])):
            if isinstance(one, Failure):
                yield one
            elif isinstance(other, Failure):
                yield other
            else:
                try:
                    yield compare(one, other, options, settings.check)
                except DocumentError as error:
                    yield Failure(one.name, error.code, error.message)


def _exists(path: Path) -> bool:
    try:
        return path.exists()
    except OSError:
        return False
