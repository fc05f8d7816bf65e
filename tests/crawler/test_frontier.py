"""The order of the frontier, and several runs sharing it."""

import asyncio
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest
from sqlalchemy import select, update

from base.errors import GontError
from crawler.frontier.choice import UrlChooser
from crawler.frontier.priority import Link, lead_for, promise
from crawler.frontier.record import postpone, record
from crawler.frontier.visits import Visit
from crawler.jobs.runs import bury_dead, start_run
from crawler.manners import pacing
from crawler.outcomes import Outcome, Reason
from crawler.runner import run_spider
from database.tables.runs import runs
from database.tables.sites import sites
from tests.crawler.station import Fetching
from tests.crawler.web import gaps


class Crawler:
    """A run that takes URLs and says what came of them, without fetching."""

    def __init__(self, station, stack):
        self.station, self.settings = station, station.settings.crawl
        self.run = stack.enter_context(start_run(station.settings, "crawl"))
        self.chooser = UrlChooser(self.run.id, None, self.settings)

    def take(self, most=1, pages_left=None):
        return self.station.sql(self.chooser.take, most, pages_left)

    def finish(self, taken, outcome=Outcome.ADDED, links=()):
        site = taken.lease.name
        leads = [lead_for(Link(f"http://{site}/{path}"), site, worth) for path, worth in links]
        visit = Visit(outcome, fetched=True, leads=leads)
        self.station.sql(pacing.update_lease, self.run.id, taken.lease.site, {"leased_by": None})
        self.station.sql(record, self.run.id, site, taken.row, visit, self.settings)


@pytest.fixture
def crawler(station):
    with ExitStack() as stack:
        yield lambda: Crawler(station, stack)


def test_a_link_is_worth_more_for_its_anchor_its_page_and_its_url():
    plain = Link("http://a.test/x")
    usual = promise(plain, 1, 0.1, 0.1)
    assert promise(plain, 1, 0.9, 0.1) > promise(plain, 1, 0.1, 0.9) > usual
    assert promise(Link("http://a.test/x.pdf"), 1, 0.1, 0.1) > usual > promise(plain, 5, 0.1, 0.1)
    assert usual > promise(Link("http://a.test/login"), 1, 0.1, 0.1)


def test_the_best_url_of_all_sites_goes_first(station, crawler):
    station.seed("http://a.test/", "http://b.test/")
    one = crawler()
    worths = {"a.test": [("4", 0.01), ("1", 10)], "b.test": [("2", 1), ("3", 0.1)]}
    for taken in one.take(2):
        one.finish(taken, links=worths[taken.lease.name])
    order = []
    while found := one.take():
        order.append(found[0].row.url[-1])
        one.finish(found[0])
    assert order == list("1234")


def test_a_site_that_yields_gets_the_budget(station, crawler):
    station.seed("http://rich.test/", "http://poor.test/")
    one, spent = crawler(), []
    for taken in one.take(2):
        one.finish(taken, Outcome.REFUSED, [(n, 1) for n in range(50)])
    while len(spent) < 30:
        for taken in one.take(2, 30 - len(spent)):
            spent.append(taken.lease.name)
            one.finish(taken, Outcome.ADDED if spent[-1] == "rich.test" else Outcome.REFUSED)
    assert spent.count("rich.test") >= 20


def test_crawlers_never_hold_one_site_or_take_one_url(station, crawler):
    station.seed(*(f"http://{n}.test/" for n in range(6)))
    held, seen = {}, []

    def work(one):
        while station.sql(one.chooser.next_chance) is not None:
            for taken in one.take(2):
                assert held.setdefault(taken.lease.name, one) is one
                seen.append(taken.row.url)
                time.sleep(0.002)
                del held[taken.lease.name]
                one.finish(taken, links=[(n, 1) for n in range(9)])

    with ThreadPoolExecutor() as threads:
        list(threads.map(work, [crawler() for _ in range(3)]))
    assert len(seen) == len(set(seen)) == 60


def test_a_silent_crawlers_sites_pass_on_after_a_rest_and_it_asks_no_more(station, crawler):
    station.set(delay=5)
    station.seed("http://a.test/")
    silent, other = crawler(), crawler()
    [taken] = silent.take()
    station.sql(bury_dead, other.settings)
    assert other.take() == [] and station.sql(other.chooser.next_chance) is not None

    station.execute(update(runs).filter_by(id=silent.run.id).values(alive_until=time.time() - 1))
    before = time.time()
    station.sql(bury_dead, other.settings)
    assert station.execute(select(sites))[0].next_at >= before + 5
    station.execute(update(sites).values(next_at=0))
    assert other.take()[0].row.url == taken.row.url

    silent.run.beat_at -= 60
    with pytest.raises(GontError, match="silent for too long"):
        asyncio.run(silent.run.require_alive())


def test_a_postponed_site_is_left_by_every_run_under_way(station, crawler):
    station.seed("http://a.test/")
    first, second = crawler(), crawler()
    [taken] = first.take()
    station.sql(pacing.release_all, first.run.id, 0)
    station.sql(postpone, first.run.id, taken.row, Visit(Outcome.FAILED, Reason.DNS))
    assert [station.sql(one.chooser.next_chance) for one in (first, second)] == [None, None]
    assert crawler().take()


def test_runs_side_by_side_keep_one_pace(station, web):
    site = web.site({None: "A page."})
    station.set(delay=0.1, address_delay=0)
    settings = station.settings

    def work(number):
        wanted = [f"{site.url}{number}{n}" for n in range(3)]
        spider = run_spider(Fetching, settings, urls=wanted, results={})
        return [answer.status for answer in spider.results.values()]

    with ThreadPoolExecutor() as threads:
        assert list(threads.map(work, range(3))) == [[200] * 3] * 3
    assert min(gaps(site)) >= 0.1
