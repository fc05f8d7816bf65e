"""Two servers on one database. TEST_DATABASE_URL runs this on PostgreSQL."""

import dataclasses
import os
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlalchemy import func, select

from base.errors import GontError
from database.connect import open_database, writing
from database.tables.service import checks, reports, uploads
from gont.service.check_queue import DAY, Ledger
from gont.service.keys import Role, add_key
from gont.service.model import Check, Order, Result, Status, Upload, new_id
from settings.load import load_settings


@pytest.fixture
def ledgers(monkeypatch):
    monkeypatch.setenv("GONT_DATABASE__URL", os.environ.get("TEST_DATABASE_URL", ""))
    monkeypatch.setenv("GONT_SERVICE__QUEUE_CHECKS", "40")
    settings = load_settings()
    engine = open_database(settings)
    yield [Ledger(settings, engine, holder) for holder in ("one", "two")]
    change(engine, checks.delete())


@pytest.fixture
def key(ledgers):
    return add_key(ledgers[0].engine, new_id(), Role.CHECK, ["main"])[0]


def change(engine, statement):
    with writing(engine) as connection:
        connection.execute(statement)


def count(engine, table):
    with engine.connect() as connection:
        return connection.scalar(select(func.count()).select_from(table))


def enqueue(ledger, key, idempotency=None):
    check = Check(new_id(), "essay", Order(), time.time())
    return ledger.enqueue(key, check, [Upload("a", b"text")], idempotency, large=False, take=False)


def done(job, name):
    result = Result(job.check.id, name, None, 0.5, b"report", b"document")
    return dataclasses.replace(job.check, status=Status.DONE, results=(result,))


def test_each_check_is_taken_once(ledgers, key):
    queued = [enqueue(ledgers[0], key) for _ in range(25)]

    def take_all(ledger):
        return [job.check.id for job in iter(lambda: ledger.take(large=False), None)]

    with ThreadPoolExecutor(4) as threads:
        taken = [number for share in threads.map(take_all, ledgers * 2) for number in share]
    assert sorted(taken) == sorted(queued)


def test_one_idempotency_key_at_two_servers_is_one_check(ledgers, key):
    with ThreadPoolExecutor(6) as threads:
        assert len(set(threads.map(lambda each: enqueue(each, key, "same"), ledgers * 3))) == 1


def test_a_server_whose_lease_ran_out_cannot_finish(ledgers, key):
    one, two = ledgers
    number, stale = enqueue(one, key), one.take(large=False)
    assert two.take(large=False) is None
    change(one.engine, checks.update().values(due_at=0))
    fresh = two.take(large=False)
    one.finish(stale, done(stale, "stale"))
    assert one.find(key, number).status is Status.RUNNING
    two.finish(fresh, done(fresh, "fresh"))
    assert [result.name for result in one.find(key, number).results] == ["fresh"]
    assert count(one.engine, uploads) == 0


def test_one_key_cannot_fill_the_queue(ledgers, key):
    other = add_key(ledgers[0].engine, new_id(), Role.CHECK, ["main"])[0]
    for sender, room, code in ((key, 30, "too_many_requests"), (other, 10, "overloaded")):
        for _ in range(room):
            enqueue(ledgers[0], sender)
        with pytest.raises(GontError) as refused:
            enqueue(ledgers[1], sender)
        assert refused.value.code == code


def test_reports_expire_and_waiting_checks_do_not(ledgers, key):
    ledger, engine = ledgers[0], ledgers[0].engine
    old, job = enqueue(ledger, key, "again"), ledger.take(large=False)
    ledger.finish(job, done(job, "essay"))
    waiting, long_ago = enqueue(ledger, key), time.time() - 31 * DAY
    change(engine, checks.update().values(created_at=long_ago))
    change(engine, checks.update().filter_by(id=old).values(finished_at=long_ago))
    with pytest.raises(GontError, match="expired"):
        ledger.find(key, old)
    ledger.sweep()
    assert (count(engine, reports), ledger.find(key, waiting).status) == (0, Status.QUEUED)
    assert enqueue(ledger, key, "again") != old
