"""From an order and its uploads to results: read, store if asked, search, join."""

import dataclasses
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from msgspec.structs import replace
from sqlalchemy import Engine

from base.errors import DocumentError, GontError
from base.times import spell_time
from crawler.topics.matches import note_matches
from database.connect import upsert, writing
from database.tables.service import submissions
from documents.dates import iso_date
from documents.decoding import storable
from documents.inputs import read_upload
from documents.model import Document, Failure
from documents.readers import checked, one_line
from gont.service import work
from gont.service.admission import Turn
from gont.service.keys import Key, digest_of
from gont.service.model import Check, CheckReport, Order, Result, Status, Upload, described, pack
from gont.service.partners import Partner, ask_partners, list_partners
from indexer.contract import CollectionKind, CollectionStatus, Index
from indexer.index import collection_named
from search.report.joining import join
from search.report.model import Findings, Options, Problem, Report, Source
from search.report.provenance import is_after
from settings.load import Settings


@dataclass(frozen=True, slots=True)
class Scope:
    """The collections that one check searches."""

    local: list[CollectionStatus]
    remote: list[Partner]

    def local_options(self, order: Order) -> Options:
        fields = {name: getattr(order, name) for name in Options.__struct_fields__}
        names = tuple(each.collection.name for each in self.local)
        return replace(Options(**fields), collections=names, offsets="codepoints")


@dataclass(frozen=True, slots=True)
class Checker:
    settings: Settings
    engine: Engine
    index: Index
    _matched: deque[list[str]] = field(default_factory=deque)

    def given_to(self, key: Key) -> Scope:
        local = [each for each in self.index.status().collections if key.sees(each.collection.name)]
        return Scope(local, [each for each in list_partners(self.engine) if key.sees(each.name)])

    def scope_of(self, key: Key, names: Sequence[str] | None = None) -> Scope:
        """The collections named, or all of the key's."""
        for name in names or ():
            key.require_collection(name)
        given = self.given_to(key)
        local = [each for each in given.local if names is None or each.collection.name in names]
        remote = [each for each in given.remote if names is None or each.name in names]
        found = {each.collection.name for each in local} | {each.name for each in remote}
        for name in sorted(set(names or ()) - found):
            raise GontError("unknown_collection", f'There is no collection named "{name}".')
        if not found:
            raise GontError(
                "no_collections", "There is no collection to search. Name at least one."
            )
        return Scope(local, remote)

    def vet(self, key: Key, order: Order) -> Scope:
        """Refuse an order that cannot be carried out, before anything is queued or stored."""
        if order.date:
            iso_date(order.date)
        for version in (order.as_of, order.since):
            if version is not None and not 0 <= version <= self.index.version():
                raise GontError("unknown_version", f"The index has no version {version}.")
        if order.store is not None:
            key.require_collection(order.store)
            kind = collection_named(self.index.collections(), order.store).kind
            if kind is not CollectionKind.SUBMITTED:
                message = f'"{order.store}" is {kind}: a check is stored only in submitted work.'
                raise GontError("not_submitted", message)
            if order.as_of is not None or order.since is not None:
                message = "A stored paper is checked as of its arrival: leave out as_of and since."
                raise GontError("bad_request", message)
        return self.scope_of(key, order.collections)

    def _documents(self, turn: Turn, upload: Upload) -> Iterator[Document | Failure]:
        if upload.is_text:
            try:
                yield checked(
                    Document(upload.name, storable(upload.data.decode())), self.settings.reading
                )
            except DocumentError as error:
                yield Failure(upload.name, error.code, error.message)
        else:
            yield from read_upload(upload.name, upload.data, self.settings.reading, turn.pool)

    def all_documents(self, turn: Turn, uploads: Sequence[Upload]) -> Iterator[Document | Failure]:
        """Within the limit on one request."""
        characters, limit = 0, self.settings.service.max_characters
        for upload in uploads:
            for document in self._documents(turn, upload):
                # Even the shortest document has a cost.
                characters += max(len(getattr(document, "text", "")), 10_000)
                turn.weigh(characters=characters)
                if characters > limit and isinstance(document, Document):
                    message = f"The request holds over {limit:,} characters. Send this one apart."
                    document = Failure(document.name, "too_large", message)
                yield document

    def run(self, turn: Turn, key: Key, check: Check, uploads: Sequence[Upload]) -> Check:
        """The finished check. Running it again stores nothing twice."""
        scope, results = self.vet(key, check.order), list[Result]()
        is_single = len(uploads) == 1
        # An archive's PDFs are held until all is stored, so only the first keep their pages.
        room = 2 * self.settings.service.max_body_bytes
        for document in self.all_documents(turn, uploads):
            is_single = is_single and not results and document.name == uploads[0].name
            number = check.id if is_single else f"{check.id}-{len(results) + 1}"
            try:
                if isinstance(document, Failure):
                    raise DocumentError(document.code, document.message)
                pdf = document.pdf if len(document.pdf) <= room else b""
                boxes = document.word_boxes if pdf else b""
                document = _attributed(document, check)
                report = self._report(turn, key, number, document, check.order, scope)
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
        self, turn: Turn, key: Key, old: CheckReport, document: Document, order: Order
    ) -> CheckReport:
        """The report against today's index, with the examiner's edits made again."""
        itself = () if old.document is None else (old.document,)
        order = replace(order, as_of=None, exclude_sources=(*order.exclude_sources, *itself))
        scope = self.scope_of(key, order.collections)
        found = self._search(turn, document, order, scope)
        report = replace(described(found, scope.local), id=old.id, document=old.document)
        sources = [_marked_if_later(source, report) for source in report.sources]
        edits = [edit for edit in old.edits if any(edit.source == each.id for each in sources)]
        return turn.run(work.edited, replace(report, sources=sources), edits, False)

    def findings(self, turn: Turn, key: Key, text: str, order: Order) -> list[Findings]:
        """This Gont's part in another's check. It asks no partners, so there can be no loop."""
        turn.weigh(characters=len(text))
        document = checked(Document("text", storable(text)), self.settings.reading)
        options = self.vet(key, order).local_options(order)
        return turn.run(work.find_in_index, self.settings, document, options)[1]

    def note_matched_sites(self) -> None:
        """For curators. It is done now and then, so that no check waits for a second commit."""
        note_matches(self.settings, [self._matched.popleft() for _ in range(len(self._matched))])

    def note_submitter(self, key: Key, document: int) -> None:
        with writing(self.engine) as connection:
            note = upsert(connection, submissions).values(document=document, api_key=key.id)
            connection.execute(note.on_conflict_do_nothing())

    def _report(
        self, turn: Turn, key: Key, number: str, document: Document, order: Order, scope: Scope
    ) -> CheckReport:
        stored = None
        if order.store is not None:
            # A name of its own, or two students' equal papers would be taken for one.
            paper = dataclasses.replace(document, name=f"{document.name} #{digest_of(number)[:8]}")
            stored = turn.run(work.store, self.settings, paper, order.store)
            self.note_submitter(key, stored)
        # Add first, then search what came before: of two papers at once, the later finds the other.
        found = self._search(turn, document, order, scope, None if stored is None else stored - 1)
        return replace(described(found, scope.local), id=number, document=stored)

    def _search(
        self, turn: Turn, document: Document, order: Order, scope: Scope, as_of: int | None = None
    ) -> Report:
        options = replace(scope.local_options(order), author=document.author, date=document.date)
        here = options if as_of is None else replace(options, as_of=as_of)
        if not scope.remote:
            return turn.run(work.check_in_index, self.settings, document, here)
        seconds = self.settings.service.partner_seconds
        remote_findings = ask_partners(scope.remote, document.text, options, seconds)
        subject, findings = turn.run(work.find_in_index, self.settings, document, here)
        return turn.run(join, subject, findings + remote_findings(), options)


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
