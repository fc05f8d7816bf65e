import time
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime

import pytest
from sqlalchemy import update

from base.errors import GontError
from crawler.jobs import schedules
from crawler.jobs.budget import Budget
from crawler.reports.runs import recent_runs
from database.tables.runs import schedules as table
from gont.scheduler import running_schedules
from tests.crawler.web import article
from tests.waiting import wait_for

YEARLY = "0 0 29 2 *"


def missed(station, cron=YEARLY, topic="roofs", budget=None, expand=False):
    station.seed(topic=topic)
    added = station.sql(schedules.add_schedule, topic, cron, "UTC", budget or Budget(), expand)
    station.execute(update(table).filter_by(id=added.id).values(next_at=0))
    return added.id


@pytest.mark.parametrize(
    ("cron", "zone", "after", "due"),
    [
        ("30 2 * * *", "Europe/Moscow", "2027-01-01T00:00Z", "2027-01-01T23:30Z"),
        ("0 9 * * mon", "Asia/Shanghai", "2027-01-04T01:00Z", "2027-01-11T01:00Z"),
        # The clocks skip 02:30 in spring, and show it twice in autumn.
        ("30 2 * * *", "Europe/Berlin", "2027-03-27T12:00Z", "2027-03-28T01:00Z"),
        ("30 2 * * *", "Europe/Berlin", "2027-10-31T00:30Z", "2027-11-01T01:30Z"),
        ("30 2 * * *", "Europe/Berlin", "2027-10-31T01:10Z", "2027-11-01T01:30Z"),
    ],
)
def test_the_next_time(cron, zone, after, due):
    after, due = (datetime.fromisoformat(moment).timestamp() for moment in (after, due))
    assert schedules.next_time(cron, zone, after) == due


@pytest.mark.parametrize(
    "cron", ["", "* * * *", "* * * * * *", "61 * * * *", "0 0 30 2 *", "a b c d ²"]
)
def test_a_bad_line_is_refused(cron):
    with pytest.raises(GontError, match=r"not a cron line|never comes"):
        schedules.next_time(cron, "UTC", time.time())


def test_the_commands_store_and_remove_a_line(station):
    station.seed()
    gont = station.gont
    options = "--zone", "europe/moscow", "--max-pages", 9, "--max-time", "2h", "--max-bytes", "1GB"
    station.sql(schedules.add_schedule, "roofs", "@daily", "Europe/Moscow", Budget(), True)
    gont.run("schedule", "add", "roofs", " 0  0 * * *", *options)
    [line] = gont.json("schedule", "list")
    assert (line["max_pages"], line["max_seconds"], line["max_bytes"]) == (9, 7200, 10**9)
    assert line["next"].endswith("T21:00:00Z")
    gont.run("schedule", "remove", line["id"])
    assert station.sql(schedules.list_schedules) == []
    with pytest.raises(GontError, match="not a time zone"):
        station.sql(schedules.add_schedule, "roofs", YEARLY, "../Mars", Budget(), True)


def test_missed_times_fire_once_however_many_servers_ask(station):
    number = missed(station)
    with ThreadPoolExecutor(6) as threads:
        taken = list(threads.map(lambda name: station.sql(schedules.take_due, name, 60), "abcdef"))
    [winner] = [name for name, one in zip("abcdef", taken, strict=True) if one]
    station.sql(schedules.finish, number, winner, "Done.")
    assert not station.sql(schedules.any_due) and not station.sql(schedules.take_due, "a", 60)


def test_a_topic_runs_one_schedule_at_a_time(station):
    first, second, other = (
        missed(station),
        missed(station, "1 0 29 2 *"),
        missed(station, topic="x"),
    )
    taken = [station.sql(schedules.take_due, "a", 60) for _ in range(3)]
    assert [one and one.id for one in taken] == [first, other, None]
    station.sql(schedules.finish, first, "a", "Done.")
    assert station.sql(schedules.take_due, "a", 60).id == second


def test_a_dead_servers_schedule_passes_on(station):
    number = missed(station)
    station.sql(schedules.take_due, "dead", 0)
    assert station.sql(schedules.take_due, "other", 60).id == number
    assert not station.sql(schedules.keep_held, number, "dead", 60)


def test_two_servers_expand_and_crawl_once_within_the_budget(station, web, monkeypatch):
    site = web.site({None: lambda hit: article(hit.path, [f"/{n}" for n in range(9)])})
    station.seed(site.url)
    missed(station, budget=Budget(pages=3, seconds=1000), expand=True)
    for name, value in station.gont.environment.items():
        monkeypatch.setenv(name, value)
    with running_schedules(station.settings), running_schedules(station.settings):
        result = wait_for(lambda: station.sql(schedules.list_schedules)[0].last_result)
    assert result.startswith("Run 2 (page budget") and "3 added" in result
    assert [run.kind for run in station.sql(recent_runs)] == ["crawl", "expand"]
