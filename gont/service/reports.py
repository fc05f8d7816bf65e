"""A kept report: reading it, editing it, refreshing it and sharing it."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import msgspec
from msgspec.structs import replace
from sqlalchemy import Engine, select

from base.errors import GontError
from database.connect import writing
from database.tables.service import checks, report_pdfs, reports
from documents.model import Document
from gont.service import work
from gont.service.admission import Ticket
from gont.service.check_queue import DAY, CheckQueue, not_kept
from gont.service.checking import Checker
from gont.service.keys import Key
from gont.service.model import CheckOptions, CheckReport, pack, unpack
from gont.service.tokens import issue_token
from search.report.model import Edit
from settings.load import Settings

_MOST_EDITS = 5000


@dataclass(frozen=True, slots=True)
class KeptReport:
    id: str
    report: CheckReport
    """In code points, whatever the order asked for."""
    document: Document
    order: CheckOptions
    revision: int
    expires_at: float


@dataclass(frozen=True, slots=True)
class Reports:
    settings: Settings
    engine: Engine
    queue: CheckQueue
    checker: Checker

    def open(self, key: Key, number: str) -> KeptReport:
        query = select(reports, checks.c.options, checks.c.finished_at).join(checks)
        query = query.where(self.queue.kept_for(key), reports.c.id == number)
        with self.engine.connect() as connection:
            row = connection.execute(query).first()
        if row is None or row.error:
            raise not_kept("report")
        return KeptReport(
            row.id,
            unpack(row.report, CheckReport),
            unpack(row.document, Document),
            msgspec.json.decode(row.options, type=CheckOptions),
            row.revision,
            row.finished_at + self.settings.service.retention_days * DAY,
        )

    def pdf_of(self, key: Key, number: str) -> bytes:
        query = select(report_pdfs.c.data).select_from(report_pdfs.join(reports).join(checks))
        query = query.where(self.queue.kept_for(key), reports.c.id == number)
        with self.engine.connect() as connection:
            data: bytes | None = connection.scalar(query)
        if data is None:
            raise not_kept("PDF")
        return data

    def in_utf16(self, ticket: Ticket, report: CheckReport, text: str) -> CheckReport:
        return ticket.run(work.counted_in_utf16, self.settings, report, text)

    def edit(
        self,
        ticket: Ticket,
        key: Key,
        number: str,
        edits: Sequence[Edit],
        reset: bool = False,
        unit: str | None = "codepoints",
    ) -> KeptReport:
        """`unit` is that of the edits' offsets; None for the one that the check asked for."""

        def edited(kept: KeptReport) -> CheckReport:
            if len(edits) + (0 if reset else len(kept.report.edits)) > _MOST_EDITS:
                raise GontError("too_many_edits", f"A report takes {_MOST_EDITS} edits. Reset it.")
            is_utf16 = (unit or kept.order.offsets) == "utf16"
            given = _in_code_points(edits, kept.document.text) if is_utf16 else edits
            return ticket.run(work.edited, kept.report, given, reset)

        return self._revise(key, number, edited)

    def refresh(self, ticket: Ticket, key: Key, number: str) -> KeptReport:
        def refreshed(kept: KeptReport) -> CheckReport:
            ticket.weigh(characters=kept.report.length)
            return self.checker.refreshed(ticket, key, kept.report, kept.document, kept.order)

        return self._revise(key, number, refreshed)

    def share(self, key: Key, number: str, seconds: float | None = None) -> tuple[str, float]:
        """A token that shows the report to anyone, and when it expires."""
        longest = self.settings.service.link_days * DAY
        until = min(
            time.time() + min(seconds or longest, longest), self.open(key, number).expires_at
        )
        return issue_token(self.engine, key, until, number), until

    def _revise(
        self, key: Key, number: str, change: Callable[[KeptReport], CheckReport]
    ) -> KeptReport:
        """If another change lands meanwhile, this one is made again on top of it."""
        while True:
            kept = self.open(key, number)
            report = change(kept)
            update = reports.update().values(
                report=pack(report), borrowed=report.borrowed, revision=kept.revision + 1
            )
            unchanged = reports.c.id == number, reports.c.revision == kept.revision
            with writing(self.engine) as connection:
                is_saved = connection.execute(update.where(*unchanged)).rowcount
            if is_saved:
                return self.open(key, number)


def _in_code_points(edits: Sequence[Edit], text: str) -> list[Edit]:
    units = text.encode("utf-16-le")

    def moved(at: int | None) -> int | None:
        if at is None or not 0 <= 2 * at <= len(units):
            return at
        return len(units[: 2 * at].decode("utf-16-le", "ignore"))

    return [replace(edit, start=moved(edit.start), end=moved(edit.end)) for edit in edits]
