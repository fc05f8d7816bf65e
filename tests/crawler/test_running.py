"""Stopping, killing, blocking and budgeting a crawl, through the command."""

import json
import os
import pty
import signal
import subprocess
import threading
from contextlib import suppress

import pytest
from sqlalchemy import select

from base.errors import GontError
from crawler.index_writer import IndexWriter
from crawler.reports.runs import recent_runs
from database.tables.frontier import urls
from tests.crawler.web import Reply, article, page
from tests.waiting import wait_for

PAGES = 30


def chained(web, count=PAGES):
    """A page is linked to only by its parent, so a lost page loses others too."""
    pages = {
        f"/{n}": article(n, [f"/{m}" for m in (2 * n + 1, 2 * n + 2) if m < count])
        for n in range(count)
    }
    return web.site({"/": page(links=["/0"]), **pages})


def hold(site, path):
    """Keeps the answer to a path back. Gives two events: it was asked for, and it may go."""
    asked, released, body = threading.Event(), threading.Event(), site.pages[path]
    site.pages[path] = lambda hit: (asked.set(), released.wait(120), body)[-1]
    return asked, released


def test_after_ctrl_c_and_kill_9_the_same_documents_are_there(station, web):
    site = chained(web)
    station.set(lease_seconds=1000)
    station.seed(site.url)
    for path, stop, status in (("/5", signal.SIGINT, 130), ("/14", signal.SIGKILL, -9)):
        asked, released = hold(site, path)
        with station.gont.start("crawl", stdout=subprocess.PIPE, stderr=subprocess.PIPE) as crawl:
            wait_for(asked.is_set)
            if stop == signal.SIGINT:
                assert station.crawl().ending == "already_running"
            crawl.send_signal(stop)
            output, errors = crawl.communicate()
        released.set()
        assert crawl.returncode == status and "Traceback" not in errors
        if stop == signal.SIGINT:
            assert "interrupted" in output
            assert not station.execute(select(urls).where(urls.c.state == "taken"))
    station.crawl()
    names = sorted(document.description.url for document in station.documents())
    assert names == sorted(f"{site.url}{n}" for n in range(PAGES))
    endings = [run.ending for run in station.sql(recent_runs)]
    assert endings == ["finished", "died", "already_running", "interrupted"]


def test_a_page_that_the_index_refuses_to_store_is_not_done(station, web, monkeypatch):
    async def full(*_):
        raise GontError("disk_full", "The disk is full.")

    site = web.site({"/": article(1)})
    station.seed(site.url)
    monkeypatch.setattr(IndexWriter, "add", full)
    with pytest.raises(GontError):
        station.crawl()
    assert station.why(site.url).state == "queued"
    assert [(run.ending, run.note) for run in station.sql(recent_runs)] == [
        ("error", "The disk is full.")
    ]


def test_a_block_stops_a_running_crawl_which_shows_its_progress(station, web):
    site, other = chained(web), chained(web, 3)
    station.seed(site.url, other.url)
    asked, released = hold(site, "/2")
    ours, terminal = pty.openpty()
    station.gont.settings["CRAWL__CONTACT"] = "me@example.org"
    shown = []

    def watch():
        with suppress(OSError):
            while chunk := os.read(ours, 4096):
                shown.append(chunk)

    with station.gont.start("crawl", "--json", stdout=subprocess.PIPE, stderr=terminal) as crawl:
        os.close(terminal)
        threading.Thread(target=watch, daemon=True).start()
        wait_for(asked.is_set)
        station.gont.run("sites", "block", site.name, "--reason", "They wrote.")
        before = len(site.hits)
        released.set()
        summary = json.loads(crawl.communicate()[0])
    assert len(site.hits) == before and len(other.paths) == 4
    assert f"Blocked: {site.name}" in summary["note"]
    wait_for(lambda: b"added" in b"".join(shown))
    os.close(ours)
    [blocked] = station.gont.json("sites", "--trouble")
    assert (blocked["site"], blocked["detail"]) == (site.name, "They wrote.")


def test_budgets_of_pages_bytes_and_time(station, web):
    site = chained(web)
    station.seed(site.url)
    by_pages = station.crawl(pages=4)
    assert (by_pages.ending, by_pages.fetched, len(site.paths)) == ("page_budget", 4, 4)
    by_bytes = station.crawl(bytes=1)
    assert (by_bytes.ending, by_bytes.fetched) == ("byte_budget", 1)
    site.pages.clear()
    site.pages[None] = Reply(wait=100)
    assert station.crawl(seconds=0.3).ending == "time_budget"


def test_a_long_pause_is_left_to_the_next_run_and_holds_for_other_topics(station, web):
    site = web.site({"/robots.txt": "User-agent: *\nCrawl-delay: 3600", None: article(1)})
    station.seed(site.url)
    station.seed(f"{site.url}walls", topic="walls")
    for topic in ("roofs", "walls"):
        assert "Resting, until" in station.crawl(topic).note
    assert [hit.path for hit in site.hits] == ["/robots.txt"]
