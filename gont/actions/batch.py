"""Many checks, in input order. A few run here; more are worth starting workers for."""

from collections.abc import Callable, Iterable, Iterator
from importlib import import_module
from itertools import chain, islice

import msgspec

from base.errors import DocumentError, GontError
from base.workers import WorkerPool, run_ahead
from documents.model import Document, Failure
from gont.actions.check import Plan, Returned, check_document
from indexer.access.opening import worker_index
from indexer.contract import Index
from settings.load import Settings

_CHUNK_CHARACTERS = 300_000
_FEW_CHUNKS = 6
"""This many take about as long as starting a worker."""

_Chunk = list[Document | Failure]


class Batch:
    """Make it before opening the index: if workers are needed, they get ready meanwhile."""

    def __init__(
        self, documents: Iterable[Document | Failure], settings: Settings, pool: WorkerPool
    ) -> None:
        chunks = _chunks(documents)
        first = list(islice(chunks, _FEW_CHUNKS + 1))
        self._chunks, self._settings, self._pool = chain(first, chunks), settings, pool
        self._is_large = len(first) > _FEW_CHUNKS
        for _ in range(pool.size if self._is_large else 0):
            pool.submit(_get_ready, seconds=settings.check.seconds)

    def reports(self, index: Index, plan: Plan) -> Iterator[bytes | Failure]:
        """Each as JSON, which is far quicker to pass between processes than its objects."""
        if self._is_large:
            return _in_workers(self._chunks, plan, self._settings, self._pool)
        documents = chain.from_iterable(self._chunks)
        return (_check(each, index, plan, self._settings) for each in documents)


def _in_workers(
    chunks: Iterable[_Chunk], plan: Plan, settings: Settings, pool: WorkerPool
) -> Iterator[bytes | Failure]:
    seconds = settings.check.seconds

    def alone(document: Document | Failure) -> bytes | Failure:
        try:
            return pool.submit(_work, [document], plan, settings, seconds=seconds).result()[0]
        except DocumentError as error:
            return Failure(document.name, error.code, error.message)

    jobs = ((chunk, pool.submit(_work, chunk, plan, settings, seconds=seconds)) for chunk in chunks)
    for chunk, job in run_ahead(jobs, 2 * pool.size):
        try:
            yield from job.result()
        except DocumentError:
            # A hang or a crash must cost only the document that caused it.
            yield from map(alone, chunk)


def _chunks(documents: Iterable[Document | Failure]) -> Iterator[_Chunk]:
    chunk: _Chunk = []
    size = 0
    for document in documents:
        chunk.append(document)
        size += 3000 + (len(document.text) if isinstance(document, Document) else 0)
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


def _check(
    document: Document | Failure, index: Index, plan: Plan, settings: Settings
) -> bytes | Failure:
    if isinstance(document, Failure):
        return document

    def run(function: Callable[..., Returned], /, *arguments: object) -> Returned:
        return function(index, *arguments)

    try:
        return msgspec.json.encode(check_document(document, plan, settings, run))
    except GontError as error:
        return Failure(document.name, error.code, error.message)
