"""From an order and its uploads to results: read, store if asked, search, join."""

import dataclasses
import functools
from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from msgspec.structs import replace
from sqlalchemy import Engine

from base.errors import DocumentError, GontError
from base.times import spell_time
from crawler.topics.matches import note_matches
from documents.dates import iso_date
from documents.decoding import storable
from documents.inputs import read_upload
from documents.model import Document, Failure
from documents.readers import checked, one_line
from gont.actions.add import Added, add_documents
from gont.actions.check import Plan, check_document, find_here, plan_check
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
    described,
    pack,
)
from gont.service.submitters import note_submitter
from indexer.contract import CollectionKind, CollectionStatus, GateVerdict, Index
from indexer.index import collection_named
from search.partners import Partner
from search.report.model import Findings, Problem, Source
from search.report.provenance import is_after
from settings.load import Settings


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
    _matched: deque[list[str]] = field(default_factory=deque)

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
        plan, results = self.vet(key, check.order), list[Result]()
        is_single = len(uploads) == 1
        # An archive's PDFs are held until all is stored, so only the first keep their pages.
        room = 2 * self.settings.service.max_body_bytes
        for document in self.all_documents(ticket, uploads):
            is_single = is_single and not results and document.name == uploads[0].name
            number = check.id if is_single else f"{check.id}-{len(results) + 1}"
            try:
                if isinstance(document, Failure):
                    raise DocumentError(document.code, document.message)
                pdf = document.pdf if len(document.pdf) <= room else b""
                boxes = document.word_boxes if pdf else b""
                document = _attributed(document, check)
                report = self._report(ticket, key, number, document, check.order, plan)
            except DocumentError as error:
                if error.handling.try_again:
                    raise
                results.append(Result(number, document.name, Problem(error.code, error.message)))
                continue
            room -= len(pdf)
            self._matched.append([url for source in report.sources for url in source.urls])
            packed = pack(report), pack(dataclasses.replace(document, word_boxes=boxes))
            results.append(Result(number, document.name, None, report.borrowed, *packed, pdf))
        if is_single and results and results[0].error:
            return dataclasses.replace(check, status=Status.FAILED, error=results[0].error)
        return dataclasses.replace(check, status=Status.DONE, results=tuple(results))

    def refreshed(
        self, ticket: Ticket, key: Key, old: CheckReport, document: Document, order: CheckOptions
    ) -> CheckReport:
        """The report against today's index, with the examiner's edits made again."""
        itself = () if old.document is None else (old.document,)
        order = replace(order, as_of=None, exclude_sources=(*order.exclude_sources, *itself))
        found = self._search(ticket, document, self._plan(key, order))
        report = replace(found, id=old.id, document=old.document)
        sources = [_marked_if_later(source, report) for source in report.sources]
        edits = [edit for edit in old.edits if any(edit.source == each.id for each in sources)]
        return ticket.run(work.edited, replace(report, sources=sources), edits, False)

    def findings(self, ticket: Ticket, key: Key, text: str, order: CheckOptions) -> list[Findings]:
        """This Gont's part in another's check. It asks no partners, so there can be no loop."""
        ticket.weigh(characters=len(text))
        document = checked(Document("text", storable(text)), self.settings.reading)
        options = self.vet(key, order).options
        arguments = (find_here, document, options, self.settings)
        return list(ticket.run(work.with_index, self.settings, *arguments)[1])

    def note_matched_sites(self) -> None:
        """For curators. It is done now and then, so that no check waits for a second commit."""
        note_matches(self.settings, [self._matched.popleft() for _ in range(len(self._matched))])

    def add(
        self,
        ticket: Ticket,
        key: Key,
        collection: str,
        documents: Iterable[Document | Failure],
        about: Mapping[str, str | None] | None = None,
    ) -> list[Added | Failure]:
        results = list(add_documents(self.index, documents, collection, ticket.pool, key, about))
        if collection_named(self.index.collections(), collection).kind is CollectionKind.SUBMITTED:
            outcomes = [each.outcome for each in results if isinstance(each, Added)]
            new = [each.id for each in outcomes if each.id and each.verdict is GateVerdict.ADDED]
            note_submitter(self.engine, key, new)
        return results

    def _store(self, ticket: Ticket, key: Key, paper: Document, collection: str) -> int:
        """The paper's id, which is the same if this is done again."""
        [added] = self.add(ticket, key, collection, [paper])
        assert isinstance(added, Added)
        if added.advice:
            raise DocumentError(added.outcome.reason or "refused", added.advice)
        if added.outcome.id is None:
            message = f"The collection did not take the document: {added.outcome.reason}."
            raise GontError("refused", message)
        note_submitter(self.engine, key, [added.outcome.id])
        return added.outcome.id

    def _report(
        self,
        ticket: Ticket,
        key: Key,
        number: str,
        document: Document,
        order: CheckOptions,
        plan: Plan,
    ) -> CheckReport:
        stored = None
        if order.store is not None:
            # A name of its own, or two students' equal papers would be taken for one.
            paper = dataclasses.replace(document, name=f"{document.name} #{digest_of(number)[:8]}")
            stored = self._store(ticket, key, paper, order.store)
        # Add first, then search what came before: of two papers at once, the later finds the other.
        found = self._search(ticket, document, plan, None if stored is None else stored - 1)
        return replace(found, id=number, document=stored)

    def _plan(self, key: Key, order: CheckOptions) -> Plan:
        return plan_check(self.index, list_partners(self.engine), order.for_search, key)

    def _search(
        self, ticket: Ticket, document: Document, plan: Plan, as_of: int | None = None
    ) -> CheckReport:
        run = functools.partial(ticket.run, work.with_index, self.settings)
        report = check_document(document, plan, self.settings, run, as_of)
        return described(report, self.index.status().collections)


def _attributed(document: Document, check: Check) -> Document:
    """A file's own author and date are whatever its owner put there: two papers by "User" are
    not one person's, and a stored paper cannot make itself the earlier."""
    order = check.order
    author = one_line(order.author) or (document.author if document.author_is_stated else None)
    date = document.date if document.date_is_stated else None
    if order.date:
        date = iso_date(order.date)
    elif order.store is not None:
        date = date or spell_time(check.created_at)[:10]
    return dataclasses.replace(
        document,
        author=author,
        author_is_stated=bool(author),
        date=date,
        date_is_stated=bool(date),
        pdf=b"",
        word_boxes=b"",
    )


def _marked_if_later(source: Source, report: CheckReport) -> Source:
    """Within one day, the order of arrival tells which of two papers is the later."""
    came_after = report.document and isinstance(source.id, int) and source.id > report.document
    is_older = source.date and report.date and is_after(report.date, source.date)
    return replace(source, later=True) if came_after and not is_older else source
