"""Sites that behave as real ones do, crawled together once."""

import gzip
import io
import time
import zipfile
from types import SimpleNamespace

import pytest
from sqlalchemy import select, update

from base.times import spell_time
from crawler.frontier.harvests import records_url
from crawler.parsing.leads import FORBIDDEN_EXAMPLES
from crawler.reports.sites import sites_in_trouble
from crawler.seeds.patterns import change_patterns
from crawler.seeds.seeds import SeedOptions, add_seeds
from crawler.topics.review import list_sites
from database.tables.frontier import urls
from tests.crawler.station import Station
from tests.crawler.web import Reply, Web, article, oai_records, page, prose, redirect, sitemap
from tests.documents.files import docx, pdf

SHELL = '<html><body><div id="root"></div><script src="/app.js"></script></body></html>'
CHALLENGE = page("Please wait.", title="Making sure you're not a bot!")
THESIS = {"title": "Oak shingles", "author": "Lee, Ann", "date": "2015-06-01"}


def oai_error(code):
    return f'<OAI-PMH xmlns="http://www.openarchives.org/OAI/2.0/"><error code="{code}"/></OAI-PMH>'


def zipped(members):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return file.getvalue()


def encoded(body, coding="gzip"):
    return Reply(body, headers={"Content-Encoding": coding})


def listing(pages):
    return pages | {"/": page(links=[path for path in pages if path])}


def behind_cookie(hit):
    if hit.path.startswith("/check"):
        return Reply(status=302, headers={"Location": "/text", "Set-Cookie": "seen=1; Path=/"})
    return article("cookie") if hit.headers.get("cookie") == "seen=1" else redirect("/check")


def repository(site, storage):
    """The file is listed on the front page before anything describes it."""
    tags = {f"citation_{name}": value for name, value in THESIS.items()}
    tags["citation_pdf_url"] = "/get/1"
    head = "".join(f'<meta name="{name}" content="{value}">' for name, value in tags.items())
    storage.pages["/1.pdf?Expires=9&Signature=a%2Fb%7e"] = pdf([prose("thesis")])
    return {
        "/": page(links=["/get/1", "/browse"]),
        "/browse": page(links=["/item/1"]),
        "/item/1": article("abstract", head=head),
        "/get/1": redirect(f"{storage.url}1.pdf?Expires=9&Signature=a%2Fb%7e"),
    }


def harvested(site):
    record = oai_records([f"{site.url}1.pdf"]).replace(
        "</title>", "</title><creator>Roe, Bob</creator><date>2021-01-01</date><date>2014</date>"
    )
    first = records_url("/server/oai/request")
    return {
        "/": page(head='<meta name="generator" content="DSpace 7.6">'),
        first: record,
        "/1.pdf": pdf([prose("harvested")]),
        None: lambda hit: oai_error("noRecordsMatch" if "from=" in hit.path else "badVerb"),
    }


def shared_host():
    own = {f"/~ann/{n}": article(f"ann {n}") for n in range(2)}
    others = {f"/~bob/{n}": article(f"bob {n}") for n in range(2)}
    return own | others | {"/~ann/": page(links=[*own, *others, "/"])}


@pytest.fixture(scope="module")
def crawled(tmp_path_factory):
    with Web() as web, Station(tmp_path_factory.mktemp("data")) as station:
        stranger, storage = web.site({"/": article("stranger")}), web.site()
        whole = gzip.compress(article("whole").encode())
        cut = gzip.compress(page(prose("cut", 50)).encode())
        files = {
            "/essay.zip": zipped({"a.docx": docx([prose("zip")]), "b.txt": prose("zip 2")}),
            "/x-gzip": encoded(whole, "x-gzip"),
            "/padded": encoded(gzip.compress(article("padded").encode()) + b"\n<!-- 0.1 s -->"),
            "/cut": encoded(cut[: len(cut) * 2 // 3]),
            "/old": redirect("/a%7eb", 301),
            "/parks": article("parks"),
        }
        troubled = {
            "needs_scripts": {"/": SHELL},
            "needs_cookies": {"/": page("Please enable cookies in your browser.")},
            "bad_redirect": {"/": redirect("/a", 301), "/a": redirect("/", 301)},
            "bot_challenge": {"/robots.txt": Reply(CHALLENGE, 202), "/": article("walled")},
            "robots": {"/robots.txt": "User-agent: *\nDisallow: /", "/": article("shut")},
            "sent_away": {"/": redirect(stranger.url)},
            "not_found": {},
        }
        w = SimpleNamespace(
            troubled={reason: web.site(pages) for reason, pages in troubled.items()},
            files=web.site(listing(files)),
            cookies=web.site({"/": page(links=["/text"]), None: behind_cookie}),
            shared=web.site(shared_host()),
            patterned=web.site(listing({p: article(p) for p in ("/a/1", "/a/old/2", "/b/3")})),
            repository=web.site(),
            harvested=web.site(),
            broken_off=web.site({"/1": article("before the error")}),
            large=web.site({"/robots.txt": "Sitemap: /map.xml\nUser-agent: *\nDisallow: /n"}),
        )
        w.files.pages["/a%7eb"] = article("spelt")
        w.repository.pages |= repository(w.repository, storage)
        w.harvested.pages |= harvested(w.harvested)
        w.broken_off.pages[records_url("/oai")] = oai_records([f"{w.broken_off.url}1"], "next")
        w.broken_off.pages[None] = oai_error("badResumptionToken")
        listed = [*(f"{w.large.url}n{n}" for n in range(50_000)), f"{w.large.url}last"]
        w.large.pages |= {"/map.xml": sitemap(dict.fromkeys(listed, "")), "/last": article("last")}
        plain = w.files, w.cookies, w.repository, w.harvested, w.large, *w.troubled.values()
        station.seed(
            *(site.url for site in plain), f"{w.shared.url}~ann/", f"{w.broken_off.url}oai"
        )
        options = SeedOptions(include=["/a/*"], exclude=["*/old/"])
        add_seeds(station.settings, "roofs", [w.patterned.url], options=options)

        summary = station.crawl()
        troubles = {site.site: site for site in station.sql(sites_in_trouble)}
        documents = {one.description.url: one.description for one in station.documents()}
        patterned_paths = list(w.patterned.paths)

        w.files.pages["/parks"] = page("This domain is for sale. Make the owner an offer.")
        change_patterns(station.settings, "roofs", w.patterned.url, ["/b/"], [])
        again = urls.c.url.contains("ListRecords") | urls.c.url.endswith("/parks")
        again |= urls.c.url == w.troubled["needs_scripts"].url
        station.execute(update(urls).where(again, urls.c.due_at > 0).values(due_at=time.time()))
        station.crawl()
        yield SimpleNamespace(**locals())


def indexed(crawled, site):
    return sorted(
        url.removeprefix(site.url) for url in crawled.documents if url.startswith(site.url)
    )


def test_archives_encodings_and_spelt_redirects_are_read_and_a_cut_stream_is_not(crawled):
    assert indexed(crawled, crawled.w.files) == ["a~b", "essay.zip", "padded", "parks", "x-gzip"]
    assert crawled.station.why(f"{crawled.w.files.url}cut").outcome == "failed"
    [site] = [site for site in crawled.summary.sites if site.site == crawled.w.files.name]
    assert (site.failed, site.retrying) == (1, 1)


def test_a_site_that_wants_a_cookie_gets_it_back_and_nobody_else_does(crawled):
    assert indexed(crawled, crawled.w.cookies) == ["text"]
    assert not any("cookie" in hit.headers for hit in crawled.w.files.hits)


def test_a_home_folder_brings_none_of_its_neighbours(crawled):
    assert sorted(crawled.w.shared.paths) == ["/~ann/", "/~ann/0", "/~ann/1"]
    assert crawled.station.why(f"{crawled.w.shared.url}~bob/1").reason == "out_of_bounds"


def test_patterns_bound_a_site_and_may_be_widened_later(crawled):
    assert crawled.patterned_paths == ["/", "/a/1"]
    assert crawled.w.patterned.paths == ["/", "/a/1", "/b/3"]


def test_a_file_takes_its_landing_pages_description_under_the_stable_address(crawled):
    root = crawled.w.repository.url
    assert indexed(crawled, crawled.w.repository) == ["get/1", "item/1"]
    essay = crawled.station.gont.data / "essay.txt"
    essay.write_text(f"{prose('thesis')} {prose('abstract')}")
    [report] = crawled.station.gont.json("check", essay)
    source = report["sources"][0]
    assert {name: source[name] for name in THESIS} == THESIS
    assert sorted(source["urls"]) == [f"{root}get/1", f"{root}item/1"]


def test_a_file_takes_its_records_description_and_later_harvests_ask_only_for_changes(crawled):
    site = crawled.w.harvested
    found = crawled.documents[f"{site.url}1.pdf"]
    assert (found.title, found.author, found.date) == ("A thesis", "Roe, Bob", "2014")
    assert site.paths[-1].endswith(f"&from={spell_time(time.time() - 86400)[:10]}")
    [row] = crawled.station.execute(select(urls).where(urls.c.harvested_at > 0))
    assert row.revisit_seconds == 86400
    assert site.name not in {one.site for one in crawled.station.sql(sites_in_trouble)}


def test_a_harvest_that_breaks_off_stays_in_trouble_though_its_pages_are_good(crawled):
    trouble = crawled.troubles[crawled.w.broken_off.name]
    assert trouble.trouble == "oai_error" and "badResumptionToken" in trouble.detail
    assert indexed(crawled, crawled.w.broken_off) == ["1"]


def test_a_long_sitemap_is_read_to_its_end_and_forbidden_links_are_not_queued(crawled):
    assert indexed(crawled, crawled.w.large) == ["last"]
    stored = select(urls).where(urls.c.url.startswith(f"{crawled.w.large.url}n"))
    assert len(crawled.station.execute(stored)) == FORBIDDEN_EXAMPLES
    assert "Disallow: /n" in " ".join(crawled.station.why(f"{crawled.w.large.url}n700").explanation)


def test_a_site_that_yields_nothing_is_in_trouble_with_the_cause(crawled):
    sites = crawled.w.troubled
    assert {reason: crawled.troubles[site.name].trouble for reason, site in sites.items()} == {
        reason: reason for reason in sites
    }
    assert sites["bot_challenge"].paths == []
    assert crawled.w.cookies.name not in crawled.troubles


def test_trouble_keeps_the_time_at_which_it_began(crawled):
    site = crawled.w.troubled["needs_scripts"]
    [now] = [one for one in crawled.station.sql(sites_in_trouble) if one.site == site.name]
    assert site.paths == ["/", "/"] and now.since == crawled.troubles[site.name].since


def test_a_temporary_redirect_moves_no_seed(crawled):
    assert crawled.stranger.hits == []
    assert crawled.stranger.url not in {
        one.url for one in list_sites(crawled.station.settings, "roofs")
    }


def test_a_parked_page_has_vanished(crawled):
    url = f"{crawled.w.files.url}parks"
    assert "vanished" in " ".join(crawled.station.why(url).explanation)


def test_a_listing_that_was_indexed_gives_way_to_its_article_on_the_next_visit(tmp_path):
    texts = [prose(seed) for seed in ("oak", "ash")]
    with Web() as web, Station(tmp_path) as station:
        site = web.site({"/": page("\n".join(texts), links=["/oak"]), "/oak": article("oak")})
        station.seed(site.url)
        station.crawl()
        essay = tmp_path / "essay.txt"
        essay.write_text(texts[0])
        [before] = station.gont.json("check", essay)
        site.pages["/"] = "".join(
            f'<article><h2><a href="/{path}">{path}</a></h2><p>{text}</p></article>'
            for path, text in zip(("oak", "ash"), texts, strict=True)
        )
        station.crawl(revisit=True)
        [after] = station.gont.json("check", essay)
    assert any(site.url in source["urls"] for source in before["sources"])
    assert [source["urls"] for source in after["sources"]] == [[f"{site.url}oak"]]
