"""Many checks, in input order. A few run here; more are worth starting workers for."""

from collections.abc import Callable, Iterable, Iterator
from importlib import import_module
from itertools import chain
from typing import TypeVar

import msgspec

from base.errors import DocumentError, GontError
from base.workers import WorkerPool, run_ahead
from documents.model import Document, Failure
from gont.actions.check import Plan, check_document, run_here
from gont.actions.classes import Paper
from indexer.access.opening import worker_index
from indexer.contract import Index
from settings.load import Settings

_CHUNK_CHARACTERS = 300_000
_FEW_CHUNKS = 6
"""This many take about as long as starting a worker."""

Item = TypeVar("Item")
_Chunk = list[Paper]


def with_workers_starting(
    documents: Iterable[Document | Failure], settings: Settings, pool: WorkerPool
) -> Iterator[Document | Failure]:
    """Call it before opening the index: if workers are needed, they get ready meanwhile."""
    is_large, documents = _look_ahead(documents, _size)
    for _ in range(pool.size if is_large else 0):
        pool.submit(_get_ready, seconds=settings.check.seconds)
    return documents


def check_papers(
    papers: Iterable[Paper], index: Index, plan: Plan, settings: Settings, pool: WorkerPool
) -> Iterator[bytes | Failure]:
    """Each report as JSON, which is far quicker to pass between processes than its objects."""
    is_large, papers = _look_ahead(papers, lambda paper: _size(paper[0]))
    if is_large:
        return _in_workers(_chunks(papers), plan, settings, pool)
    return (_check(each, index, plan, settings) for each in papers)


def _look_ahead(
    items: Iterable[Item], size_of: Callable[[Item], int]
) -> tuple[bool, Iterator[Item]]:
    """Whether they are worth starting workers for, and all of them."""
    rest, first, size = iter(items), [], 0
    for item in rest:
        first.append(item)
        if (size := size + size_of(item)) > _FEW_CHUNKS * _CHUNK_CHARACTERS:
            return True, chain(first, rest)
    return False, iter(first)


def _size(document: Document | Failure) -> int:
    return 3000 + (len(document.text) if isinstance(document, Document) else 0)


def _in_workers(
    chunks: Iterable[_Chunk], plan: Plan, settings: Settings, pool: WorkerPool
) -> Iterator[bytes | Failure]:
    seconds = settings.check.seconds

    def alone(paper: Paper) -> bytes | Failure:
        try:
            return pool.submit(_work, [paper], plan, settings, seconds=seconds).result()[0]
        except DocumentError as error:
            return Failure(paper[0].name, error.code, error.message)

    jobs = ((chunk, pool.submit(_work, chunk, plan, settings, seconds=seconds)) for chunk in chunks)
    for chunk, job in run_ahead(jobs, 2 * pool.size):
        try:
            yield from job.result()
        except DocumentError:
            # A hang or a crash must cost only the document that caused it.
            yield from map(alone, chunk)


def _chunks(papers: Iterable[Paper]) -> Iterator[_Chunk]:
    chunk: _Chunk = []
    size = 0
    for paper in papers:
        chunk.append(paper)
        size += _size(paper[0])
        if size >= _CHUNK_CHARACTERS:
            yield chunk
            chunk, size = [], 0
    if chunk:
        yield chunk


def _get_ready() -> None:
    import_module("search.check")
    import_module("documents.text.tokeniser").split_words("Загрузим словарь.")


def _work(chunk: _Chunk, plan: Plan, settings: Settings) -> list[bytes | Failure]:
    return [_check(each, worker_index(settings), plan, settings) for each in chunk]


def _check(paper: Paper, index: Index, plan: Plan, settings: Settings) -> bytes | Failure:
    document, batch = paper
    if isinstance(document, Failure):
        return document
    try:
        return msgspec.json.encode(check_document(document, plan, settings, run_here(index), batch))
    except GontError as error:
        return Failure(document.name, error.code, error.message)
