import time
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime

import pytest
from sqlalchemy import update

from base.errors import GontError
from crawler.jobs import on_demand, queue, schedules
from crawler.jobs.budget import Budget
from crawler.reports.runs import recent_runs
from crawler.topics.lifecycle import rename_topic, retire_topic
from database.tables.runs import schedules as table
from gont.scheduler import running_schedules
from tests.crawler.web import Reply, article
from tests.waiting import wait_for

pytestmark = pytest.mark.slow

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


def take(station, holder, seconds=60):
    station.sql(schedules.queue_due)
    return station.sql(queue.take_job, holder, seconds)


def refused(station, *call):
    with pytest.raises(GontError) as refusal:
        station.sql(*call)
    return refusal.value.code


def test_a_schedule_is_not_replaced_unasked_and_takes_no_limit_of_0(station):
    station.seed()
    add = schedules.add_schedule, "roofs"
    first = station.sql(*add, f'"{YEARLY}"', "UTC", Budget(5), True)
    assert refused(station, *add, YEARLY, "utc", Budget(), True) == "schedule_exists"
    for budget in (Budget(0), Budget.typed(None, "0 мин", None), Budget.typed(None, None, "0,1")):
        assert refused(station, *add, "@daily", "UTC", budget, True) == "bad_budget"
    second = station.sql(*add, "@daily", "UTC", Budget.typed(1, "2 ч", "5 МБ"), True)
    edit = schedules.edit_schedule, second.id
    assert refused(station, *edit, YEARLY, "UTC", Budget(), True) == "schedule_exists"
    [edited] = station.gont.json("schedule", "edit", second.id, "--cron", "@weekly")
    assert (edited["cron"], edited["max_seconds"], edited["max_bytes"]) == ("0 0 * * 0", 7200, 5e6)
    assert station.sql(schedules.find_schedule, first.id) == first


def test_missed_times_fire_once_however_many_servers_ask(station):
    missed(station)
    with ThreadPoolExecutor(6) as threads:
        taken = list(threads.map(lambda name: take(station, name), "abcdef"))
    [(winner, job)] = [pair for pair in zip("abcdef", taken, strict=True) if pair[1]]
    station.sql(queue.finish, job.id, winner, "Done.")
    assert not station.sql(schedules.any_due) and not take(station, "a")


def test_a_topic_has_one_job_at_a_time(station):
    first, second = missed(station), missed(station, "1 0 29 2 *")
    other = missed(station, topic="x")
    taken = [take(station, "a") for _ in range(3)]
    assert [one and one.schedule for one in taken] == [first, other, None]
    assert refused(station, schedules.run_now, first) == "already_running"
    assert refused(station, on_demand.start_job, "roofs", False, True) == "already_running"
    assert refused(station, rename_topic, "roofs", "tiles") == "already_running"
    station.sql(queue.finish, taken[0].id, "a", "Done.")
    assert take(station, "a").schedule == second


def test_a_dead_servers_job_passes_on(station):
    missed(station)
    job = take(station, "dead", 0)
    assert take(station, "other").id == job.id
    assert not station.sql(queue.keep_held, job.id, "dead", 60)


def test_a_retired_topic_is_not_crawled_until_it_is_brought_back(station, web):
    site = web.site({"/": article(1)})
    station.seed(site.url)
    number = missed(station)
    station.sql(retire_topic, "roofs")
    assert take(station, "a") is None and station.crawl().fetched == 0 and site.hits == []
    assert refused(station, schedules.run_now, number) == "topic_retired"
    station.sql(retire_topic, "roofs", False)
    assert station.crawl().added == 1
    station.sql(rename_topic, "roofs", "Roofs")
    assert take(station, "a").topic == "Roofs"


def endless(web, wait):
    def answer(hit):
        return Reply(article(hit.path, [f"{hit.path}{n}" for n in range(3)]), wait=wait)

    return web.site({None: answer})


def test_a_restart_keeps_the_page_limit_and_a_stop_keeps_the_schedule(station, web, monkeypatch):
    site = endless(web, 0.2)
    station.seed(site.url)
    number = missed(station, budget=Budget(pages=20))
    for name, value in station.gont.environment.items():
        monkeypatch.setenv(name, value)

    def job():
        return station.sql(schedules.find_schedule, number).job

    with running_schedules(station.settings):
        wait_for(lambda: len(site.paths) >= 3)
    assert len(site.paths) < 20
    with running_schedules(station.settings):
        wait_for(lambda: job().state == "finished")
        assert (len(site.paths), len(job().runs)) == (20, 2)
        station.sql(schedules.edit_schedule, number, YEARLY, "UTC", Budget(), False)
        station.sql(schedules.run_now, number)
        [run] = wait_for(lambda: job().runs)
        assert station.sql(queue.stop_runs, run) == [run]
        wait_for(lambda: job().state == "stopped")
    assert refused(station, queue.stop_runs, run) == "not_running"
    assert not station.sql(queue.any_free) and not station.sql(schedules.any_due)


def test_a_commands_crawl_is_stopped_from_another_process(station, web):
    site = endless(web, 0.2)
    station.seed(site.url)
    with station.gont.start("crawl", "--max-time", 100) as crawling:
        wait_for(lambda: site.paths)
        assert station.gont.json("runs", "stop") == [{"run": 1}]
    assert (crawling.returncode, station.gont.json("runs", 1)[0]["ending"]) == (130, "interrupted")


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
