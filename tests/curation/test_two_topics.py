"""One site in two topics, and what an operator is told about its URLs."""

import pytest

from crawler.jobs import on_demand
from crawler.jobs.budget import Budget
from crawler.reports.runs import UrlChoice, urls_of_run
from crawler.seeds.seeds import SeedOptions, add_seeds
from crawler.topics.definition import Change
from crawler.topics.review import list_sites
from crawler.topics.tuning import change_topic
from tests.crawler.station import Station
from tests.crawler.web import Web, article, page, prose


@pytest.fixture(scope="module")
def crawled(tmp_path_factory):
    with Web() as web, Station(tmp_path_factory.mktemp("two") / "data") as station:
        links = ["/a/1", "/b/2", "/menu", "/secret", "/gone"]
        pages = {"/": article(0, links), "/a/1": article(1), "/b/2": article(2)}
        pages |= {"/menu": page(links=["/"]), "/robots.txt": "User-agent: *\nDisallow: /secret"}
        site = web.site(pages)
        add_seeds(station.settings, "whole", [site.url])
        add_seeds(station.settings, "part", [site.url], options=SeedOptions(exclude=["/b/"]))
        yield station, site, station.crawl()


def test_each_topic_has_its_own_yield(crawled):
    station, *_ = crawled
    assert [list_sites(station.settings, topic)[0].added for topic in ("whole", "part")] == [3, 2]


def test_a_preview_names_the_topic_that_keeps_a_page_anyway(crawled):
    station, site, _ = crawled
    effect = change_topic(station.settings, "whole", Change(languages="zh"), preview=True)
    kept_by = {each.url.removeprefix(site.url): each.kept_by for each in effect.pages}
    assert kept_by == {"": ["part"], "a/1": ["part"], "b/2": []}


def test_each_count_has_its_urls(crawled):
    station, _, run = crawled
    counts = {UrlChoice("added"): run.added, UrlChoice("fetched"): run.fetched}
    counts |= {UrlChoice(each.outcome, each.reason): each.pages for each in run.reasons}
    assert len(counts) > 4
    for choice, pages in counts.items():
        found, _ = station.sql(urls_of_run, run.run, choice)
        assert sum(each.links or 1 for each in found) == pages, choice


def test_why_says_only_what_happened(crawled):
    station, site, _ = crawled
    said = {path: station.why(site.url + path) for path in ("a/1", "menu", "secret")}
    assert [story.requested for story in said.values()] == [True, True, False]
    text = " ".join(line for story in said.values() for line in story.explanation)
    assert not [words for words in ("unwanted", "right file", "visited") if words in text]
    line = f'{{"url": "http://пример.test/а", "text": "{prose(77)}"}}\n'
    station.gont.run("add", "/dev/stdin", input=line)
    story = station.why("xn--e1afmkfd.test/%D0%B0")
    assert story.documents and "did not come from a crawl" in story.explanation[0]


def test_a_curators_job_has_the_operators_limits(crawled):
    station, *_ = crawled
    station.gont.run("runs", "limits", "--max-pages", 7)
    job = station.sql(on_demand.start_job, "part", False, True)
    assert job.budget == Budget(7, 1800, 10**9)
