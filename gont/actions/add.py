"""Documents into the index, in input order: what `add` and the endpoint both do."""

import time
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import NamedTuple

from base.errors import DocumentError
from base.workers import WorkerPool, in_background, run_ahead
from documents.model import Document, Failure
from documents.text.words import Words
from indexer.contract import GateOutcome, GateVerdict, Index, Submission
from indexer.log.texts import pack_text

_GROUP_CHARACTERS = 1_000_000
_GATHERING_SECONDS = 0.25
_GROUPS_AHEAD = 16
_SECONDS_A_GROUP = 300


@dataclass(frozen=True, slots=True)
class Added:
    name: str
    outcome: GateOutcome
    unread_pages: tuple[int, ...] = ()

    def __str__(self) -> str:
        pages = ", ".join(map(str, self.unread_pages))
        note = f"; scanned pages not read: {pages}. Install Tesseract and add it again."
        return f"{self.name}: {self.outcome}{note if pages else ''}"

    def as_json(self) -> dict[str, object]:
        line: dict[str, object] = {"name": self.name, "outcome": self.outcome.verdict}
        if self.unread_pages:
            line["unread_pages"] = self.unread_pages
        match self.outcome:
            case GateOutcome(GateVerdict.ADDED, number):
                return line | {"id": number}
            case GateOutcome(GateVerdict.DUPLICATE, number, overlap):
                return line | {"duplicate_of": number, "overlap": round(overlap or 0, 4)}
        return line | {"reason": self.outcome.reason}


class _Ready(NamedTuple):
    submission: Submission
    unread_pages: tuple[int, ...]


_Read = list[tuple[Document | Failure, bytes]]
_Prepared = list[_Ready | Added | Failure]


def add_documents(
    index: Index, documents: Iterable[Document | Failure], collection: str, pool: WorkerPool
) -> Iterator[Added | Failure]:
    """Each result comes once it is durable. Workers do the hashing, as a service needs."""
    groups = filter(None, _groups(documents))
    jobs = (pool.submit(_prepare_all, group, seconds=_SECONDS_A_GROUP) for group in groups)
    for job in run_ahead(jobs, pool.size):
        yield from _commit(index, job.result(), collection)


def add_corpus(
    index: Index, documents: Iterable[Document | Failure], collection: str, pool: WorkerPool
) -> Iterator[Added | Failure]:
    """The same at full speed: reading, hashing and committing overlap, in this process."""
    packed = ([(each, pack_text(_text(each))) for each in group] for group in _groups(documents))
    groups, being_split = in_background(packed, _GROUPS_AHEAD, idle=[]), deque[_Read]()
    # Imported only now, so that reading goes on while the compiler loads.
    from documents.text.tokeniser import split_batches

    def texts_of(group: _Read) -> list[str]:
        being_split.append(group)
        return [_text(document) for document, _ in group]

    with ThreadPoolExecutor(1) as writer:
        commits = (
            writer.submit(
                _commit, index, [*map(_prepare, being_split.popleft(), words)], collection
            )
            for words in split_batches(map(texts_of, groups), pool)
        )
        for commit in run_ahead(commits, 1):
            yield from commit.result()


def _groups(documents: Iterable[Document | Failure]) -> Iterator[list[Document | Failure]]:
    group, size, begun = [], 0, time.monotonic()
    for document in documents:
        group.append(document)
        size += 1000 + len(_text(document))
        if size >= _GROUP_CHARACTERS or time.monotonic() > begun + _GATHERING_SECONDS:
            yield group
            group, size, begun = [], 0, time.monotonic()
    yield group


def _text(document: Document | Failure) -> str:
    return document.text if isinstance(document, Document) else ""


def _prepare_all(group: list[Document | Failure]) -> _Prepared:
    from documents.text.tokeniser import split_words

    return [_prepare((each, None), split_words(_text(each))) for each in group]


def _prepare(
    read: tuple[Document | Failure, bytes | None], words: Words
) -> _Ready | Added | Failure:
    from indexer.submission import prepare

    document, packed_text = read
    if isinstance(document, Failure):
        return document
    try:
        return _Ready(prepare(document, words, packed_text), document.unread_pages)
    except DocumentError as error:
        return Added(document.name, GateOutcome(GateVerdict.REFUSED, reason=error.code))


def _commit(index: Index, group: _Prepared, collection: str) -> list[Added | Failure]:
    submissions = [each.submission for each in group if isinstance(each, _Ready)]
    outcomes = iter(index.add(submissions, collection) if submissions else ())
    return [
        Added(each.submission.description.name, next(outcomes), each.unread_pages)
        if isinstance(each, _Ready)
        else each
        for each in group
    ]
