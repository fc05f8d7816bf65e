"""Proxies, browsers, broken links, wrong clocks and large answers."""

import subprocess
import time

import psutil
import pytest
from sqlalchemy import select, update

from base import address_guard
from base.errors import GontError
from base.urls import absolute_url
from crawler.expand import expand
from crawler.manners import pacing
from crawler.manners.answers import Answer
from crawler.outcomes import Reason
from crawler.reports.sites import sites_in_trouble
from database.tables.frontier import urls
from database.tables.runs import runs
from database.tables.sites import addresses, robots_files, sites
from tests.crawler.web import Reply, article, gaps, page, prose

YEAR = 365 * 86400


def test_a_proxy_carries_every_request_and_the_guard_still_holds(station, web):
    wanted, inner = web.site(), web.site(host="127.0.9.1")
    proxy = web.site(
        {None: lambda hit: None if "robots" in hit.path else "Here."}, host="127.0.8.1"
    )
    station.set(proxy=proxy.url.replace("//", "//ann:secret@"), allow_networks='["127.0.1.0/24"]')
    carried, refused = station.fetch(wanted.url, inner.url)
    assert (carried.body, refused.reason) == (b"Here.", Reason.PRIVATE_ADDRESS)
    assert [hit.path for hit in proxy.hits] == [f"{wanted.url}robots.txt", wanted.url]
    assert proxy.hits[0].headers["proxy-authorization"] == "Basic YW5uOnNlY3JldA=="
    assert wanted.hits == inner.hits == []


def test_the_environments_proxy_is_not_used(station, web, monkeypatch):
    site, proxy = web.site({"/": "Here."}), web.site()
    monkeypatch.setenv("http_proxy", proxy.url)
    monkeypatch.setenv("no_proxy", "")
    assert station.fetch(site.url)[0].status == 200 and proxy.hits == []


def test_a_browser_runs_a_named_sites_scripts_with_our_manners(station, web):
    inner = web.site({None: "Secret."}, host="127.0.9.1")
    script = f"""
        for (const url of ["/private", "{inner.url}"]) fetch(url).catch(() => null);
        try {{ new WebSocket("ws://{inner.name}/") }} catch {{}}
        fetch("/text").then(answer => answer.text()).then(text => {{ root.innerText = text }});
    """
    shell = '<html><body><p id="root"></p><img src="/a.png"><script src="/app.js"></script></html>'
    pages = {
        "/robots.txt": "User-agent: *\nDisallow: /private\nCrawl-delay: 0.1",
        "/essay": shell,
        "/app.js": Reply(script, headers={"Content-Type": "text/javascript"}),
        "/text": Reply(prose(1), headers={"Content-Type": "text/plain; charset=utf-8"}),
    }
    named, other = web.site(pages), web.site(pages)
    station.set(render_sites=f'["{named.name}"]', allow_networks='["127.0.1.0/24"]')
    station.seed(f"{named.url}essay", f"{other.url}essay")
    station.crawl()
    assert [one.description.url for one in station.documents()] == [f"{named.url}essay"]
    assert (named.paths, other.paths) == (["/essay", "/app.js", "/text"], ["/essay"])
    assert min(gaps(named)) >= 0.1 and inner.hits == []


def test_broken_links_do_not_put_a_working_site_to_rest(station, web, monkeypatch):
    usual = pacing.pause_after
    monkeypatch.setattr(pacing, "pause_after", lambda *facts: usual(*facts) / 100)
    broken = {f"/{n}": Reply(status=500) for n in range(10, 22)}
    site = web.site(broken | {"/": page(links=[*broken, "/99"]), "/99": article(1)})
    down = web.site({"/": page(links=list(broken)), None: Reply(status=500)})
    front = down.pages["/"]
    down.pages["/"] = lambda hit: front if down.paths == ["/"] else Reply(status=500)
    station.set(longest_wait=1)
    station.seed(site.url, down.url)
    assert station.crawl().added == 1
    assert len(down.paths) <= 1 + pacing.QUICK_TRIES + 1


def test_a_clock_that_ran_a_year_ahead_is_forgiven(station, web):
    site = web.site({"/": page(links=["/1", "/2"]), None: lambda hit: article(hit.path)})
    station.set(delay=0.01)
    station.seed(site.url)
    station.crawl(pages=2)
    for table, names in (
        (sites, "last_at next_at"),
        (addresses, "next_at"),
        (robots_files, "fetched_at"),
        (urls, "visited_at seen_at due_at"),
        (runs, "started_at alive_until ended_at"),
    ):
        station.execute(update(table).values({n: table.c[n] + YEAR for n in names.split()}))
    assert station.crawl().added == 1
    assert [hit.path for hit in site.hits].count("/robots.txt") == 2
    assert max(row.due_at for row in station.execute(select(urls))) < time.time() + 8 * 86400


def test_large_answers_share_one_budget_of_memory(station, web):
    body = b"\0\1" * (12 << 20)
    many = [web.site({"/": Reply(body, headers={"Content-Type": "x/y"})}) for _ in range(16)]
    station.set(memory_mib=8)
    station.seed(*(site.url for site in many))
    with station.gont.start("crawl", stdout=subprocess.DEVNULL) as crawl:
        watched, sizes = psutil.Process(crawl.pid), []
        while crawl.poll() is None:
            if any(site.paths for site in many):
                sizes.append(watched.memory_info().rss)
            time.sleep(0.01)
    assert crawl.returncode == 0 and all(site.paths == ["/"] for site in many)
    assert max(sizes) - sizes[0] < len(many) * len(body) * 0.7


def test_a_crawl_beyond_loopback_needs_a_contact(station, web, monkeypatch):
    # The name is never connected to: the refusal comes first.
    monkeypatch.setattr(address_guard, "look_up", lambda host: ["192.0.2.1"])
    station.seed("http://roofs.test/")
    for start in (station.crawl, lambda: expand(station.settings, "roofs")):
        with pytest.raises(GontError, match="GONT_CRAWL__CONTACT"):
            start()
    assert station.execute(select(runs)) == []


def test_a_site_that_turns_an_expansion_away_is_in_trouble(station, web):
    busy, dead = web.site({None: Reply(status=503)}), web.site()
    seed = web.site({"/": article(1, [busy.url, dead.url])})
    dead.close()
    station.seed(seed.url)
    expand(station.settings, "roofs")
    found = {site.site: site.trouble for site in station.sql(sites_in_trouble)}
    assert found == {busy.name: "server_error"}


@pytest.mark.parametrize("host", ["пример.рф", "%D0%BF%D1%80%D0%B8%D0%BC%D0%B5%D1%80.%d1%80%d1%84"])
def test_a_cyrillic_host_in_links_and_redirects(host):
    url, ascii_url = f"http://{host}/a", "http://xn--e1afmkfd.xn--p1ai/a"
    answer = Answer("http://a.test/", 301, {"location": url.encode().decode("latin-1")}, b"")
    assert absolute_url(url, "http://a.test/") == answer.spelt_location == ascii_url
