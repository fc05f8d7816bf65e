"""The whole `gont crawl` beside the textbook pipeline, on real news pages on 8 loopback hosts.

The pages keep their real links. With `--links served`, every link leads to one of the pages.
"""

import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from bench import corpus
from bench.crawl_webs import parse_arguments, seeded, serve_news, timed
from tests.crawler.web import Web

HOSTS = 8
TEXTBOOK = Path(__file__).with_name("textbook.py")


@dataclass(frozen=True)
class Timing:
    pages: int
    """News pages that the servers gave out."""
    added: int
    seconds: float
    cpu_seconds: float

    @property
    def rate(self):
        return self.pages / self.seconds


def measure(stores=("leveldb", "tantivy"), links="real"):
    """A `Timing` for `gont`, and one for the textbook pipeline with each store."""
    timings = {}
    with Web() as web, tempfile.TemporaryDirectory() as scratch:
        later = web.site().url if links == "real" else None
        sites, _ = serve_news(web, corpus.records("pages/news"), HOSTS, later)
        roots = [site.url for site in sites]

        def served():
            pages = sum(len(site.pages.keys() & set(site.paths) - {"/"}) for site in sites)
            for site in sites:
                site.hits.clear()
            return pages

        # Compiled kernels are cached once for an installation, so that is not timed.
        seeded(f"{scratch}/first", roots).run("crawl", "--max-pages", 100)
        served()
        if later:
            seeded(f"{scratch}/gont", [later], topic="later")
        lines, *times = timed(seeded(f"{scratch}/gont", roots).json, "crawl", "bench")
        timings["gont"] = Timing(served(), lines[-1]["added"], *times)
        for store in stores:
            command = [sys.executable, "-P", TEXTBOOK, "crawl", store, f"{scratch}/{store}", *roots]
            output, *times = timed(subprocess.check_output, command, stderr=subprocess.DEVNULL)
            timings[store] = Timing(served(), output.count(b'"added"'), *times)
    return timings


def main():
    arguments = parse_arguments(__doc__, stores="leveldb,tantivy", links="real")
    timings = measure([store for store in arguments.stores.split(",") if store], arguments.links)
    for name, one in timings.items():
        print(
            f"{name:8} {one.pages} pages, {one.added} added, {one.seconds:.1f} s "
            f"({one.cpu_seconds:.1f} s of CPU): {one.rate:.1f} pages/s"
        )
    ours = timings.pop("gont")
    if timings:
        print(f"{ours.rate / max(one.rate for one in timings.values()):.1f} times the faster peer")


if __name__ == "__main__":
    main()
