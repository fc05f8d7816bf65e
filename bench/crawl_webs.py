"""What the crawl benchmarks share: real pages on loopback, and a data folder to crawl them."""

import argparse
import re
import resource
import time
import zlib
from collections import Counter
from pathlib import Path

from bench import corpus
from crawler.frontier.membership import accept_site, ensure_topic
from database.connect import open_database, writing
from settings.load import load_settings
from tests.command import Gont
from tests.crawler.web import LOOPBACK, Reply, page

_REFERENCE = re.compile(r"""\b(href|src|data|action)\s*=\s*("[^"]*"|'[^']*'|[^\s>]+)""", re.I)
_HOST_AND_PATH = re.compile(r"(?:(?:https?:)?//([^/]*))?/?(.*)", re.S).match
_LINKED_HOSTS = re.compile(r"""href=["']?https?://(?:www\.)?([\w.-]+)""", re.I).findall
_STEERING = re.compile(r"<base\b[^>]*>|<meta[^>]*(?:refresh|robots|citation_pdf)[^>]*>", re.I)


def parse_arguments(description, **options):
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--data", type=Path, default=corpus.DATA)
    for name, default in options.items():
        parser.add_argument(f"--{name}", type=type(default), default=default)
    arguments = parser.parse_args()
    corpus.DATA = arguments.data
    return arguments


def seeded(folder, urls, topic="bench", **settings):
    """The command, on a new data folder whose topic has these seeds. By default, no delay."""
    with writing(open_database(load_settings(Path(folder)))) as connection:
        for url in urls:
            accept_site(connection, ensure_topic(connection, topic), url)
    return Gont(folder, **{"CRAWL__DELAY": 0, "CRAWL__ALLOW_NETWORKS": LOOPBACK} | settings)


def timed(function, *args, **options):
    """The result, the wall seconds, and the CPU seconds of the child processes."""
    before, started = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    result = function(*args, **options)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    cpu = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    return result, time.perf_counter() - started, cpu


def serve_news(web, records, hosts, later=None):
    """The sites, and each record's URL. Every link stays, but leads to one of the pages served.

    With `later`, the root of one more site, links keep their own paths. Those that left their real
    site lead to strangers. Of the others, 30% lead to a served page, 35% are forbidden, one in 200
    is dead, and the rest lead to `later`, to be queued and not fetched.
    """
    sites = [web.site() for _ in range(hosts)]
    urls = [f"{sites[n % hosts].url}news/{n}.html" for n in range(len(records))]

    def localise(found):
        if found[1].lower() != "href":
            return f'{found[1]}="/picture.png"'
        number = zlib.crc32(found[2].encode())
        served = urls[number % len(urls)]
        return f'href="{_real_link(found[2], own, served, later) if later else served}"'

    for n, record in enumerate(records):
        [(own, _)] = Counter(_LINKED_HOSTS(record["html"]) or ["site"]).most_common(1)
        markup = _REFERENCE.sub(localise, _STEERING.sub("", record["html"]))
        reply = Reply(markup.encode(), headers={"Content-Type": "text/html; charset=utf-8"})
        sites[n % hosts].pages[f"/news/{n}.html"] = reply
    for first, site in enumerate(sites):
        site.pages["/"] = page(links=urls[first::hosts])
        if later:
            site.pages["/robots.txt"] = b"User-agent: *\nDisallow: /closed/\n"
    return sites, urls


def _real_link(written, own, served, later):
    host, path = _HOST_AND_PATH(written.strip("\"' ").replace('"', "")).groups()
    if host and not host.endswith(own):
        number = zlib.crc32(host.encode())
        return f"http://127.9.{number % 250}.{number // 250 % 250 + 1}:9/{path}"
    lot = zlib.crc32(f"{own}/{path}".encode()) % 200
    folder = "/gone/" if lot == 60 else "/closed/" if lot <= 130 else later
    return served if lot < 60 else f"{folder}{own}/{path}"
