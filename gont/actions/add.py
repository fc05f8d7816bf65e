"""Documents into the index, in input order: for the command line, the API and stored checks."""

import time
from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass, replace
from itertools import islice
from typing import Any, NamedTuple

from base.errors import DocumentError, GontError
from base.workers import WorkerPool, in_background, run_ahead
from documents.dates import iso_date
from documents.model import Document, Failure, UnreadPart, without_claims
from documents.readers import one_line
from documents.text.words import Words
from documents.unread import unread_warnings
from gont.actions.authors import with_authors
from gont.actions.rights import OPERATOR, Rights, Role
from indexer.contract import CollectionKind, GateOutcome, GateVerdict, IndexIntake, Submission
from indexer.index import collection_named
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
    unread_parts: tuple[UnreadPart, ...] = ()
    advice: str = ""
    """What to do about a refusal."""

    def __str__(self) -> str:
        notes = " ".join(unread_warnings(self.unread_pages, self.unread_parts).values())
        return f"{self.name}: {self.outcome}{notes and f'. {notes}'}"

    def as_json(self) -> dict[str, object]:
        line: dict[str, object] = {"name": self.name, "outcome": self.outcome.verdict}
        if self.unread_pages:
            line["unread_pages"] = self.unread_pages
        if self.unread_parts:
            line["unread_parts"] = list(map(asdict, self.unread_parts))
        match self.outcome:
            case GateOutcome(GateVerdict.ADDED, number):
                return line | {"id": number}
            case GateOutcome(GateVerdict.DUPLICATE, number, overlap):
                return line | {"duplicate_of": number, "overlap": round(overlap or 0, 4)}
        return line | {"reason": self.outcome.reason}


class _Ready(NamedTuple):
    submission: Submission
    unread_pages: tuple[int, ...]
    unread_parts: tuple[UnreadPart, ...]


_Group = list[Document | Failure]
_Read = list[tuple[Document | Failure, bytes]]
_Prepared = list[_Ready | Added | Failure]


def add_documents(
    index: IndexIntake,
    documents: Iterable[Document | Failure],
    collection: str,
    pool: WorkerPool,
    rights: Rights = OPERATOR,
    about: Mapping[str, str | None] | None = None,
    authors: Sequence[str] = (),
    are_vetted: bool = False,
) -> Iterator[Added | Failure]:
    """Each result comes once it is durable. Reading, hashing and committing overlap.

    `about` replaces the documents' own `url`, `title`, `author` and `date`, and `authors` names
    each file's author. `are_vetted` says that what they carry is from the request already.
    """
    rights.require_collection(collection)
    kind = collection_named(index.collections(), collection).kind
    if kind is not CollectionKind.SUBMITTED:
        rights.require_role(Role.CURATE)
    if not are_vetted:
        documents = (_trusted(d, kind, rights) if isinstance(d, Document) else d for d in documents)
    documents = with_authors(documents, authors)
    if stated := _stated(about or {}):
        if kind is CollectionKind.SUBMITTED and "author" in stated:
            documents = _only_one(documents)
        documents = (replace(d, **stated) if isinstance(d, Document) else d for d in documents)
    # A key's request runs in a server, whose own process must stay free for other requests.
    hashed = _hashed_here if rights is OPERATOR else _hashed_in_workers
    with ThreadPoolExecutor(1) as writer:
        groups = hashed(_groups(documents), pool)
        commits = (writer.submit(_commit, index, g, collection, rights.sender) for g in groups)
        for commit in run_ahead(commits, 1):
            yield from commit.result()


def sent_by(submission: Submission, sender: str) -> Submission:
    """A key vouches for the author that it names, but cannot say what the index saw, or when."""
    about = replace(submission.description, sender=sender)
    return replace(submission, description=about, first_seen=None, places=())


def _trusted(document: Document, kind: CollectionKind, rights: Rights) -> Document:
    """A student's file says nothing about itself, and an uploaded one only its title.

    JSON Lines records are the word of the operator or, outside submitted work, of a curator.
    """
    if kind is CollectionKind.SUBMITTED:
        is_described = document.is_record and rights is OPERATOR
        return document if is_described else replace(without_claims(document), title=None)
    return document if document.is_record or rights is OPERATOR else without_claims(document)


def _only_one(documents: Iterable[Document | Failure]) -> list[Document | Failure]:
    """With one author for a whole class, every copy would be its author's own."""
    first = list(islice(documents, 2))
    if first[1:]:
        raise one_author_refused()
    return first


def one_author_refused() -> GontError:
    message = "One author is not applied to several papers. Send each apart, or give `authors`."
    return GontError("one_author", message)


def _stated(about: Mapping[str, str | None]) -> dict[str, Any]:
    given: dict[str, Any] = {name: one_line(value) for name, value in about.items() if value}
    if date := given.get("date"):
        given["date"] = iso_date(date)
    return given | {f"{name}_is_stated": True for name in ("author", "date") if name in given}


def _hashed_in_workers(groups: Iterable[_Group], pool: WorkerPool) -> Iterator[_Prepared]:
    jobs = (pool.submit(_prepare_all, each, seconds=_SECONDS_A_GROUP) for each in groups if each)
    return (job.result() for job in run_ahead(jobs, pool.size))


def _hashed_here(groups: Iterable[_Group], pool: WorkerPool) -> Iterator[_Prepared]:
    packed = ([(each, pack_text(_text(each))) for each in group] for group in groups)
    read, being_split = in_background(packed, _GROUPS_AHEAD, idle=[]), deque[_Read]()
    # Imported only now, so that reading goes on while the compiler loads.
    from documents.text.tokeniser import split_batches

    def texts_of(group: _Read) -> list[str]:
        being_split.append(group)
        return [_text(document) for document, _ in group]

    for words in split_batches(map(texts_of, read), pool):
        yield [*map(_prepare, being_split.popleft(), words)]


def _groups(documents: Iterable[Document | Failure]) -> Iterator[_Group]:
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


def _prepare_all(group: _Group) -> _Prepared:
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
        return _Ready(
            prepare(document, words, packed_text), document.unread_pages, document.unread_parts
        )
    except DocumentError as error:
        return Added(
            document.name, GateOutcome(GateVerdict.REFUSED, reason=error.code), advice=error.message
        )


def _commit(
    index: IndexIntake, group: _Prepared, collection: str, sender: str | None
) -> list[Added | Failure]:
    submissions = [each.submission for each in group if isinstance(each, _Ready)]
    if sender is not None:
        submissions = [sent_by(each, sender) for each in submissions]
    outcomes = iter(index.add(submissions, collection) if submissions else ())
    return [
        Added(
            each.submission.description.name, next(outcomes), each.unread_pages, each.unread_parts
        )
        if isinstance(each, _Ready)
        else each
        for each in group
    ]
