"""What servers see of the fetcher."""

import gzip
import ssl
import threading
import time
from email.utils import formatdate

import pytest
import trustme
from sqlalchemy import select, update

from base import address_guard
from base.errors import GontError
from crawler.manners import blocks, pacing
from crawler.middlewares.address_guard import AddressGuardMiddleware
from crawler.outcomes import Reason
from database.tables.runs import request_log, runs
from database.tables.sites import robots_files, sites
from settings.crawl import CrawlSettings
from tests.crawler.web import Reply, gaps, redirect

ANY = {None: "A page."}


def urls_on(site, count=3):
    return [f"{site.url}{n}" for n in range(count)]


def rest_of(station):
    [site] = station.execute(select(sites))
    return site.next_at - site.last_at


def test_the_defaults_are_polite():
    defaults = CrawlSettings()
    assert defaults.delay >= 1 and pacing.address_delay(defaults) >= 1
    assert defaults.allow_networks == () and defaults.robots_hours <= 24


def test_the_agent_names_gont_and_the_operator(station, web):
    site = web.site(ANY)
    station.set(contact="https://example.org/краулер")
    station.fetch(site.url)
    assert [hit.path for hit in site.hits] == ["/robots.txt", "/"]
    for hit in site.hits:
        agent = hit.headers["user-agent"].encode("latin-1").decode()
        assert "Gont/" in agent and "+https://example.org/краулер" in agent


@pytest.mark.parametrize(
    "reply",
    [
        *(Reply(status=500), Reply(status=503), Reply(status=429)),
        *(Reply(wait=1), Reply(hang_up=True), redirect("/robots.txt")),
    ],
    ids=["500", "503", "429", "silence", "hang-up", "loop"],
)
def test_no_page_is_asked_for_while_robots_is_unreachable(station, web, reply):
    site = web.site({"/robots.txt": reply, **ANY})
    station.set(timeout=0.3 if reply.wait else 30)
    assert {error.reason for error in station.fetch(*urls_on(site))} == {Reason.ROBOTS_UNREACHABLE}
    assert site.paths == []
    assert len(site.hits) <= 1 or reply.status == 302


@pytest.mark.parametrize("status", [401, 403, 404])
def test_a_missing_robots_file_allows_all_whatever_its_body(station, web, status):
    site = web.site({"/robots.txt": Reply("User-agent: *\nDisallow: /", status), **ANY})
    assert station.fetch(site.url)[0].status == 200


def test_robots_is_followed_to_another_host_and_binds_the_first(station, web):
    padding = "# padding\n" * 60_000
    other = web.site({"/rules": f"{padding}User-agent: *\nDisallow: /0\nCrawl-delay: 0.2"})
    site = web.site({"/robots.txt": redirect(f"{other.url}rules"), **ANY})
    forbidden, allowed = station.fetch(*urls_on(site, 2))
    assert (forbidden.reason, allowed.status) == (Reason.ROBOTS, 200)
    assert site.paths == ["/1"] and min(gaps(site)) >= 0.2


def test_a_redirect_obeys_the_rules_of_its_target(station, web):
    other = web.site({"/robots.txt": "User-agent: Gont/1.0\nDisallow: /", **ANY})
    site = web.site({"/": redirect(other.url)})
    assert station.fetch(site.url)[0].reason == Reason.ROBOTS
    assert other.paths == []


def test_robots_is_kept_between_runs_and_refreshed_within_a_day(station, web):
    site = web.site(dict(ANY))
    station.fetch(site.url)
    site.pages["/robots.txt"] = "User-agent: *\nDisallow: /"
    assert station.fetch(site.url)[0].status == 200
    station.execute(update(robots_files).values(fetched_at=time.time() - 86_400))
    assert station.fetch(site.url)[0].reason == Reason.ROBOTS


@pytest.mark.parametrize("line", ["Crawl-delay: 0,25", "Request-rate: 4/1s"])
def test_a_sites_own_pace_holds_with_no_delay_of_ours_and_across_runs(station, web, line):
    site = web.site({"/robots.txt": f"User-agent: *\n{line}", **ANY})
    station.fetch(site.url)
    station.fetch(site.url)
    assert len(site.hits) == 3 and min(gaps(site)) >= 0.25


def test_the_delay_holds_across_redirects_and_runs(station, web):
    site = web.site({"/0": redirect("/1"), **ANY})
    other = web.site({"/": redirect(f"{site.url}2")})
    station.set(delay=0.15)
    station.fetch(f"{site.url}0", other.url)
    station.fetch(site.url)
    assert sorted(site.paths) == ["/", "/0", "/1", "/2"] and min(gaps(site)) >= 0.15


def test_sites_at_one_address_share_its_pace(station, web):
    together = [web.site(ANY, host="127.0.2.1") for _ in range(3)]
    station.set(delay=0.15)
    station.fetch(*(site.url for site in together))
    assert len(gaps(*together)) == 5 and min(gaps(*together)) >= 0.15


def test_www_is_the_same_site(station, web, monkeypatch):
    site = web.site(ANY)
    monkeypatch.setattr(address_guard, "look_up", lambda host: [site.name.partition(":")[0]])
    station.set(delay=0.15, address_delay=0)
    station.fetch(f"http://roofs.test:{site.port}/", f"http://www.roofs.test:{site.port}/")
    assert len(site.hits) == 4 and min(gaps(site)) >= 0.15


@pytest.mark.parametrize("as_date", [False, True])
def test_a_long_retry_after_is_left_to_a_later_run(station, web, as_date):
    until = formatdate(time.time() + 3600, usegmt=True) if as_date else 3600
    site = web.site({None: Reply(status=429, headers={"Retry-After": until})})
    assert station.fetch(site.url)[0].status == 429
    assert station.fetch(site.url)[0].reason == Reason.PAUSED
    assert site.paths == ["/"] and 3500 < rest_of(station) < 3601


def test_a_short_retry_after_is_waited_out(station, web):
    site = web.site({None: Reply(status=503, headers={"Retry-After": 1})})
    station.fetch(*urls_on(site, 2))
    assert gaps(site)[-1] >= 1


def test_errors_double_the_pause_and_a_good_answer_ends_it(station, web):
    site = web.site({"/good": "A page.", None: Reply(status=500)})
    rests = []
    for path in ("bad", "bad", "good"):
        station.execute(update(sites).values(next_at=0))
        station.fetch(site.url + path)
        rests.append(rest_of(station))
    assert rests == pytest.approx([0.5, 1, 0], abs=0.01)


def test_a_slow_answer_earns_a_longer_rest(station, web):
    site = web.site({"/": Reply("A page.", wait=0.3)})
    station.set(delay=0.01)
    station.fetch(site.url)
    assert rest_of(station) >= 0.6


def test_a_slow_site_holds_up_no_other(station, web):
    others_done, were_done = threading.Event(), []
    slow = web.site({None: lambda hit: were_done.append(others_done.wait(60)) or "Late."})
    quick = web.site({"/9": lambda hit: others_done.set() or "Last.", **ANY})
    station.fetch(*urls_on(slow), *urls_on(quick, 10))
    assert were_done == [True] * 3


def test_certificates_are_verified(station, web, tmp_path):
    authority = trustme.CA()

    def site_named(name):
        context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        authority.issue_cert(name).configure_cert(context)
        return web.site(ANY, host="127.0.3.1", tls=context)

    right, wrong = site_named("127.0.3.1"), site_named("other.test")
    [refused] = station.fetch(right.url)
    assert refused.reason == Reason.TLS and "crawl.certificates" in refused.detail
    assert right.hits == []
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    station.set(certificates=tmp_path / "ca.pem")
    trusted, misnamed = station.fetch(right.url, wrong.url)
    assert (trusted.status, misnamed.reason, wrong.hits) == (200, Reason.TLS, [])
    (tmp_path / "ca.pem").write_text("Not a certificate.")
    with pytest.raises(GontError, match="no PEM certificate"):
        station.fetch(right.url)


def test_loopback_is_refused_by_default(station, web):
    site = web.site(ANY, host="127.0.0.1")
    del station.gont.settings["CRAWL__ALLOW_NETWORKS"]
    hosts = ("127.0.0.1", "localhost", "2130706433", "0x7f.1", "[::ffff:127.0.0.1]")
    errors = station.fetch(*(f"http://{host}:{site.port}/" for host in hosts))
    assert {error.reason for error in errors} == {Reason.PRIVATE_ADDRESS} and site.hits == []


def test_private_addresses_are_refused_after_dns_and_on_redirects(station, web, monkeypatch):
    inner = web.site(ANY, host="127.0.9.1")
    named = f"http://intranet.test:{inner.port}/"
    outer = web.site({"/0": redirect(inner.url), "/1": redirect(named), "/2": redirect("file:///")})
    by_robots = web.site({"/robots.txt": redirect(inner.url), **ANY})
    monkeypatch.setattr(
        address_guard, "look_up", lambda host: ["127.0.9.1" if "test" in host else host]
    )
    station.set(allow_networks='["127.0.1.0/24"]')
    *errors, to_file = station.fetch(named, by_robots.url, *urls_on(outer))
    assert [error.reason for error in errors] == [Reason.PRIVATE_ADDRESS] * 4
    assert to_file.fault == Reason.BAD_REDIRECT and inner.hits == []


def test_the_connection_itself_is_guarded(station, web, monkeypatch):
    async def skipped(self, request):
        request.meta["address"] = "127.0.1.1"

    site = web.site(ANY)
    del station.gont.settings["CRAWL__ALLOW_NETWORKS"]
    monkeypatch.setattr(AddressGuardMiddleware, "process_request", skipped)
    assert "not a public address" in station.fetch(site.url)[0].detail
    assert site.hits == []


def test_only_public_addresses_are_allowed():
    allows = address_guard.AddressGuard([]).allows
    private = "10.0.0.1 172.16.0.1 192.168.1.1 169.254.1.1 100.64.0.1 0.0.0.0 224.0.0.1 ::1 :: "
    private += "fe80::1 fc00::1 ff02::1 ::ffff:10.0.0.1 64:ff9b::a00:1 2002:a00:1::"
    assert not any(map(allows, private.split()))
    assert allows("93.184.216.34") and allows("2606:2800:220:1::1")


def test_answers_are_bounded(station, web):
    bomb = Reply(gzip.compress(b" " * 50_000_000), headers={"Content-Encoding": "gzip"})
    film = Reply(b"\0" * 100_000, headers={"Content-Type": "video/mp4"})
    site = web.site({"/0": bomb, "/1": film, "/2": redirect("/2")})
    station.set(largest_mib=1)
    large, media, loop = station.fetch(*urls_on(site))
    assert (large.reason, large.detail) == (
        Reason.TOO_LARGE,
        "Over 1048576 bytes (crawl.largest_mib).",
    )
    assert (media.is_media, media.body, loop.reason) == (True, b"", Reason.BAD_REDIRECT)


def test_a_page_that_breaks_off_is_an_error_not_a_shorter_page(station, web):
    site = web.site({"/": Reply("Half", headers={"Content-Length": 900, "Connection": "close"})})
    assert station.fetch(site.url)[0].reason == Reason.CONNECTION


def test_a_block_covers_subdomains_and_ports_and_no_lookalike(station):
    assert station.sql(blocks.block, "HTTPS://WWW.My_Site.org/page") == "my_site.org"
    for site in ("my_site.org", "a.my_site.org", "my_site.org:8080"):
        assert station.sql(blocks.blocks_on, site) == ["my_site.org"]
    for site in ("not-my_site.org", "my_site.org.ru", "my-site.org"):
        assert station.sql(blocks.blocks_on, site) == []
    with pytest.raises(GontError, match="under the block"):
        station.sql(blocks.unblock, "a.my_site.org")
    station.sql(blocks.unblock, "my_site.org")
    assert station.sql(blocks.blocks_on, "my_site.org") == []


def test_old_requests_and_runs_are_purged(station, web):
    site = web.site(ANY)
    station.fetch(f"{site.url}old")
    long_ago = time.time() - 31 * 86_400
    station.execute(update(request_log).values(at=long_ago))
    station.execute(update(runs).values(ended_at=long_ago))
    station.fetch(f"{site.url}new")
    assert [row.url for row in station.execute(select(request_log))] == [f"{site.url}new"]
    assert len(station.execute(select(runs))) == 1
