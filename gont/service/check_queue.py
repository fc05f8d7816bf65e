"""Checks in the database: queued, leased to a server, finished, and in the end forgotten."""

import dataclasses
import hashlib
import shutil
import time
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import msgspec
from sqlalchemy import ColumnElement, Connection, Engine, Row, func, select

from base.errors import GontError
from database.connect import upsert, writing
from database.tables.service import checks, news, report_pdfs, reports, tokens, uploads
from gont.service.erasing import ask_again_since
from gont.service.keys import Key, digest_of, live_key
from gont.service.model import SHARES, Check, Result, Status, Upload, options_of
from gont.service.news import spread_news
from gont.service.revocations import end_tokens
from gont.service.webhooks import announce
from search.report.model import Problem
from settings.load import Settings

DAY = 86_400
_SWEPT_AT_ONCE = 200
_PENDING = checks.c.finished_at.is_(None)
_ADD_CHECK, _ADD_REPORT = checks.insert(), reports.insert()


@dataclass(frozen=True, slots=True)
class Job:
    check: Check
    key_id: int
    key: Key | None
    """None if it has been revoked."""
    attempt: int


@dataclass(frozen=True, slots=True)
class Filters:
    external_id: str | None = None
    group: str | None = None
    status: Status | None = None
    created_after: float | None = None
    created_before: float | None = None

    def conditions(self) -> Iterator[ColumnElement[bool]]:
        for name in ("external_id", "group", "status"):
            if (value := getattr(self, name)) is not None:
                yield checks.c[name] == str(value)
        if self.created_after is not None:
            yield checks.c.created_at >= self.created_after
        if self.created_before is not None:
            yield checks.c.created_at < self.created_before


_ANY = Filters()


@dataclass(frozen=True, slots=True)
class CheckQueue:
    settings: Settings
    engine: Engine
    holder: str
    """This server's name on the leases that it takes."""

    def kept_for(self, key: Key) -> ColumnElement[bool]:
        """The only checks that a key can reach."""
        return (checks.c.api_key == key.id) & (self._is_fresh() | checks.c.has_final)

    def reports_kept_for(self, key: Key) -> ColumnElement[bool]:
        """For a join of reports and checks."""
        return (checks.c.api_key == key.id) & (self._is_fresh() | reports.c.final_at.is_not(None))

    def enqueue(
        self,
        key: Key,
        check: Check,
        files: Sequence[Upload],
        idempotency: str | None,
        *,
        large: bool,
        take: bool,
    ) -> str:
        """The check's id, or that of the first one with this idempotency key."""
        size = sum(len(each.data) for each in files)
        row = _row(key.id, check) | {"bytes": size, "large": large}
        if take:
            row |= self._lease() | {"attempts": 1}
        if idempotency is not None:
            row |= {
                "idempotency": digest_of(idempotency),
                "fingerprint": _print(_json(check.order), files),
            }
        with writing(self.engine) as connection:
            if first := self._first(connection, key, row, files):
                return first
            self._require_room(size)
            if not take:
                self._require_place(connection, key, size)
            insert = upsert(connection, checks).values(row).on_conflict_do_nothing()
            if connection.execute(insert.returning(checks.c.id)).first() is None:
                # On PostgreSQL, another server took the same request just now.
                return self._first(connection, key, row, files) or check.id
            for at, file in enumerate(files):
                place = {"check_id": check.id, "position": at}
                connection.execute(uploads.insert(), place | dataclasses.asdict(file))
        return check.id

    def take(self, large: bool) -> Job | None:
        """Lease the oldest check that is due."""
        due = (
            select(checks)
            .where(_PENDING, checks.c.large == large, checks.c.due_at <= time.time())
            .order_by(checks.c.created_at)
            .limit(1)
        )
        with self.engine.connect() as connection:
            if connection.execute(due).first() is None:
                return None
        with writing(self.engine) as connection:
            if (row := connection.execute(due.with_for_update(skip_locked=True)).first()) is None:
                return None
            lease = checks.update().values(**self._lease(), attempts=row.attempts + 1)
            connection.execute(lease.where(checks.c.id == row.id))
            return Job(
                _check(row), row.api_key, live_key(connection, row.api_key), row.attempts + 1
            )

    def uploads_of(self, check: Check) -> list[Upload]:
        query = select(uploads).where(uploads.c.check_id == check.id).order_by(uploads.c.position)
        with self.engine.connect() as connection:
            return [Upload(row.name, row.data, row.is_text) for row in connection.execute(query)]

    def renew(self, held: Collection[str]) -> None:
        with writing(self.engine) as connection:
            connection.execute(checks.update().where(self._holds(held)).values(self._lease()))

    def put_back(self, job: Job, pause: float = 0, large: bool = False) -> None:
        """For a check that is not to blame, so the attempt does not count."""
        back = checks.update().values(
            status=Status.QUEUED.value,
            holder=None,
            due_at=time.time() + pause,
            attempts=job.attempt - 1,
            large=True if large else checks.c.large,
        )
        with writing(self.engine) as connection:
            connection.execute(back.where(self._holds([job.check.id])))

    def finish(self, job: Job, check: Check) -> None:
        """Does nothing if the lease has passed to another server, or the check was deleted."""
        finish = checks.update().where(self._holds([check.id])).values(_ending(check))
        with writing(self.engine) as connection:
            if connection.execute(finish).rowcount:
                connection.execute(uploads.delete().where(uploads.c.check_id == check.id))
                _add_results(connection, job.key_id, check)

    def record(self, key: Key, check: Check) -> None:
        """Keep a check that was answered without being queued."""
        self._require_room(sum(len(each.pdf) for each in check.results))
        with writing(self.engine) as connection:
            connection.execute(_ADD_CHECK, _row(key.id, check) | _ending(check))
            _add_results(connection, key.id, check)

    def find(self, key: Key, number: str) -> Check:
        with self.engine.connect() as connection:
            query = select(checks).where(self.kept_for(key), checks.c.id == number)
            if (row := connection.execute(query).first()) is None:
                raise not_kept("check")
            kept = self.reports_kept_for(key), reports.c.check_id == number
            query = select(reports).join(checks).where(*kept).order_by(reports.c.position)
            results = tuple(map(_result, connection.execute(query)))
        return dataclasses.replace(_check(row), results=results)

    def latest(
        self, key: Key, count: int, skip: int = 0, wanted: Filters = _ANY
    ) -> list[tuple[Check, dict[str, float]]]:
        """Newest first, each with its shares if it is of one document."""
        query = (
            select(checks, *(reports.c[name] for name in SHARES))
            .outerjoin(reports, reports.c.id == checks.c.id)
            .where(self.kept_for(key), *wanted.conditions())
            .order_by(checks.c.created_at.desc())
        )
        with self.engine.connect() as connection:
            rows = connection.execute(query.limit(count).offset(skip))
            return [(_check(row), _shares(row)) for row in rows]

    def delete(self, key: Key, number: str) -> None:
        this = self.kept_for(key), checks.c.id == number
        with writing(self.engine) as connection:
            own = select(reports.c.id).join(checks).where(*this, ~checks.c.has_final)
            end_tokens(connection, tokens.c.report.in_(own))
            if connection.execute(checks.delete().where(*this, ~checks.c.has_final)).rowcount:
                return
            if connection.execute(select(checks.c.id).where(*this)).first():
                raise GontError("report_final", "It has a final report, which is kept for good.")
        raise not_kept("check")

    def waiting(self) -> int:
        with self.engine.connect() as connection:
            return connection.execute(select(func.count()).where(_PENDING)).scalar_one()

    def has_room(self, size: int) -> bool:
        """Reports must not eat the space that keeps the index's writes from failing halfway."""
        if self.engine.name != "sqlite":
            return True
        disk = shutil.disk_usage(self.settings.data)
        return disk.free >= self.settings.index.reserve_bytes(disk.total) + 2 * size

    def sweep(self) -> bool:
        """Delete some of what has expired, and say whether there may be more."""
        old = select(checks.c.id).where(checks.c.finished_at <= self._horizon())
        with writing(self.engine) as connection:
            connection.execute(tokens.delete().where(tokens.c.expires_at <= time.time()))
            connection.execute(news.delete().where(news.c.at <= self._horizon()))
            beside_final = reports.c.check_id.in_(old.where(checks.c.has_final))
            connection.execute(reports.delete().where(beside_final, reports.c.final_at.is_(None)))
            batch = old.where(~checks.c.has_final).limit(_SWEPT_AT_ONCE)
            deletion = checks.delete().where(checks.c.id.in_(batch))
            return connection.execute(deletion).rowcount == _SWEPT_AT_ONCE

    def _is_fresh(self) -> ColumnElement[bool]:
        return _PENDING | (checks.c.finished_at > self._horizon())

    def _horizon(self) -> float:
        return time.time() - self.settings.service.retention_days * DAY

    def _lease(self) -> dict[str, object]:
        until = time.time() + self.settings.service.lease_seconds
        return {"status": Status.RUNNING.value, "holder": self.holder, "due_at": until}

    def _holds(self, numbers: Collection[str]) -> ColumnElement[bool]:
        return checks.c.id.in_(numbers) & (checks.c.holder == self.holder)

    def _first(
        self, connection: Connection, key: Key, row: dict[str, object], files: Sequence[Upload]
    ) -> str | None:
        if "idempotency" not in row:
            return None
        same = (checks.c.api_key == key.id) & (checks.c.idempotency == row["idempotency"])
        expired = checks.c.finished_at <= self._horizon()
        connection.execute(checks.update().where(same, expired).values(idempotency=None))
        first = connection.execute(select(checks).where(same)).first()
        # As it was written then: a later version of Gont writes more options.
        if first and (
            first.fingerprint != _print(first.options, files)
            or _json(options_of(first.options)) != row["options"]
        ):
            message = "This Idempotency-Key was used with another text, file or options."
            raise GontError("idempotency_conflict", message)
        return first.id if first else None

    def _require_room(self, size: int) -> None:
        if not self.has_room(size):
            raise GontError("disk_full", "The server's disk is nearly full, so nothing is kept.")

    def _require_place(self, connection: Connection, key: Key, size: int) -> None:
        limits = self.settings.service
        backlog = select(func.count(), func.coalesce(func.sum(checks.c.bytes), 0)).where(_PENDING)
        for query, share, code, whose in (
            (
                backlog.where(checks.c.api_key == key.id),
                limits.key_share,
                "too_many_requests",
                "key",
            ),
            (backlog, 1, "overloaded", "server"),
        ):
            count, held = connection.execute(query).one()
            if count and (
                count >= share * limits.queue_checks or held + size > share * limits.queue_bytes
            ):
                raise GontError(code, f"This {whose} has too many checks queued. Try again later.")


def not_kept(what: str) -> GontError:
    """The same for another client's, so that an id tells nothing."""
    return GontError("not_found", f"There is no such {what}. It may have expired.")


def _result(row: Row[Any]) -> Result:
    error = _problem(row.error)
    return Result(
        row.id, row.name, error, _shares(row), row.report, row.document, stored=row.stored
    )


def _shares(row: Row[Any]) -> dict[str, float]:
    return {} if row.borrowed is None else {name: getattr(row, name) for name in SHARES}


def _check(row: Row[Any]) -> Check:
    order = options_of(row.options)
    return Check(row.id, row.name, order, row.created_at, Status(row.status), _problem(row.error))


def _problem(written: str | None) -> Problem | None:
    return msgspec.json.decode(written, type=Problem) if written else None


def _json(value: object) -> str | None:
    return None if value is None else msgspec.json.encode(value).decode()


def _row(key: int, check: Check) -> dict[str, object]:
    return {
        "id": check.id,
        "api_key": key,
        "status": check.status.value,
        "name": check.name,
        "options": _json(check.order),
        "created_at": check.created_at,
        "external_id": check.order.external_id,
        "group": check.order.group,
    }


def _ending(check: Check) -> dict[str, object]:
    ending = {"status": check.status.value, "error": _json(check.error)}
    return ending | {"finished_at": time.time(), "holder": None}


def _print(options: str | None, files: Sequence[Upload]) -> str:
    """Of what was asked, not of how it was sent: a form's boundary differs each time."""
    contents = [(each.name, each.is_text, hashlib.sha256(each.data).hexdigest()) for each in files]
    return hashlib.sha256(
        msgspec.json.encode([msgspec.Raw(options or "null"), contents])
    ).hexdigest()


def _add_results(connection: Connection, key: int, check: Check) -> None:
    ask_again_since(connection, check.created_at)
    for at, result in enumerate(check.results):
        row = {
            name: getattr(result, name) for name in ("id", "name", "report", "document", "stored")
        }
        place = {"check_id": check.id, "position": at, "error": _json(result.error)}
        connection.execute(_ADD_REPORT, row | place | result.shares)
        if result.pdf:
            connection.execute(report_pdfs.insert(), {"report": result.id, "data": result.pdf})
        if result.matched_papers and check.order.store:
            spread_news(connection, result, check.order.store)
    if check.order.webhook:
        event: dict[str, object] = {
            "type": "check.finished",
            "id": check.id,
            "status": check.status,
        }
        event["location"] = f"/v1/checks/{check.id}"
        announce(connection, check.id, check.id, key, check.order, event)
