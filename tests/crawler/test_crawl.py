"""One small web, crawled through the command, then changed and crawled again."""

import gzip
import time
from datetime import UTC, datetime
from types import SimpleNamespace

import pytest
from sqlalchemy import select, update

from crawler.outcomes import Outcome, Reason
from crawler.reports.sites import sites_in_trouble
from crawler.topics.review import decide, list_sites
from database.tables.frontier import urls
from tests.crawler.station import Station
from tests.crawler.web import (
    Reply,
    Web,
    article,
    feed,
    oai_records,
    page,
    prose,
    redirect,
    sitemap,
)
from tests.documents.files import docx, pdf

OLD = "Wed, 01 Jan 2020 00:00:00 GMT"
RECORDS = "/oai?verb=ListRecords&"


def unless_unchanged(body, validator, condition, value):
    def answer(hit):
        if hit.headers.get(condition) == value:
            return Reply(status=304)
        return Reply(body, headers={validator: value})

    return answer


def library_pages(outsider):
    pages = {
        "/etag": unless_unchanged(article("etag"), "ETag", "if-none-match", '"1"'),
        "/dated": unless_unchanged(article("dated"), "Last-Modified", "if-modified-since", OLD),
        "/old": article("old", [("/deep", "A chapter on aspen")]),
        "/edited": article("edited"),
        "/doomed": article("doomed"),
        "/private/plans": article("private"),
        "/moved": redirect("/target", 301),
        "/refreshed": page(head='<meta http-equiv="refresh" content="0; url=/fresh">'),
        "/noindex": article("noindex", ["/behind"], head='<meta name="ROBOTS" content="NOINDEX">'),
        "/nofollow": article("nofollow", ["/no1"], head='<meta name="gont" content="nofollow">'),
        "/header": Reply(article("header", ["/no2"]), headers={"X-Robots-Tag": "none"}),
        "/theirs": Reply(article("theirs"), headers={"X-Robots-Tag": "otherbot: noindex"}),
        "/rel": article("rel").replace("<ul>", '<ul><a rel="ugc nofollow" href="/no3">x</a>'),
        "/paper.pdf": pdf([prose("pdf")]),
        "/paper.docx": docx([prose("docx")]),
        "/broken.pdf": b"%PDF-1.4 and no more",
        "/photo.jpg": b"",
    }
    links = [*pages, "/missing", outsider.url]
    head = '<link rel="alternate" type="application/rss+xml" href="/feed">'
    pages |= {f"/{name}": article(name) for name in ("deep", "target", "fresh", "behind", "news")}
    pages["/feed"] = feed({"/news": OLD})
    pages["/robots.txt"] = "User-agent: *\nDisallow: /private/"
    return pages | {"/": page(links=links, head=head)}


def listed_pages(site):
    def index(hit):
        now = datetime.now(UTC).isoformat()
        return sitemap({f"{site.url}part.xml.gz": now, f"{site.url}maps.xml": now}, index=True)

    part = sitemap({f"{site.url}listed": "2020-01-01"})
    return {
        "/robots.txt": f"Sitemap: {site.url}maps.xml",
        "/maps.xml": index,
        "/part.xml.gz": gzip.compress(part.encode()),
        "/listed": article("listed"),
        "/": page(),
    }


def repository_pages(site):
    def landing(n):
        return page("Abstract.", head=f'<meta name="citation_pdf_url" content="/files/{n}">')

    return {
        f"{RECORDS}metadataPrefix=oai_dc": oai_records([f"{site.url}item/1"], "set/2 a"),
        f"{RECORDS}resumptionToken=set%2F2%20a": oai_records([f"{site.url}item/2"]),
        **{f"/item/{n}": landing(n) for n in (1, 2)},
        **{f"/files/{n}": pdf([prose(f"thesis {n}")]) for n in (1, 2)},
    }


WALLS = {
    Reason.SOFT_404: page(prose("404"), title="Страница не найдена — Библиотека"),
    Reason.CHALLENGE: page(prose("bot"), title="Just a moment..."),
    Reason.LOGIN_WALL: page(prose("wall"), title="Log in") + '<input type="password">',
}


@pytest.fixture(scope="module")
def crawled(tmp_path_factory):
    with Web() as web, Station(tmp_path_factory.mktemp("data")) as station:
        outsider, listed, repository = web.site({"/": article("outside")}), web.site(), web.site()
        library = web.site(library_pages(outsider))
        listed.pages |= listed_pages(listed)
        repository.pages |= repository_pages(repository)
        mirror = web.site({"/": page(links=["/copy"]), "/copy": article("edited")})
        guessed = web.site({"/": page(), "/unlinked": article("unlinked")})
        guessed.pages["/sitemap.xml"] = sitemap({f"{guessed.url}unlinked": ""})
        walled = {reason: web.site({"/": markup}) for reason, markup in WALLS.items()}
        down = web.site({"/robots.txt": Reply(status=503), "/": article("down")})
        new_home = web.site({"/": article("new home")})
        old_home = web.site({"/": redirect(new_home.url, 301)})
        tries = iter([Reply(status=503), article("flaky")])
        flaky = web.site({"/": lambda hit: next(tries, article("flaky"))})
        roots = library, listed, mirror, guessed, down, old_home, flaky, *walled.values()
        station.seed(*(site.url for site in roots), f"{repository.url}oai")

        summary = station.gont.json("crawl")[-1]
        first = {row.url: row for row in station.execute(select(urls))}
        troubles = {site.site: site.trouble for site in station.sql(sites_in_trouble)}
        first_paths, first_documents = list(library.paths), station.documents()
        down_paths = list(down.paths)
        waiting = {one.url: one.reason for one in list_sites(station.settings, "roofs", "pending")}
        decide(station.settings, "roofs", [new_home.url], accept=True)

        del library.pages["/doomed"], down.pages["/robots.txt"]
        library.pages["/old"] = article("old", ["/deep", "/new"])
        library.pages |= {"/new": article("new"), "/edited": article("rewritten")}
        listed.pages["/listed"] = article("listed anew")
        changed = sitemap({f"{listed.url}listed": datetime.now(UTC).isoformat()})
        listed.pages["/part.xml.gz"] = changed
        aged = urls.c.url.startswith(library.url) | (urls.c.url == f"{listed.url}maps.xml")
        station.execute(update(urls).where(aged).values(due_at=time.time()))
        station.crawl()
        second = {row.url: row for row in station.execute(select(urls))}
        yield SimpleNamespace(**locals())


def added(crawled, site):
    rows = [row for row in crawled.first.values() if row.url.startswith(site.url)]
    kept = (Outcome.ADDED, Outcome.DUPLICATE)
    return sorted(row.url.removeprefix(site.url) for row in rows if row.outcome in kept)


def test_pages_and_files_are_indexed_and_the_summary_counts_them(crawled):
    names = "behind dated deep doomed edited etag fresh news nofollow old paper.docx paper.pdf rel"
    assert added(crawled, crawled.library) == [*names.split(), "target", "theirs"]
    summary = crawled.summary
    assert (summary["added"], summary["duplicates"]) == (len(crawled.first_documents), 1)
    [site] = [site for site in summary["sites"] if site["site"] == crawled.library.name]
    assert site["fetched"] == len(crawled.first_paths) == len(set(crawled.first_paths))
    expected = {"robots": 1, "noindex": 2, "not_found": 1, "damaged": 1, "redirect": 2}
    assert site["reasons"].items() >= expected.items()


def test_what_must_not_be_asked_for_is_not(crawled):
    assert not {"/private/plans", "/no1", "/no2", "/no3", "/photo.jpg"} & {*crawled.library.paths}
    assert crawled.outsider.hits == []


def test_sitemaps_and_repositories_supply_urls(crawled):
    assert added(crawled, crawled.listed) == ["listed"]
    assert added(crawled, crawled.guessed) == ["unlinked"]
    assert added(crawled, crawled.repository) == ["files/1", "files/2"]


def test_a_mirror_adds_a_url_and_no_document(crawled):
    both = {f"{crawled.mirror.url}copy", f"{crawled.library.url}edited"}
    assert both in [
        {a.description.url for a in document.places} for document in crawled.first_documents
    ]


def test_a_passing_error_is_retried_and_then_not_counted(crawled):
    assert added(crawled, crawled.flaky) == [""]
    [site] = [site for site in crawled.summary["sites"] if site["site"] == crawled.flaky.name]
    assert (site["fetched"], site["failed"], site["retrying"]) == (1, 0, 0)


def test_a_moved_seed_is_crawled_once_a_curator_has_accepted_its_new_site(crawled):
    assert crawled.waiting == {crawled.new_home.url: "moved"}
    assert crawled.troubles[crawled.old_home.name] == Reason.MOVED
    assert crawled.new_home.url not in crawled.first
    assert crawled.second[crawled.new_home.url].outcome == Outcome.ADDED


@pytest.mark.parametrize("reason", WALLS)
def test_walls_are_not_indexed_and_their_sites_are_reported(crawled, reason):
    site = crawled.walled[reason]
    assert added(crawled, site) == [] and crawled.troubles[site.name] == reason
    assert site.paths == ["/"]


def test_a_site_whose_robots_is_unreachable_waits_for_the_next_run(crawled):
    assert crawled.down_paths == [] and crawled.down.name in crawled.summary["note"]
    assert crawled.troubles[crawled.down.name] == Reason.ROBOTS_UNREACHABLE
    assert crawled.second[crawled.down.url].outcome == Outcome.ADDED


def test_revisits_are_conditional_and_only_of_what_is_due(crawled):
    last = {hit.path: hit.headers for hit in crawled.library.hits}
    assert last["/etag"]["if-none-match"] == '"1"' and last["/dated"]["if-modified-since"] == OLD
    assert crawled.second[f"{crawled.library.url}etag"].outcome == Outcome.ADDED
    assert crawled.mirror.paths == ["/", "/copy"]


def test_the_interval_follows_how_often_a_page_changes(crawled):
    def growth(name):
        url = crawled.library.url + name
        return crawled.second[url].revisit_seconds / crawled.first[url].revisit_seconds

    assert [growth(name) for name in ("etag", "deep", "edited", "old")] == [2, 2, 0.5, 0.5]


def test_new_links_edits_and_lastmod_bring_new_documents(crawled):
    known = {document.id for document in crawled.first_documents}
    for url in (f"{crawled.library.url}new", f"{crawled.library.url}edited"):
        assert crawled.second[url].document not in {None, *known}
    assert crawled.second[f"{crawled.listed.url}listed"].document not in known
    assert known < {document.id for document in crawled.station.documents()}


def test_a_vanished_page_keeps_its_document_and_gets_a_last_seen_date(crawled):
    url = f"{crawled.library.url}doomed"
    [address] = [
        a for d in crawled.station.documents() for a in d.places if a.description.url == url
    ]
    assert address.last_seen == f"{datetime.fromtimestamp(crawled.first[url].seen_at, UTC):%F}"
    assert "vanished" in " ".join(crawled.station.why(url).explanation)


def test_why_gives_the_route_from_a_seed(crawled):
    root = crawled.library.url
    [story] = crawled.station.gont.json("why", f"{crawled.library.name}/deep#part")
    assert [step["url"] for step in story["route"]] == [root, f"{root}old", f"{root}deep"]
    assert story["route"][-1]["anchor"] == "A chapter on aspen" and story["outcome"] == "added"
    steps = crawled.station.why(f"{crawled.repository.url}files/2").route
    assert [step.via for step in steps] == ["seed", "oai-pmh", "oai-pmh", "oai-pmh", "full_text"]


@pytest.mark.parametrize(
    ("site", "path", "words"),
    [
        ("library", "private/plans", "Disallow: /private/"),
        ("library", "private/unknown", "Disallow: /private/"),
        ("library", "noindex", "asks not to be indexed"),
        ("library", "no1", "nofollow"),
        ("library", "photo.jpg", "kind of file"),
        ("library", "missing", "answered 404"),
        ("repository", "item/1", "quality.min_words"),
        ("outsider", "", "No topic has accepted"),
    ],
)
def test_why_names_what_decided(crawled, site, path, words):
    assert words in " ".join(crawled.station.why(getattr(crawled, site).url + path).explanation)


def test_the_log_answers_a_webmaster(crawled):
    logged = crawled.station.gont.json("sites", "log", crawled.library.name)
    assert [line["url"] for line in logged] == [
        crawled.library.url + hit.path[1:] for hit in crawled.library.hits
    ]
    shown = crawled.station.gont.run("sites", "log", crawled.library.url).stdout
    assert "shortest pause" in shown and "Gont/" in shown and "Disallow: /private/" in shown


def test_a_run_with_nothing_to_do_says_why(crawled, station):
    assert "Nothing is due" in crawled.station.crawl().note
    assert "No site is accepted" in station.crawl().note
