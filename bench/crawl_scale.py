"""Politeness and throughput on 500 loopback sites, and the cost of a page with a million queued."""

import random
import tempfile
from pathlib import Path

from bench import corpus
from bench.crawl_webs import parse_arguments, seeded, timed
from crawler.frontier.priority import Link, lead_for
from crawler.frontier.queue import Route, enqueue, rerank
from crawler.manners.pacing import ensure_site
from database.connect import open_database, writing
from settings.crawl import CrawlSettings
from settings.load import load_settings
from tests.crawler.web import Web, gaps, page

DELAY = CrawlSettings().delay
WARM_SECONDS = 6
COSTED_PAGES = 3000


def endless_sites(web, count):
    """Each page is eight real sentences, drawn by its URL, and links to three more pages."""
    sentences = [s for record in corpus.records("text/en-news") for s in record["text"].split(". ")]

    def answer(hit):
        choose = random.Random(hit.headers["host"] + hit.path)
        text = ". ".join(choose.choices(sentences, k=8))
        return page(text, [f"/news/{choose.getrandbits(40)}" for _ in range(3)])

    return [web.site({None: answer}) for _ in range(count)]


def steady_rate(count, delay, seconds):
    """Pages a second once the workers are warm, and the gaps, both from the servers' logs."""
    with Web() as web, tempfile.TemporaryDirectory() as data:
        sites = endless_sites(web, count)
        gont = seeded(data, [site.url for site in sites], CRAWL__DELAY=delay)
        gont.run("crawl", "--max-time", seconds)
    times = [hit.at for site in sites for hit in site.hits if hit.path != "/robots.txt"]
    start, end = min(times) + WARM_SECONDS, max(times) - 1
    rate = sum(start <= moment < end for moment in times) / (end - start)
    return rate, [gap for site in sites for gap in gaps(site)], sum(bool(s.paths) for s in sites)


def cost_with_queue(count, queued):
    """The whole command's CPU milliseconds a page."""
    with Web() as web, tempfile.TemporaryDirectory() as data:
        sites, choose = endless_sites(web, count), random.Random(1)
        gont = seeded(data, [site.url for site in sites])
        for site in sites:
            links = (Link(f"{site.url}part{n % 7}/{n}") for n in range(queued // count))
            leads = [lead_for(link, site.name, choose.random()) for link in links]
            with writing(open_database(load_settings(Path(data)))) as connection:
                number = ensure_site(connection, site.url)
                rerank(connection, number, enqueue(connection, number, leads, Route(depth=1)))
        [summary], _, cpu = timed(gont.json, "crawl", "--max-pages", COSTED_PAGES, timeout=900)
    return cpu / summary["fetched"] * 1000


def main():
    arguments = parse_arguments(__doc__, sites=500, seconds=30, queued=1_000_000)
    most, *_ = steady_rate(arguments.sites, 0, arguments.seconds)
    print(f"With no delay, the CPU allows {most:.0f} pages/s.")
    for count in (arguments.sites, arguments.sites // 10):
        rate, seen, visited = steady_rate(count, DELAY, arguments.seconds)
        allowed = min(most, count / DELAY)
        print(
            f"{count} sites ({visited} visited), delay {DELAY:g} s: {rate:.1f} pages/s, "
            f"{rate / allowed:.0%} of the {allowed:.0f} allowed. Least gap {min(seen):.3f} s; "
            f"{sum(gap < DELAY for gap in seen)} of {len(seen)} are under the delay."
        )
    for queued in (arguments.queued // 100, arguments.queued):
        cost = cost_with_queue(arguments.sites, queued)
        print(f"{queued:,} URLs queued: {cost:.1f} ms of CPU a page.")


if __name__ == "__main__":
    main()
