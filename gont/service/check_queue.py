"""Checks in the database: queued, leased to a server, finished, and in the end forgotten."""

import dataclasses
import hashlib
import shutil
import time
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

import msgspec
from sqlalchemy import ColumnElement, Connection, Engine, Row, func, select

from base.errors import GontError
from database.connect import upsert, writing
from database.tables.service import checks, report_pdfs, reports, tokens, uploads
from gont.service.keys import Key, digest_of, live_key
from gont.service.model import Check, CheckOptions, Result, Status, Upload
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
class CheckQueue:
    settings: Settings
    engine: Engine
    holder: str
    """This server's name on the leases that it takes."""

    def kept_for(self, key: Key) -> ColumnElement[bool]:
        """The only checks that a key can reach."""
        return (checks.c.api_key == key.id) & (_PENDING | (checks.c.finished_at > self._horizon()))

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
            row |= {"idempotency": digest_of(idempotency), "fingerprint": _print(check, files)}
        with writing(self.engine) as connection:
            if first := self._first(connection, key, row):
                return first
            self._require_room(size)
            if not take:
                self._require_place(connection, key, size)
            insert = upsert(connection, checks).values(row).on_conflict_do_nothing()
            if connection.execute(insert.returning(checks.c.id)).first() is None:
                # On PostgreSQL, another server took the same request just now.
                return self._first(connection, key, row) or check.id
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
            query = select(reports).where(reports.c.check_id == number).order_by(reports.c.position)
            results = tuple(map(_result, connection.execute(query)))
        return dataclasses.replace(_check(row), results=results)

    def latest(self, key: Key, count: int, skip: int = 0) -> list[tuple[Check, float | None]]:
        """Newest first, each with its borrowed share if it is of one document."""
        query = (
            select(checks, reports.c.borrowed)
            .outerjoin(reports, reports.c.id == checks.c.id)
            .where(self.kept_for(key))
            .order_by(checks.c.created_at.desc())
        )
        with self.engine.connect() as connection:
            rows = connection.execute(query.limit(count).offset(skip))
            return [(_check(row), row.borrowed) for row in rows]

    def delete(self, key: Key, number: str) -> None:
        with writing(self.engine) as connection:
            deletion = checks.delete().where(self.kept_for(key), checks.c.id == number)
            if not connection.execute(deletion).rowcount:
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
            deletion = checks.delete().where(checks.c.id.in_(old.limit(_SWEPT_AT_ONCE)))
            return connection.execute(deletion).rowcount == _SWEPT_AT_ONCE

    def _horizon(self) -> float:
        return time.time() - self.settings.service.retention_days * DAY

    def _lease(self) -> dict[str, object]:
        until = time.time() + self.settings.service.lease_seconds
        return {"status": Status.RUNNING.value, "holder": self.holder, "due_at": until}

    def _holds(self, numbers: Collection[str]) -> ColumnElement[bool]:
        return checks.c.id.in_(numbers) & (checks.c.holder == self.holder)

    def _first(self, connection: Connection, key: Key, row: dict[str, object]) -> str | None:
        if "idempotency" not in row:
            return None
        same = (checks.c.api_key == key.id) & (checks.c.idempotency == row["idempotency"])
        connection.execute(checks.delete().where(same, checks.c.finished_at <= self._horizon()))
        first = connection.execute(select(checks.c.id, checks.c.fingerprint).where(same)).first()
        if first and first.fingerprint != row["fingerprint"]:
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
    return Result(row.id, row.name, error, row.borrowed, row.report, row.document)


def _check(row: Row[Any]) -> Check:
    order = msgspec.json.decode(row.options, type=CheckOptions)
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
    }


def _ending(check: Check) -> dict[str, object]:
    ending = {"status": check.status.value, "error": _json(check.error)}
    return ending | {"finished_at": time.time(), "holder": None}


def _print(check: Check, files: Sequence[Upload]) -> str:
    """Of what was asked, not of how it was sent: a form's boundary differs each time."""
    contents = [(each.name, each.is_text, hashlib.sha256(each.data).hexdigest()) for each in files]
    return hashlib.sha256(msgspec.json.encode([check.order, contents])).hexdigest()


def _add_results(connection: Connection, key: int, check: Check) -> None:
    for at, result in enumerate(check.results):
        row = msgspec.to_builtins(result, builtin_types=[bytes])
        place = {"check_id": check.id, "position": at, "error": _json(result.error)}
        pdf = row.pop("pdf")
        connection.execute(_ADD_REPORT, row | place)
        if pdf:
            connection.execute(report_pdfs.insert(), {"report": result.id, "data": pdf})
    if check.order.webhook:
        announce(connection, key, check)
