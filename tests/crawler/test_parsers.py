"""robots.txt, URLs, lists of URLs and Retry-After: what they mean; no input breaks them."""

import gzip
import math
import random
import time
from email.utils import formatdate
from urllib.parse import quote

import pytest

from base import urls
from base.errors import GontError
from crawler.frontier.harvests import records_url
from crawler.jobs.budget import Budget
from crawler.manners.answers import Answer
from crawler.manners.pacing import retry_after
from crawler.manners.robots import LARGEST_BYTES, LONGEST_DELAY, Robots
from crawler.parsing.lists import read_list
from crawler.parsing.pages import read_page
from settings.reading import ReadingSettings
from tests.crawler.web import article, feed, oai_records, sitemap

SITE = "http://roofs.test"
ROUNDS = 1500
ODDITIES = [
    *(b"\0", b"\xff", b"\xed\xa0\x80", b"\n", b"\r", b"\x0b", b" ", b"%", b"%00", b"%ff"),
    *(b":", b"//", b"@", b"?", b"&", b"#", b"*", b"$", b"\\", b"..", b"<", b">", b"&#0;"),
    *(b"[", b"]", b"-", b"+"),
    *(b"9" * 400, b"nan", b"1e999", b"0", b"xn--", "я℀İ²٣。".encode(), b";jsessionid=", b"<!--"),
]  # fmt: skip


def mutations(samples, rounds=ROUNDS):
    choose = random.Random(1)
    for _ in range(rounds):
        data = choose.choice(samples)
        data = bytearray(data.encode() if isinstance(data, str) else data)
        for _ in range(choose.randint(1, 4)):
            at, start = choose.randint(0, len(data)), choose.randint(0, len(data))
            piece = choose.choice([*ODDITIES, b"", choose.randbytes(2), data[start : start + 20]])
            data[at : at + choose.choice([0, 0, 1, 8])] = piece
        yield bytes(data)


def assert_usable(url):
    assert url.isascii() and url.isprintable() and " " not in url and len(url) <= urls.LONGEST_URL
    assert urls.absolute_url(url) is not None
    assert url.startswith(urls.origin_of(url) + "/") and urls.host_of(url) in url
    assert len(urls.site_of(url)) <= 270 and len(urls.shape_of(url)) <= 200
    assert 0 <= urls.url_id(url) < 2**63


@pytest.mark.parametrize(
    ("body", "forbidden", "allowed"),
    [
        (b"\xef\xbb\xbfUser-agent: *\nDisallow: /a", "/a", "/b"),
        ("User-agent: *\r\nDisallow: /a".encode("utf-16"), "/a", "/b"),
        (b"User-agent: *\nDisallow: /b\n\nUser-agent: Gont/1.0\nDisallow: /a", "/a", "/b"),
        (b"User-agent: Mozilla\nAllow: /\nUser-agent: GONT\nDisallow: /a", "/a", "/b"),
        (b"User-agent: gontbot\nDisallow: /\nUser-agent: *\nDisallow: /a", "/a", "/b"),
        (b"User-agent: gont\nSitemap: /s\nUser-agent: x\nDisallow: /a", "/a", "/b"),
        (b"User-agent: gont\nDisallow: /a\nUser-agent: gont\nAllow: /a/b", "/a/c", "/a/b"),
        (b"User-agent: *\nDisallow: /\nAllow: /p\nDisallow: /p", "/q", "/p"),
        (b"User-agent: *\nDisallow: /*.pdf$", "/a/b.pdf", "/a/b.pdf?x"),
        (b"Disallow: /b\nUser-agent: *\nDisallow: /%7Ea # note", "/~a", "/b"),
    ],
)
def test_robots_rules(body, forbidden, allowed):
    robots = Robots(body)
    assert not robots.allows(SITE + forbidden) and robots.allows(SITE + allowed)


@pytest.mark.parametrize("saved_as", ["utf-8", "cp1251", "koi8-r"])
def test_a_cyrillic_rule_means_that_path_in_either_spelling_and_no_other(saved_as):
    forbidding = Robots("User-agent: *\nDisallow: /тайна".encode(saved_as))
    allowing = Robots("User-agent: *\nDisallow: /\nAllow: /тайна".encode(saved_as))
    for linked_as in ("utf-8", saved_as):
        named, other = (f"{SITE}/{quote(w, encoding=linked_as)}" for w in ("тайна/1", "книга/1"))
        assert not forbidding.allows(named) and forbidding.allows(other)
        assert allowing.allows(named) and not allowing.allows(other)


def test_half_a_rule_at_the_size_limit_is_dropped():
    head = b"User-agent: *\nDisallow: /a\n#".ljust(LARGEST_BYTES - 12, b"x")
    robots = Robots(head + b"\nDisallow: /")
    assert robots.allows(f"{SITE}/b") and not robots.allows(f"{SITE}/a")


@pytest.mark.parametrize(
    ("lines", "seconds"),
    [
        ("Crawl-delay: 2", 2),
        ("Crawl-delay: 0,5", 0.5),
        ("crawl-delay: 10 seconds", 10),
        ("Crawl-delay: 9\nCrawl-delay: 2", 9),
        ("Request-rate: 1 / 5", 5),
        ("Request-rate: 30/1m\nCrawl-delay: 1", 2),
        ("Crawl-delay: soon", 0),
        ("Crawl-delay: 1e30", LONGEST_DELAY),
        ("Disallow:\nUser-agent: other\nCrawl-delay: 50", 0),
    ],
)
def test_robots_pace(lines, seconds):
    assert Robots(f"User-agent: *\n{lines}".encode()).delay == seconds


def test_any_robots_file_can_be_read_and_explained():
    sample = (
        "User-agent: gont\nDisallow: /тайна*$\nAllow: /a/%D1%8F\nDisallow: /a\nCrawl-delay: 1\n"
    )
    sample += "Request-rate: 1/5m 0100-0200\nSitemap: http://roofs.test/s.xml\n"
    for body in mutations([sample, sample.encode("cp1251"), sample.encode("utf-16")]):
        robots = Robots(body)
        assert 0 <= robots.delay <= LONGEST_DELAY
        assert robots.allows(f"{SITE}/a/%FF") == (robots.deciding_rule(f"{SITE}/a/%FF") is None)
        "".join(robots.lines()).encode()


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("Example.ORG", "http://example.org/"),
        (" example.org:8080/a#b ", "http://example.org:8080/a"),
        ("https://user:secret@example.org.:443/a/../b", "https://example.org/b"),
        ("пример.рф/я", "http://xn--e1afmkfd.xn--p1ai/%D1%8F"),
        ("example.org/a;jsessionid=1?utm_source=x&id=2&PHPSESSID=3", "http://example.org/a?id=2"),
        ("example.org/?a=1&amp;amp;b=2", "http://example.org/?a=1&b=2"),
        ("example.org/?sid=1234", "http://example.org/?sid=1234"),
        ("example.org/%F2%E0", "http://example.org/%F2%E0"),
    ],
)
def test_urls_as_people_type_them(typed, meant):
    assert urls.typed_url(typed) == meant


@pytest.mark.parametrize(
    "typed", ["", "file:///a", "ftp://a.org", "mailto:a@b.org", "a b", "http://"]
)
def test_what_is_no_web_address_is_refused(typed):
    with pytest.raises(GontError, match="not a web address"):
        urls.typed_url(typed)


@pytest.mark.parametrize(
    ("reference", "meant"),
    [
        ("c", "/%D1%8F/a%2Fb%3F/c"),
        ("../c d", "/%D1%8F/c%20d"),
        ("?page=2", "/%D1%8F/a%2Fb%3F/%F2.html?page=2"),
        ("..\\c\n.html", "/%D1%8F/c.html"),
        ("//roofs.test", "/"),
    ],
)
def test_relative_links_mean_what_they_mean_to_a_browser(reference, meant):
    assert urls.absolute_url(reference, f"{SITE}/%D1%8F/a%2Fb%3F/%F2.html?x=1") == SITE + meant


def test_any_reference_gives_a_usable_url_or_none():
    samples = [
        "https://u:p@www.пример.рф:8080/a/b.php;sid=1?x=1&amp;y=%D1#f",
        "../a/?b",
        "//[::1]/",
    ]
    samples.append("http://a-1.example.org:8080/a_b/c,d.php?e=f+g&h=/~i")
    usable = 0
    for raw in mutations(samples, 4 * ROUNDS):
        location = Answer(f"{SITE}/a/b", 302, {"location": raw.decode("latin-1")}, b"").location
        linked = urls.absolute_url(raw.decode("utf-8", "surrogateescape"), f"{SITE}/a/b")
        for url in filter(None, (location, linked)):
            assert_usable(url)
            assert_usable(urls.tidy(url)[0])
            usable += 1
        if urls.is_plain(text := raw.decode("latin-1")):
            assert urls.respelt(text) == text
    assert usable > ROUNDS


LISTS = {
    "sitemap": sitemap({f"{SITE}/1": "2020-01-01"}),
    "gzip": gzip.compress(sitemap({f"{SITE}/1": "2020-01-01T03:00:00+03:00"}).encode()),
    "bom": "\ufeff\n" + sitemap({f" {SITE}/1 ": "2020-01-01T00:00Z"}),
    "cp1251": feed({f"{SITE}/1": "2020-01-01"}).replace("News", "Весть").encode("cp1251"),
    "rss": feed({f"{SITE}/1": "Wed, 01 Jan 2020 00:00:00 GMT"}),
    "atom": '<feed xmlns="http://www.w3.org/2005/Atom"><entry><link rel="edit" href="/2"/>'
    '<link href="/1"/><updated>2020-01-01T00:00:00Z</updated></entry></feed>',
    "oai": oai_records([f"{SITE}/1"]),
}


def links_in(body):
    found = read_list(body.encode() if isinstance(body, str) else body, records_url(f"{SITE}/oai"))
    return found and found.links


@pytest.mark.parametrize("kind", LISTS)
def test_lists_give_urls_with_dates(kind):
    assert [(a.url, a.modified_at) for a in links_in(LISTS[kind])] == [(f"{SITE}/1", 1577836800)]


def test_a_text_sitemap_is_a_list_and_a_page_is_not():
    assert [link.url for link in links_in(f"{SITE}/1\r\n\r\n{SITE}/2")] == [
        f"{SITE}/1",
        f"{SITE}/2",
    ]
    assert links_in(article(1)) is None and links_in(f"{SITE}/1 is a good page") is None


def test_entities_in_a_list_are_not_expanded(tmp_path):
    (tmp_path / "secret").write_text("hidden")
    doctype = f'<!DOCTYPE urlset [<!ENTITY e SYSTEM "file://{tmp_path}/secret">]>'
    found = links_in(f"{doctype}<urlset><url><loc>{SITE}/&e;</loc></url></urlset>")
    assert [link.url for link in found] == [f"{SITE}/"]


def test_any_list_gives_usable_links():
    seen = 0
    for body in mutations([*LISTS.values(), oai_records([], "a b"), f"{SITE}/1\n{SITE}/2"]):
        for link in links_in(body) or ():
            assert_usable(link.url)
            assert link.modified_at is None or math.isfinite(link.modified_at)
            seen += 1
    assert seen > ROUNDS / 10


def test_any_markup_gives_usable_links():
    head = (
        '<base href="/b/"><meta http-equiv="refresh" content="0; url=/c"><link rel="next" href=d>'
    )
    sample = (
        f'<html><head>{head}</head><a href="e?я=1" rel=nofollow>Гонт</a><iframe src="//f.test">'
    )
    for body in mutations([sample, sample.encode("cp1251")], 300):
        found = read_page(Answer(f"{SITE}/", 200, {}, body), ReadingSettings())
        for url in filter(None, [found.refresh, *(link.url for link in found.links)]):
            assert_usable(url)


def test_retry_after_in_both_forms_whatever_the_servers_clock():
    assert retry_after({"retry-after": " 120 "}) == 120
    assert retry_after({"retry-after": "30\n120"}) == 120
    assert retry_after({}) == retry_after({"retry-after": "-5"}) == 0
    behind = time.time() - 5000
    headers = {"retry-after": formatdate(behind + 90, usegmt=True), "date": formatdate(behind)}
    assert retry_after(headers) == 90


def test_any_retry_after_gives_a_bounded_wait():
    for raw in mutations(
        ["120", "Wed, 21 Oct 2099 07:28:00 GMT", "Sunday, 06-Nov-94 08:49:37 +0300"]
    ):
        value = raw.decode("latin-1")
        assert 0 <= retry_after({"retry-after": value, "date": value[::-1]}) <= LONGEST_DELAY


def test_budgets_as_people_type_them():
    assert Budget.typed(5, "1.5H", "2 GiB") == Budget(5, 5400, 2 << 30)
    assert Budget.typed(None, "2 hours", "1,5 MB") == Budget(None, 7200, 1_500_000)
    for ambiguous in ("1,500", "soon", "-1"):
        with pytest.raises(GontError, match="a size such as"):
            Budget.typed(None, None, ambiguous)
