"""The checkout as a Scrapy project, through the `scrapy` command."""

import json
import re
import subprocess
from pathlib import Path

from scrapy.settings import Settings as ScrapySettings

from crawler.reports.runs import recent_runs
from tests.command import EXECUTABLE
from tests.crawler.web import Reply, article, gaps, page, prose, redirect

ROOT = Path(__file__).parents[2]

ODD_SPIDER = """
import scrapy
from crawler.items import PageItem


class Odd(scrapy.Spider):
    name = "odd"
    # None of these may take the manners away.
    custom_settings = {"DOWNLOADER_MIDDLEWARES": {}, "ROBOTSTXT_OBEY": False, "USER_AGENT": "x"}

    async def start(self):
        yield scrapy.Request(self.root)

    def parse(self, response):
        yield from response.follow_all(css="a", callback=self.page)
        yield scrapy.Request(response.urljoin("/api"), self.api, method="POST")

    def page(self, response):
        yield PageItem(response.url, author="Ann Lee")

    def api(self, response):
        yield PageItem(response.urljoin("/told"), text=response.json()["text"], date="01.02.2019")
        yield {"not": "ours"}
"""


def scrapy(station, *arguments, status=0):
    command = [Path(EXECUTABLE).with_name("scrapy"), *map(str, arguments)]
    done = subprocess.run(
        command, cwd=ROOT, env=station.gont.environment, text=True, capture_output=True
    )
    assert done.returncode == status and "Traceback" not in done.stderr, done.stderr
    return done


def test_the_sites_spider_indexes_and_exports_an_item_for_each_page(station, web, tmp_path):
    pages = {"/": page(links=["/1", "/2", "/gone"]), "/1": article(1), "/2": article(2)}
    site, file = web.site(pages), tmp_path / "pages.jsonl"
    station.seed(site.url)
    assert scrapy(station, "list").stdout.split() == ["catalog", "expand", "sites"]
    assert "2 added" in scrapy(station, "crawl", "sites", "-a", "topic=roofs", "-O", file).stdout
    items = {one["url"]: one for one in map(json.loads, file.read_text().splitlines())}
    outcomes = {url.removeprefix(site.url): item["outcome"] for url, item in items.items()}
    assert outcomes == {"": "refused", "1": "added", "2": "added", "gone": "failed"}
    indexed = {one.description.url: one.id for one in station.documents()}
    assert items[f"{site.url}1"]["document"] == indexed[f"{site.url}1"]
    assert items[f"{site.url}1"]["text"].strip() == prose(1)
    refused = scrapy(station, "crawl", "sites", "-a", "topic=walls", status=1)
    assert "There is no topic 'walls'" in refused.stderr


def test_a_plain_spider_has_our_manners_and_its_items_are_indexed(station, web, tmp_path):
    inner, tries = web.site({None: article("inner")}, host="127.0.9.1"), iter([Reply(status=503)])
    pages = {
        "/robots.txt": "User-agent: *\nDisallow: /private\nCrawl-delay: 0.1",
        "/flaky": lambda hit: next(tries, article("flaky")),
        "/moved": redirect("/private/2"),
        "/inward": redirect(inner.url),
        "/noindex": article("noindex", head='<meta name="robots" content="noindex">'),
    }
    pages["/"] = page(links=["/private/1", *list(pages)[1:]])
    pages["/api"] = Reply(
        json.dumps({"text": prose("told")}), headers={"Content-Type": "text/json"}
    )
    site = web.site(pages)
    station.set(allow_networks='["127.0.1.0/24"]')
    (spider := tmp_path / "odd.py").write_text(ODD_SPIDER)
    done = scrapy(station, "runspider", spider, "-a", f"root={site.url}")

    assert sorted(site.paths) == ["/", "/api", "/flaky", "/flaky", "/inward", "/moved", "/noindex"]
    assert min(gaps(site)) >= 0.1 and inner.hits == []
    assert all("Gont/" in hit.headers["user-agent"] for hit in site.hits)
    assert f"robots.txt forbids {site.url}private/2" in done.stderr
    found = {one.description.url: one.description for one in station.documents()}
    assert found.keys() == {f"{site.url}flaky", f"{site.url}told"}
    assert (found[f"{site.url}flaky"].author, found[f"{site.url}told"].date) == (
        "Ann Lee",
        "2019-02-01",
    )
    [run] = station.sql(recent_runs)
    assert (run.kind, run.ending, run.added, run.skipped) == ("spider", "finished", 2, 2)
    assert station.why(f"{site.url}noindex").reason == "noindex"


def test_the_spider_in_the_manual_works(station, web, tmp_path):
    code = re.search(r"```python\n(.*?)```", (ROOT / "docs/spiders.md").read_text(), re.S)[1]
    listing = '<select id="essays"><option value="7">Shingles</option></select>'
    site = web.site({"/essays": listing, "/show.php?id=7": article(7)})
    (spider := tmp_path / "essays.py").write_text(code.replace("https://example.org/", site.url))
    assert "1 added" in scrapy(station, "runspider", spider).stdout


def test_scrapy_runs_no_listener_and_speaks_only_http():
    effective = ScrapySettings()
    effective.setmodule("settings.scrapy")
    assert not effective.getbool("TELNETCONSOLE_ENABLED")
    assert not effective.getbool("REMOTE_CONTROL_ENABLED")
    handlers = effective.getwithbase("DOWNLOAD_HANDLERS")
    assert {scheme for scheme in handlers if handlers[scheme]} == {"http", "https"}
