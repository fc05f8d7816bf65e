"""A kept report: reading it, editing it, refreshing it and sharing it."""

import math
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from msgspec.structs import replace
from sqlalchemy import Engine, select

from base.errors import GontError
from base.times import spell_time
from database.connect import writing
from database.tables.service import checks, report_pdfs, reports
from documents.model import Document
from documents.readers import one_line
from gont.service import work
from gont.service.admission import Ticket
from gont.service.check_queue import DAY, CheckQueue, not_kept
from gont.service.checking import Checker
from gont.service.erasing import ask_again_since
from gont.service.keys import Key
from gont.service.model import CheckOptions, CheckReport, checksum_of, options_of, pack, unpack
from gont.service.news import news_of
from gont.service.tokens import issue_token
from search.report.edits import standing_edits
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
    expires_at: float | None
    """None once it is final."""
    created_at: float


@dataclass(frozen=True, slots=True)
class Reports:
    settings: Settings
    engine: Engine
    queue: CheckQueue
    checker: Checker

    def open(self, key: Key, number: str) -> KeptReport:
        query = select(reports, checks.c.options, checks.c.finished_at, checks.c.created_at).join(
            checks
        )
        query = query.where(self.queue.reports_kept_for(key), reports.c.id == number)
        with self.engine.connect() as connection:
            row = connection.execute(query).first()
        if row is None or row.error:
            raise not_kept("report")
        expires_at = row.finished_at + self.settings.service.retention_days * DAY
        return KeptReport(
            row.id,
            self.with_news(key, unpack(row.report, CheckReport)),
            unpack(row.document, Document),
            options_of(row.options),
            row.revision,
            None if row.final_at else expires_at,
            row.created_at,
        )

    def with_news(self, key: Key, report: CheckReport) -> CheckReport:
        return replace(report, news=news_of(self.engine, key, report))

    def final_report(self, number: str) -> CheckReport:
        """For anyone who has its number."""
        query = select(reports.c.report).where(reports.c.id == number, reports.c.final_at > 0)
        with self.engine.connect() as connection:
            if (packed := connection.scalar(query)) is None:
                raise GontError("not_found", "This server has no final report with this number.")
        return unpack(packed, CheckReport)

    def pdf_of(self, key: Key, number: str) -> bytes:
        query = select(report_pdfs.c.data).select_from(report_pdfs.join(reports).join(checks))
        query = query.where(self.queue.reports_kept_for(key), reports.c.id == number)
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
        undo: Sequence[int] = (),
        reset: bool = False,
        unit: str | None = "codepoints",
    ) -> KeptReport:
        """`unit` is that of the edits' offsets; None for the one that the check asked for."""

        def edited(kept: KeptReport) -> CheckReport:
            if len(edits) + (0 if reset else len(standing_edits(kept.report))) > _MOST_EDITS:
                raise GontError("too_many_edits", f"A report takes {_MOST_EDITS} edits. Reset it.")
            is_utf16 = (unit or kept.order.offsets) == "utf16"
            given = _in_code_points(edits, kept.document.text) if is_utf16 else edits
            return ticket.run(work.edited, kept.report, given, undo, reset)

        return self._revise(key, number, edited)

    def refresh(self, ticket: Ticket, key: Key, number: str) -> KeptReport:
        def refreshed(kept: KeptReport) -> CheckReport:
            ticket.weigh(characters=kept.report.length)
            old, order = kept.report, kept.order
            # The papers that were stored with it stay peers, and do not become sources.
            ignored = self._stored_with(number) if old.together else [old.document]
            order = replace(order, exclude_sources=(*order.exclude_sources, *filter(None, ignored)))
            return self.checker.refreshed(ticket, key, old, kept.document, order, kept.created_at)

        return self._revise(key, number, refreshed)

    def make_final(self, key: Key, number: str, examiner: str | None = None) -> KeptReport:
        """Doing it again changes nothing."""

        def final(kept: KeptReport) -> CheckReport:
            return replace(
                kept.report,
                final_at=spell_time(time.time()),
                examiner=one_line(examiner) or kept.report.examiner or key.name,
                checksum=kept.report.checksum or checksum_of(kept.document),
            )

        kept = self.open(key, number)
        return kept if kept.report.final_at else self._revise(key, number, final)

    def share(
        self, key: Key, number: str, seconds: float | None = None, shows_papers: bool = False
    ) -> tuple[str, float]:
        """A token that shows the report to anyone, and when it expires."""
        longest = self.settings.service.link_days * DAY
        until = min(
            time.time() + min(seconds or longest, longest),
            self.open(key, number).expires_at or math.inf,
        )
        return issue_token(self.engine, key, until, number, shows_papers), until

    def _revise(
        self, key: Key, number: str, change: Callable[[KeptReport], CheckReport]
    ) -> KeptReport:
        """If another change lands meanwhile, this one is made again on top of it."""
        while True:
            begun, kept = time.time(), self.open(key, number)
            if kept.report.final_at:
                raise GontError("report_final", "This report is final, and cannot be changed.")
            report = replace(change(kept), news=[])
            update = reports.update().values(
                report=pack(report),
                revision=kept.revision + 1,
                final_at=time.time() if report.final_at else None,
                **report.shares,
            )
            unchanged = reports.c.id == number, reports.c.revision == kept.revision
            with writing(self.engine) as connection:
                is_saved = connection.execute(update.where(*unchanged)).rowcount
                ask_again_since(connection, begun)
                if is_saved and report.final_at:
                    connection.execute(
                        checks.update().where(checks.c.id == _check_of(number)), {"has_final": True}
                    )
            if is_saved:
                return self.open(key, number)

    def _stored_with(self, number: str) -> list[int | None]:
        query = select(reports.c.stored).where(reports.c.check_id == _check_of(number))
        with self.engine.connect() as connection:
            return list(connection.scalars(query))


def _check_of(report: str) -> str:
    return report.partition("-")[0]


def _in_code_points(edits: Sequence[Edit], text: str) -> list[Edit]:
    units = text.encode("utf-16-le")

    def moved(at: int | None) -> int | None:
        if at is None or not 0 <= 2 * at <= len(units):
            return at
        return len(units[: 2 * at].decode("utf-16-le", "ignore"))

    return [replace(edit, start=moved(edit.start), end=moved(edit.end)) for edit in edits]
