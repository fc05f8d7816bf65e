"""One expansion of a small web, and what a curator then does with it."""

import csv
import io
import json
import math
import shutil
from types import SimpleNamespace
from xml.etree import ElementTree

import pytest

from crawler.expand import expand
from crawler.graph.importing import import_links
from crawler.reports.exports import graphml, sites_csv
from crawler.reports.seed_ranking import rank_seeds
from crawler.seeds.seeds import add_seeds
from crawler.topics.definition import Change
from crawler.topics.matches import note_matches
from crawler.topics.policy import learnt_keywords, topic_policy
from crawler.topics.review import decide, list_sites, site_graph
from crawler.topics.tuning import change_topic
from documents.text.tokeniser import split_words
from settings.load import load_settings
from tests.command import Gont
from tests.crawler.web import Web, gaps, page, redirect
from tests.curation.texts import TEXTS, fill

NAMES = (
    "seed twin lonely member outside far beyond kitchen shop library closed slow old new fan "
    "banned counter unfollowed next"
)
SETTINGS = {
    "CRAWL__DELAY": "0",
    "CRAWL__ALLOW_NETWORKS": '["127.0.1.0/24"]',
    "EXPAND__SITE_PAGES": "30",
    "WORKERS": "1",
}
HOSTILE_TITLE = "=cmd|' /c calc'!A1;@SUM(1) \x1b[31m[bold]"


def build(web):
    w = SimpleNamespace(**{name: web.site() for name in NAMES.split()})
    w.private = web.site(host="127.0.2.1")
    shelves = [f"{w.library.url}book{number}" for number in range(200)]
    others = [w.twin, w.member, w.outside, w.kitchen, w.shop, w.closed, w.slow, w.old]
    fill(w.seed, ["mars", "jupiter"], [*others, w.private, w.banned, *shelves])
    w.seed.pages["/"] += (
        f'<a href="{w.counter.url}"><img src="/c.gif" width="88" height="31"></a>'
        f'<a rel="nofollow" href="{w.unfollowed.url}">a comment</a>'
    )
    fill(w.twin, ["evolution", "sun"], [w.seed])
    fill(w.lonely, ["venus"], [w.seed])
    fill(w.member, ["exoplanets"], [w.new])
    fill(w.new, ["telescopes"], [w.twin, w.next])
    w.old.pages[None] = redirect(w.member.url, 301)
    fill(w.next, ["sun"], [w.new])
    fill(w.outside, ["comets"], [w.far])
    w.outside.pages["/comets.html"] = page(TEXTS["comets"], title=HOSTILE_TITLE)
    fill(w.far, ["jupiter"], [w.beyond])
    fill(w.kitchen, ["bread", "cabbage"], [w.seed])
    fill(w.shop, ["sale"], [w.seed])
    fill(w.fan, ["evolution"])
    w.library.pages[None] = page(TEXTS["cabbage"])
    w.closed.pages.update({"/robots.txt": "User-agent: *\nDisallow: /", "/": page(TEXTS["sun"])})
    fill(w.slow, ["bread"])
    w.slow.pages["/robots.txt"] = "User-agent: *\nCrawl-delay: 0.2"
    return w


@pytest.fixture(scope="module")
def first(tmp_path_factory):
    folder = tmp_path_factory.mktemp("expanded")
    with Web() as web:
        w, gont = build(web), Gont(folder / "data", **SETTINGS)
        settings = load_settings(gont.data)
        add_seeds(settings, "sky", [w.seed.url, w.twin.url, w.lonely.url])
        decide(settings, "sky", [w.banned.name], accept=False)
        (edges := folder / "edges.csv").write_text(f"from;to\n{w.fan.name};{w.twin.url}\n")
        import_links(settings, [edges])
        done = gont.run("expand", "sky", "--json")
        rows = [json.loads(line) for line in done.stdout.splitlines()]
        asked = {name: list(site.paths) for name, site in vars(w).items()}
        yield SimpleNamespace(w=w, rows=rows, notes=done.stderr, data=gont.data, asked=asked)


@pytest.fixture
def w(first):
    return first.w


@pytest.fixture
def settings(first, tmp_path, monkeypatch):
    shutil.copytree(first.data, tmp_path / "data")
    for name, value in SETTINGS.items():
        monkeypatch.setenv(f"GONT_{name}", value)
    return load_settings()


def site_in(settings, site):
    return next(one for one in list_sites(settings, "sky") if one.url == site.url)


def test_the_component_nominates_and_the_content_decides(first, w):
    found = {row["url"]: (row["in_community"], row["status"], row["reason"]) for row in first.rows}
    assert found == {
        **{site.url: (True, "accepted", "clear") for site in (w.member, w.new, w.next)},
        **{site.url: (False, "pending", "outside_community") for site in (w.outside, w.far, w.fan)},
        w.kitchen.url: (True, "rejected", "off_topic"),
        w.shop.url: (True, "rejected", "unwanted_text"),
        w.library.url: (False, "rejected", "off_topic"),
        w.slow.url: (False, "rejected", "off_topic"),
        w.old.url: (True, "rejected", "unread"),
        w.closed.url: (False, "rejected", "unread"),
        w.private.url: (False, "rejected", "unread"),
        w.banned.url: (False, "rejected", "curator"),
    }
    scores = [row["score"] for row in first.rows]
    assert scores == sorted(scores, reverse=True)


def test_a_seed_that_nobody_links_back_to_is_named_and_stays(first, w, settings):
    assert f"Nobody links back to {w.lonely.url}. " in first.notes
    assert site_in(settings, w.lonely).status == "accepted"


def test_an_expansion_has_the_crawlers_manners(first, w):
    assert not (w.private.hits or w.banned.hits or w.counter.hits or w.unfollowed.hits)
    assert [hit.path for hit in w.closed.hits] == ["/robots.txt"]
    assert min(gaps(w.slow)) >= 0.19
    assert all("Gont/" in hit.headers["user-agent"] for hit in w.seed.hits)
    troubles = {row["url"]: row["trouble"] for row in first.rows}
    assert "allow_networks" in troubles[w.private.url]
    assert "robots.txt forbids" in troubles[w.closed.url]


def test_depth_and_thinning_bound_the_requests(first):
    assert first.asked["far"] and not first.asked["beyond"]
    assert len(first.asked["library"]) == 1 + 3 + int(math.log(200))
    assert all(len(paths) == len(set(paths)) for paths in first.asked.values())


def test_the_queue_holds_the_evidence(settings, w, gont):
    site = site_in(settings, w.outside)
    assert site.linked_from == [w.seed.name]
    assert site.pages[0].url == f"{w.outside.url}comets.html"
    assert "орбита" in site.keywords
    shown = gont.run("sites", "list", "sky", "--queue").stdout
    assert "[bold]" in shown and "\x1b" not in shown
    assert "3 sites wait" in shown


def test_decisions_last_and_teach_and_samples_are_used_again(settings, w):
    def score(name):
        return topic_policy(settings, "sky").topic.score(split_words(TEXTS[name]))

    before = score("cabbage")
    assert [site.status for site in decide(settings, "sky", [w.kitchen.name], True)] == ["accepted"]
    assert score("cabbage") > before + 0.2
    before = score("exoplanets")
    decide(settings, "sky", [f"{w.member.url}any/page"], False)
    assert score("exoplanets") < before
    asked = len(w.member.hits), len(w.shop.hits), len(w.seed.hits)
    again = {site.url: site for site in expand(settings, "sky").sites}
    assert (again[w.kitchen.url].status, again[w.member.url].status) == ("accepted", "rejected")
    assert (len(w.member.hits), len(w.shop.hits)) == asked[:2]
    assert len(w.seed.hits) > asked[2]


def test_a_preview_shows_what_the_change_then_does(settings, w):
    assert {"орбита", "планета"} <= set(learnt_keywords(settings, "sky"))
    change, before = Change(negative_keywords="телескопами, зеркало"), list_sites(settings, "sky")
    preview = change_topic(settings, "sky", change, preview=True)
    assert list_sites(settings, "sky") == before
    assert topic_policy(settings, "sky").topic.negative_keywords == ()
    dropped = {site.url: site.status for site in preview.sites}
    assert dropped[w.new.url] != "accepted"
    assert change_topic(settings, "sky", change) == preview
    assert site_in(settings, w.new).status == dropped[w.new.url]


def test_genres_and_languages_are_chosen_for_each_topic(settings, w):
    effect = change_topic(settings, "sky", Change(languages="EN, zh-CN"))
    assert effect.definition.languages == ("en", "zh")
    assert site_in(settings, w.member).reason == "unwanted_text"
    dropped = {page.url: page.detail for page in effect.pages if not page.keep}
    assert dropped[f"{w.seed.url}mars.html"].startswith("language")
    change_topic(settings, "sky", Change(languages="", genres="promotion"))
    policy = topic_policy(settings, "sky")
    assert (policy.languages, policy.genres) == (frozenset(), {"promotion"})
    assert site_in(settings, w.shop).reason != "unwanted_text"
    change_topic(settings, "other", Change(keywords="хлеб"))
    assert topic_policy(settings, "other").genres == settings.quality.genres


def test_seeds_are_ranked_by_what_they_bring(settings, w):
    note_matches(settings, [[f"{w.twin.url}a", f"{w.twin.url}b"], [w.twin.url, "a file"], []])
    seed, twin, lonely = rank_seeds(settings, "sky")
    assert (seed.url, seed.in_links, twin.in_links, lonely.in_links) == (w.seed.url, 4, 3, 0)
    assert (lonely.community, lonely.cumulative) == (1, twin.cumulative + 1)
    assert seed.share == pytest.approx(seed.community / lonely.cumulative, abs=1e-3)
    assert seed.merit == pytest.approx(seed.share * seed.mean_score, abs=1e-3)
    assert seed.merit > lonely.merit
    assert (twin.matched_checks, seed.matched_checks) == (2, 0)


def test_the_exports_open_safely(settings, w):
    written = sites_csv(list_sites(settings, "sky", "pending")).decode("utf-8-sig")
    assert {row["url"] for row in csv.DictReader(io.StringIO(written))} == {
        site.url for site in (w.outside, w.far, w.fan)
    }
    assert "calc" in written
    for separator in ",;":
        cells = [c for row in csv.reader(io.StringIO(written), delimiter=separator) for c in row]
        assert not any(cell.startswith(tuple("=+-@")) for cell in cells)
    graph = ElementTree.fromstring(graphml(site_graph(settings, "sky")))
    nodes = {node.get("id") for node in graph.iterfind(".//{*}node")}
    edges = {(edge.get("source"), edge.get("target")) for edge in graph.iterfind(".//{*}edge")}
    assert {(w.fan.name, w.twin.name), (w.seed.name, w.member.name)} <= edges
    assert nodes == {end for edge in edges for end in edge}
