"""From an order and its uploads to results: read, store if asked, search, join."""

import dataclasses
import functools
import threading
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import chain, count, islice

from msgspec.structs import replace
from sqlalchemy import Engine

from base.errors import DocumentError, GontError
from base.times import spell_time
from documents.dates import iso_date
from documents.decoding import storable
from documents.inputs import read_upload
from documents.model import Document, Failure, without_claims
from documents.readers import checked
from gont.actions.add import Added, add_documents
from gont.actions.check import Plan, Run, check_document, find_here, plan_check
from gont.actions.classes import BATCH_WARNINGS, papers_of, template_text
from gont.actions.matches import Matched, count_matches
from gont.actions.partners import list_partners
from gont.service import work
from gont.service.admission import Ticket
from gont.service.keys import Key, digest_of
from gont.service.model import (
    Check,
    CheckOptions,
    CheckReport,
    Result,
    Status,
    Upload,
    checksum_of,
    described,
    ignored_by,
    pack,
)
from gont.service.submitters import note_submitter
from indexer.contract import CollectionKind, CollectionStatus, GateVerdict, Index
from indexer.index import collection_named
from search.partners import Partner
from search.report.joining import SAME_PAPER
from search.report.model import BatchFindings, Findings, Kind, Problem, Source
from search.report.provenance import is_after
from settings.load import Settings

_LASTING = ("id", "document", "checksum", "examiner", "external_id", "group", "ignored")
"""What a report keeps when it is refreshed."""


@dataclass(slots=True)
class _Entry:
    """One document of a check, on its way to a result."""

    number: str
    document: Document | Failure
    batch: BatchFindings
    stored: int | None = None
    is_resent: bool = False
    as_of: int | None = None
    classmates: tuple[int, ...] = ()


@dataclass(frozen=True, slots=True)
class Scope:
    """The collections that a key was given."""

    local: list[CollectionStatus]
    remote: list[Partner]


@dataclass(frozen=True, slots=True)
class Checker:
    settings: Settings
    engine: Engine
    index: Index
    _matched: deque[Matched] = field(default_factory=deque)
    _noting: threading.Lock = field(default_factory=threading.Lock)

    def collections_of(self, key: Key) -> Scope:
        local = [each for each in self.index.status().collections if key.sees(each.collection.name)]
        return Scope(local, [each for each in list_partners(self.engine) if key.sees(each.name)])

    def vet(self, key: Key, order: CheckOptions) -> Plan:
        """Refuse an order that cannot be carried out, before anything is queued or stored."""
        if order.store is not None:
            key.require_collection(order.store)
            kind = collection_named(self.index.collections(), order.store).kind
            if kind is not CollectionKind.SUBMITTED:
                message = f'"{order.store}" is {kind}: a check is stored only in submitted work.'
                raise GontError("not_submitted", message)
            if order.as_of is not None or order.since is not None:
                message = "A stored paper is checked as of its arrival: leave out as_of and since."
                raise GontError("bad_request", message)
        return self._plan(key, order)

    def _documents(self, ticket: Ticket, upload: Upload) -> Iterator[Document | Failure]:
        if upload.is_text:
            try:
                yield checked(
                    Document(upload.name, storable(upload.data.decode())), self.settings.reading
                )
            except DocumentError as error:
                yield Failure(upload.name, error.code, error.message)
        else:
            yield from read_upload(upload.name, upload.data, self.settings.reading, ticket.pool)

    def text_of(self, ticket: Ticket, upload: Upload) -> str:
        return template_text(self._documents(ticket, upload))

    def all_documents(
        self, ticket: Ticket, uploads: Sequence[Upload]
    ) -> Iterator[Document | Failure]:
        """Within the limit on one request."""
        characters, limit = 0, self.settings.service.max_characters
        for upload in uploads:
            for document in self._documents(ticket, upload):
                # Even the shortest document has a cost.
                characters += max(len(getattr(document, "text", "")), 10_000)
                ticket.weigh(characters=characters)
                if characters > limit and isinstance(document, Document):
                    message = f"The request holds over {limit:,} characters. Send this one apart."
                    document = Failure(document.name, "too_large", message)
                yield document

    def run(self, ticket: Ticket, key: Key, check: Check, uploads: Sequence[Upload]) -> Check:
        """The finished check. Running it again stores nothing twice."""
        order, plan = check.order, self.vet(key, check.order)
        read = self._within_room(self.all_documents(ticket, uploads))
        documents = (without_claims(each) if isinstance(each, Document) else each for each in read)
        papers = papers_of(documents, plan.options, order.authors, self.settings, self._run(ticket))
        head = list(islice(papers, 2))
        is_single = [document.name for document, _ in head] == [each.name for each in uploads[:1]]
        numbers = (
            [check.id] if is_single and not uploads[1:] else (f"{check.id}-{n}" for n in count(1))
        )
        entries: Iterable[_Entry] = (
            _Entry(number, _dated(document, check), batch)
            for number, (document, batch) in zip(numbers, chain(head, papers), strict=False)
        )
        stored: list[_Entry] = []
        results: tuple[Result, ...] = ()
        try:
            if order.store is not None:
                entries = stored = list(entries)
                self._store(ticket, key, stored, order)
            results = tuple(self._result(ticket, key, each, order, plan) for each in entries)
        finally:
            self._discard_unchecked(stored, results)
        done = dataclasses.replace(check, status=Status.DONE, results=results)
        if done.is_single and results[0].error:
            return dataclasses.replace(check, status=Status.FAILED, error=results[0].error)
        return done

    def refreshed(
        self,
        ticket: Ticket,
        key: Key,
        old: CheckReport,
        document: Document,
        order: CheckOptions,
        created_at: float,
    ) -> CheckReport:
        """The report against today's index, with its peers and the examiner's edits."""
        batch = BatchFindings(
            together=old.together,
            peers=old.peers,
            likely_template=old.likely_template,
            warnings=[each for each in old.warnings if each.code in BATCH_WARNINGS],
        )
        found = self._search(ticket, document, self._plan(key, replace(order, as_of=None)), batch)
        came_at = old.first_version or old.document or int(old.index_version or 0)
        day, submitted = found.date or spell_time(created_at)[:10], self._submitted()
        report = replace(
            found,
            **{name: getattr(old, name) for name in _LASTING},
            edits=old.edits,
            idle_edits=old.idle_edits,
            first_version=came_at,
            sources=[_marked_if_later(each, day, came_at, submitted) for each in found.sources],
        )
        return ticket.run(work.edited, report, (), (), False)

    def findings(self, ticket: Ticket, key: Key, text: str, order: CheckOptions) -> list[Findings]:
        """This Gont's part in another's check. It asks no partners, so there can be no loop."""
        ticket.weigh(characters=len(text))
        document = checked(Document("text", storable(text)), self.settings.reading)
        options = self.vet(key, order).options
        arguments = (find_here, document, options, self.settings)
        return list(ticket.run(work.with_index, self.settings, *arguments)[1])

    def note_matches(self) -> None:
        """It is done now and then, so that no check waits for a second commit."""
        with self._noting:
            matched = [self._matched.popleft() for _ in range(len(self._matched))]
            count_matches(self.settings, matched)

    def add(
        self,
        ticket: Ticket,
        key: Key,
        collection: str,
        documents: Iterable[Document | Failure],
        about: Mapping[str, str | None] | None = None,
        authors: Sequence[str] = (),
        are_vetted: bool = False,
    ) -> list[Added | Failure]:
        results = list(
            add_documents(
                self.index, documents, collection, ticket.pool, key, about, authors, are_vetted
            )
        )
        if collection_named(self.index.collections(), collection).kind is CollectionKind.SUBMITTED:
            outcomes = [each.outcome for each in results if isinstance(each, Added)]
            new = [each.id for each in outcomes if each.id and each.verdict is GateVerdict.ADDED]
            note_submitter(self.engine, key, new)
        return results

    def _within_room(self, documents: Iterable[Document | Failure]) -> Iterator[Document | Failure]:
        """An archive's PDFs are held until all is stored, so only the first keep their pages."""
        room = 2 * self.settings.service.max_body_bytes
        for document in documents:
            if isinstance(document, Document) and (room := room - len(document.pdf)) < 0:
                document = dataclasses.replace(document, pdf=b"", word_boxes=b"")
            yield document

    def _store(self, ticket: Ticket, key: Key, entries: list[_Entry], order: CheckOptions) -> None:
        """Add first, then search what came before: of two at once, the later finds the other."""
        names = Counter(each.document.name for each in entries)
        papers = [_as_stored(each, order, names[each.document.name] > 1) for each in entries]
        results = self.add(ticket, key, order.store or "", papers, are_vetted=True)
        for entry, added in zip(entries, results, strict=True):
            if isinstance(added, Added) and added.outcome.reason == "withdrawn":
                # It was taken back, and is now handed in anew.
                again = [_as_stored(entry, order, needs_suffix=True)]
                [added] = self.add(ticket, key, order.store or "", again, are_vetted=True)
            if isinstance(added, Added) and added.outcome.id is None:
                advice = added.advice or f"The collection did not take it: {added.outcome.reason}."
                code = (added.advice and added.outcome.reason) or "refused"
                entry.document = Failure(entry.document.name, code, advice)
            elif isinstance(added, Added):
                entry.stored = added.outcome.id
                is_duplicate = added.outcome.verdict is GateVerdict.DUPLICATE
                entry.is_resent = is_duplicate and not _author_of(entry)
                entry.batch.warnings = entry.batch.warnings + [SAME_PAPER] * entry.is_resent
        ids = {each.stored for each in entries if each.stored}
        note_submitter(self.engine, key, ids)
        searched_at: dict[int | None, int] = {}
        for number in sorted(ids):
            searched_at[number] = searched_at.get(number - 1, number - 1)
        for entry in entries:
            entry.as_of = searched_at.get(entry.stored)
            # Another request's papers may lie between this batch's.
            entry.classmates = tuple(each for each in ids if each <= (entry.as_of or 0))
            for peer in entry.batch.peers:
                peer.document = entries[peer.position - 1].stored

    def _discard_unchecked(self, entries: Sequence[_Entry], results: Sequence[Result]) -> None:
        """A paper whose check has failed is not kept, or it would be the source of its retry."""
        checked = {result.stored for result in results}
        for entry in entries:
            if entry.stored and entry.stored not in checked and not entry.is_resent:
                # If the index itself is the trouble, that is the error to report.
                with suppress(GontError):
                    self.index.discard(entry.stored)

    def _result(
        self, ticket: Ticket, key: Key, entry: _Entry, order: CheckOptions, plan: Plan
    ) -> Result:
        document = entry.document
        ignored = (*plan.options.exclude_sources, *entry.classmates)
        plan = dataclasses.replace(plan, options=replace(plan.options, exclude_sources=ignored))
        try:
            if isinstance(document, Failure):
                raise DocumentError(document.code, document.message)
            bare = dataclasses.replace(document, pdf=b"", word_boxes=b"")
            found = self._search(ticket, bare, plan, entry.batch, entry.as_of)
        except DocumentError as error:
            if error.handling.try_again:
                raise
            return Result(entry.number, document.name, Problem(error.code, error.message))
        is_today = order.as_of is None and found.index_version
        report = replace(
            found,
            id=entry.number,
            document=entry.stored,
            first_version=entry.stored or int(is_today or self.index.version()),
            checksum=checksum_of(document),
            examiner=order.examiner or key.name,
            external_id=order.external_id,
            group=order.group,
            ignored=ignored_by(order),
        )
        self._matched.append(Matched.among(report.sources))
        submitted = self._submitted() if entry.stored else ()
        others = [
            s.id for s in report.sources if s.collection in submitted and s.kind is not Kind.OWN
        ]
        return Result(
            entry.number,
            document.name,
            shares=report.shares,
            report=pack(report),
            document=pack(dataclasses.replace(document, pdf=b"")),
            pdf=document.pdf,
            stored=entry.stored,
            matched_papers=tuple(each for each in others if isinstance(each, int)),
        )

    def _submitted(self) -> set[str]:
        known = self.index.collections()
        return {each.name for each in known if each.kind is CollectionKind.SUBMITTED}

    def _run(self, ticket: Ticket) -> Run:
        return functools.partial(ticket.run, work.with_index, self.settings)

    def _plan(self, key: Key, order: CheckOptions) -> Plan:
        return plan_check(self.index, list_partners(self.engine), order.for_search, key)

    def _search(
        self,
        ticket: Ticket,
        document: Document,
        plan: Plan,
        batch: BatchFindings,
        as_of: int | None = None,
    ) -> CheckReport:
        report = check_document(document, plan, self.settings, self._run(ticket), batch, as_of)
        return described(report, self.index.status().collections)


def _dated(document: Document | Failure, check: Check) -> Document | Failure:
    """A file's own title, author and date are whatever its owner or its template put there."""
    if isinstance(document, Failure):
        return document
    date = document.date if document.date_is_stated else None
    if check.order.date:
        date = iso_date(check.order.date)
    elif check.order.store is not None:
        date = date or spell_time(check.created_at)[:10]
    author = document.author if document.author_is_stated else None
    return dataclasses.replace(
        document, title=None, author=author, date=date, date_is_stated=bool(date)
    )


def _author_of(entry: _Entry) -> str | None:
    return entry.document.author if isinstance(entry.document, Document) else None


def _as_stored(entry: _Entry, order: CheckOptions, needs_suffix: bool) -> Document | Failure:
    """The index takes equal papers of one name for one, sent twice. A suffix tells them apart."""
    if isinstance(entry.document, Failure):
        return entry.document
    mark = entry.number if _author_of(entry) or needs_suffix else order.external_id
    name = entry.document.name + (f" #{digest_of(mark)[:8]}" if mark else "")
    return dataclasses.replace(entry.document, name=name, pdf=b"", word_boxes=b"")


def _marked_if_later(source: Source, day: str, version: int, submitted: set[str]) -> Source:
    """The paper existed on `day`, at this version of the index. Within one day, the order in
    which they were handed in tells which of two papers is the later."""
    if not source.date or source.date_is_edit:
        return source
    came_after = (
        source.collection in submitted and isinstance(source.id, int) and source.id > version
    )
    is_later = is_after(source.date, day) or (came_after and not is_after(day, source.date))
    return replace(source, later=True) if is_later else source
