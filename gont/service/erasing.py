"""Taking erased papers out of the kept reports, and off the database's disk."""

import time
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import replace
from sqlalchemy import ColumnElement, Connection, Engine, Row, select

from database.connect import upsert, writing
from database.tables.cluster import index_calls
from database.tables.service import (
    checks,
    document_matches,
    erasures,
    news,
    report_pdfs,
    reports,
    submissions,
    tokens,
    uploads,
    webhooks,
)
from database.vacuum import vacuum
from gont.service.anonymity import anonymised
from gont.service.model import SHARES, CheckReport, options_of, pack, unpack
from indexer.contract import ERASED_NAME, Index
from search.report.model import Problem, SourceId

_ROWS_AT_ONCE = 200
_ERASED = msgspec.json.encode(Problem("erased", "This paper was erased.")).decode()


class _Page(Struct):
    document: int | None = None


class _Source(Struct):
    id: SourceId
    matches: list[_Page] = []


class _Mentions(Struct):
    """The few fields of a report that name papers, which are quick to decode."""

    author: str | None = None
    sources: list[_Source] = []
    peers: list[_Page] = []

    def papers(self) -> set[SourceId | None]:
        pages = [*self.peers, *(match for source in self.sources for match in source.matches)]
        return {*(each.id for each in self.sources), *(each.document for each in pages)}


def ask_again_since(connection: Connection, moment: float) -> None:
    """For a transaction that saves a report which was begun at this moment."""
    later = erasures.update().where(erasures.c.at >= moment)
    connection.execute(later.values(asked=erasures.c.asked + 1))


@dataclass(frozen=True, slots=True)
class Eraser:
    engine: Engine
    index: Index

    def finish(self) -> None:
        """Carry out all that the index's log says was erased, however far an earlier run got."""
        if not (logged := {each.id for each in self.index.erasures()}):
            return
        with writing(self.engine) as connection:
            new = logged.difference(connection.scalars(select(erasures.c.document)))
            if rows := [{"document": n, "at": time.time(), "asked": 1, "done": 0} for n in new]:
                connection.execute(upsert(connection, erasures).on_conflict_do_nothing(), rows)
        self.index.erase([], by="")
        self.clean_reports()

    def clean_reports(self) -> None:
        undone = select(erasures.c.document, erasures.c.asked)
        with self.engine.connect() as connection:
            rows = connection.execute(undone.where(erasures.c.asked > erasures.c.done))
            asked = {row.document: row.asked for row in rows}
        if not asked:
            return
        for row, mentions in self._reports():
            if row.stored in asked:
                self._erase_report(row)
            elif not mentions.papers().isdisjoint(asked):
                self._rewrite(row.id, lambda report: _without(report, asked))
        with writing(self.engine) as connection:
            for number in asked:
                for table in (submissions, document_matches):
                    connection.execute(table.delete().filter_by(document=number))
                about_it = (news.c.document == number) | (news.c.later == number)
                connection.execute(news.delete().where(about_it))
        self.vacuum()
        with writing(self.engine) as connection:
            for number, count in asked.items():
                connection.execute(erasures.update().filter_by(document=number).values(done=count))

    def erase_unstored(
        self, is_theirs: Callable[[str | None, int], bool], keys: Collection[int]
    ) -> int:
        """The reports of papers that were only checked, chosen by their author and their key."""
        count = 0
        for row, mentions in self._reports(reports.c.stored.is_(None), checks.c.api_key.in_(keys)):
            if is_theirs(mentions.author, row.api_key):
                self._erase_report(row)
                count += 1
        return count

    def vacuum(self) -> None:
        vacuum(self.engine, [checks, uploads, reports, report_pdfs, webhooks, index_calls])

    def _reports(self, *which: ColumnElement[bool]) -> Iterator[tuple[Any, _Mentions]]:
        columns = reports.c["id", "check_id", "position", "name", "stored", "report"]
        query = select(*columns, checks.c.api_key).join(checks)
        query = query.where(reports.c.error.is_(None), *which).order_by(reports.c.id)
        rows: Sequence[Any] = ()
        while True:
            rest = query.where(reports.c.id > rows[-1].id) if rows else query
            with self.engine.connect() as connection:
                rows = connection.execute(rest.limit(_ROWS_AT_ONCE)).all()
            if not rows:
                return
            yield from ((row, unpack(row.report, _Mentions)) for row in rows)

    def _erase_report(self, row: Row[Any]) -> None:
        """A batch keeps a line for it, so that the others keep their numbers."""
        this_check = checks.c.id == row.check_id
        with self.engine.connect() as connection:
            batch = connection.scalars(select(reports.c.id).filter_by(check_id=row.check_id)).all()
        for other in set(batch) - {row.id}:
            self._rewrite(other, lambda report: _without_peer(report, row.position + 1))
        with writing(self.engine) as connection:
            if len(batch) == 1 or not (
                check := connection.execute(select(checks).where(this_check)).first()
            ):
                connection.execute(checks.delete().where(this_check))
                return
            for table in (report_pdfs, tokens):
                connection.execute(table.delete().where(table.c.report == row.id))
            emptied = dict.fromkeys(("report", "document", "stored", "final_at", *SHARES))
            emptied |= {"name": ERASED_NAME, "error": _ERASED, "revision": reports.c.revision + 1}
            connection.execute(reports.update().filter_by(id=row.id).values(emptied))
            order = replace(options_of(check.options), author=None, authors=())
            options = msgspec.json.encode(order).decode()
            name = check.name.replace(row.name, ERASED_NAME)
            cleaned = {"options": options, "name": name, "idempotency": None, "fingerprint": None}
            connection.execute(checks.update().where(this_check).values(cleaned))

    def _rewrite(self, number: str, change: Callable[[CheckReport], CheckReport]) -> None:
        """A final report too: its shares stay as they are."""
        query = select(reports.c.report).filter_by(id=number).with_for_update()
        with writing(self.engine) as connection:
            if packed := connection.scalar(query):
                old = unpack(packed, CheckReport)
                if (new := change(old)) != old:
                    update = reports.update().filter_by(id=number)
                    connection.execute(
                        update.values(report=pack(new), revision=reports.c.revision + 1)
                    )


def _without(report: CheckReport, ids: Collection[int]) -> CheckReport:
    sources = {
        source.id
        for source in report.sources
        if source.id in ids or any(match.document in ids for match in source.matches)
    }
    peers = {peer.position for peer in report.peers if peer.document in ids}
    return anonymised(report, sources, peers, ERASED_NAME)


def _without_peer(report: CheckReport, position: int) -> CheckReport:
    return anonymised(report, (), {position}, ERASED_NAME)
