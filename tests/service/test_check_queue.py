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
from gont.actions.rights import Role
from gont.service.check_queue import DAY, CheckQueue
from gont.service.keys import add_key
from gont.service.model import SHARES, Check, CheckOptions, Result, Status, Upload, new_id
from settings.load import load_settings


@pytest.fixture
def queues(monkeypatch):
    monkeypatch.setenv("GONT_DATABASE__URL", os.environ.get("TEST_DATABASE_URL", ""))
    monkeypatch.setenv("GONT_SERVICE__QUEUE_CHECKS", "40")
    settings = load_settings()
    engine = open_database(settings)
    yield [CheckQueue(settings, engine, holder) for holder in ("one", "two")]
    change(engine, checks.delete())


@pytest.fixture
def key(queues):
    return add_key(queues[0].engine, new_id(), Role.CHECK, ["main"])[0]


def change(engine, statement):
    with writing(engine) as connection:
        connection.execute(statement)


def count(engine, table):
    with engine.connect() as connection:
        return connection.scalar(select(func.count()).select_from(table))


def enqueue(queue, key, idempotency=None):
    check = Check(new_id(), "essay", CheckOptions(), time.time())
    return queue.enqueue(key, check, [Upload("a", b"text")], idempotency, large=False, take=False)


def done(job, name):
    result = Result(job.check.id, name, None, dict.fromkeys(SHARES, 0.25), b"report", b"document")
    return dataclasses.replace(job.check, status=Status.DONE, results=(result,))


def test_each_check_is_taken_once(queues, key):
    queued = [enqueue(queues[0], key) for _ in range(25)]

    def take_all(queue):
        return [job.check.id for job in iter(lambda: queue.take(large=False), None)]

    with ThreadPoolExecutor(4) as threads:
        taken = [number for share in threads.map(take_all, queues * 2) for number in share]
    assert sorted(taken) == sorted(queued)


def test_one_idempotency_key_at_two_servers_is_one_check(queues, key):
    with ThreadPoolExecutor(6) as threads:
        assert len(set(threads.map(lambda each: enqueue(each, key, "same"), queues * 3))) == 1


def test_a_server_whose_lease_ran_out_cannot_finish(queues, key):
    one, two = queues
    number, stale = enqueue(one, key), one.take(large=False)
    assert two.take(large=False) is None
    change(one.engine, checks.update().values(due_at=0))
    fresh = two.take(large=False)
    one.finish(stale, done(stale, "stale"))
    assert one.find(key, number).status is Status.RUNNING
    two.finish(fresh, done(fresh, "fresh"))
    assert [result.name for result in one.find(key, number).results] == ["fresh"]
    assert count(one.engine, uploads) == 0


def test_one_key_cannot_fill_the_queue(queues, key):
    other = add_key(queues[0].engine, new_id(), Role.CHECK, ["main"])[0]
    for sender, room, code in ((key, 30, "too_many_requests"), (other, 10, "overloaded")):
        for _ in range(room):
            enqueue(queues[0], sender)
        with pytest.raises(GontError) as refused:
            enqueue(queues[1], sender)
        assert refused.value.code == code


def test_reports_expire_and_waiting_checks_do_not(queues, key):
    queue, engine = queues[0], queues[0].engine
    old, job = enqueue(queue, key, "again"), queue.take(large=False)
    queue.finish(job, done(job, "essay"))
    waiting, long_ago = enqueue(queue, key), time.time() - 31 * DAY
    change(engine, checks.update().values(created_at=long_ago))
    change(engine, checks.update().filter_by(id=old).values(finished_at=long_ago))
    with pytest.raises(GontError, match="expired"):
        queue.find(key, old)
    queue.sweep()
    assert (count(engine, reports), queue.find(key, waiting).status) == (0, Status.QUEUED)
    assert enqueue(queue, key, "again") != old


def test_a_final_report_outlives_the_rest_of_its_batch(queues, key):
    queue, engine = queues[0], queues[0].engine
    number, job = enqueue(queue, key, "once"), queue.take(large=False)
    [result] = (check := done(job, "essay")).results
    results = tuple(dataclasses.replace(result, id=f"{number}-{at}") for at in (1, 2))
    queue.finish(job, dataclasses.replace(check, results=results))
    change(engine, reports.update().filter_by(id=f"{number}-2").values(final_at=1))
    change(engine, checks.update().values(finished_at=time.time() - 31 * DAY, has_final=True))
    assert [each.position for each in queue.find(key, number).results] == [2]
    assert enqueue(queue, key, "once") != number
    queue.sweep()
    assert (count(engine, reports), len(queue.find(key, number).results)) == (1, 1)
