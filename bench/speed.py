"""Gont beside the textbook pipeline, in one run on the same input.

python -m bench.speed [add check crawl postings]
"""

import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

import numpy as np

from bench import crawl_speed
from bench.corpus import path_of, records
from bench.generated import Generator, mixed, write_jsonl
from bench.measuring import bytes_in, latencies, seconds_of
from tests.command import Gont
from tests.service.server import Server

SOURCES = "reuse/paraplag-sources-1"
STORES = ("leveldb", "tantivy")
ESSAYS, CLIENTS, REPEATS = 500, 4, 3
POSTINGS_DOCUMENTS = 36_000
"""Enough for a merge."""


def real_essays(count: int) -> dict[str, str]:
    """30,000 characters each: passages of ten sources, between passages of unrelated texts."""
    rng = np.random.default_rng(0)
    sources = [each["text"] for each in records(SOURCES) if len(each["text"]) > 3000]
    own = "\n".join(
        each["text"] for name in ("ru-papers", "ru-news") for each in records(f"text/{name}")
    )
    return {
        f"essay-{number}": mixed(
            [sources[at] for at in rng.choice(len(sources), 10, replace=False)],
            own[start : start + 15_000],
            rng,
        )
        for number, start in enumerate(rng.integers(len(own) - 15_000, size=count))
    }


def textbook(*arguments: object) -> float:
    begun = time.perf_counter()
    command = [sys.executable, "-P", crawl_speed.TEXTBOOK, *arguments]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - begun


def compare(work: str, amount: float, unit: str, ours: float, theirs: dict[str, float]) -> None:
    peers = ", ".join(f"{store} {amount / seconds:,.1f}" for store, seconds in theirs.items())
    ratio = min(theirs.values()) / ours
    print(f"{work}: {amount / ours:,.1f} {unit}/s; {peers}; {ratio:.1f} times", flush=True)


def over_http(gont: Gont, route: str, bodies: list[dict]) -> float:
    with Server(gont) as server:
        client = server.client(server.new_key("bench", "--role", "curate"))
        begun = time.perf_counter()
        latencies(client, route, bodies, CLIENTS)
        return time.perf_counter() - begun


def add(folder: Path) -> None:
    sources, file = records(SOURCES), path_of(SOURCES)
    theirs = {store: textbook("add", store, folder / store, file) for store in STORES}
    runs = [seconds_of(Gont(folder / f"gont-{n}"), "add", file, "--json") for n in range(REPEATS)]
    compare("add", len(sources), "documents", statistics.median(runs), theirs)
    with Server(Gont(folder / "http")) as server:
        client = server.client(server.new_key("bench", "--role", "curate"))
        answer = client.post("/v1/documents", files={"file": (file.name, file.read_bytes())})
        seconds = answer.raise_for_status().elapsed.total_seconds()
    compare(
        "add, one upload over HTTP", len(answer.json()["results"]), "documents", seconds, theirs
    )
    bodies = [
        {"name": each["id"], "text": each["text"]} for each in sources if len(each["text"]) > 500
    ]
    seconds = over_http(Gont(folder / "http-each"), "/v1/documents", bodies)
    compare("add, a request for each document", len(sources), "documents", seconds, theirs)


def check(folder: Path) -> None:
    essays, gont = real_essays(ESSAYS), Gont(folder / "gont-0")
    file = write_jsonl(folder / "essays.jsonl", essays.items())
    if not gont.data.exists():
        gont.run("add", path_of(SOURCES))
        for store in STORES:
            textbook("add", store, folder / store, path_of(SOURCES))
    theirs = {store: textbook("check", store, folder / store, file) for store in STORES}
    runs = [seconds_of(gont, "check", file, "--json") for _ in range(REPEATS)]
    compare("check", ESSAYS, "essays", statistics.median(runs), theirs)
    runs = [seconds_of(gont, "check", file, "--quick", "--json") for _ in range(REPEATS)]
    compare("quick check", ESSAYS, "essays", statistics.median(runs), theirs)
    seconds = over_http(gont, "/v1/checks", [{"text": text} for text in essays.values()])
    compare("check over HTTP", ESSAYS, "essays", seconds, theirs)


def crawl(_folder: Path) -> None:
    timings = crawl_speed.measure(STORES)
    ours = timings.pop("gont")
    theirs = {store: ours.pages / timing.rate for store, timing in timings.items()}
    compare("crawl", ours.pages, "pages", ours.seconds, theirs)


def postings(folder: Path) -> None:
    """The stores alone: the same fingerprints in, merged and closed."""
    from bench.textbook import TantivyStore
    from documents.text.tokeniser import split_words
    from indexer.fingerprints.hashes import distinct, shingles
    from indexer.postings.derive import Filing
    from indexer.postings.postings import Postings
    from indexer.stores.leveldb import LevelStore
    from settings.index import IndexSettings

    generator, settings = Generator(), IndexSettings()
    held = [
        distinct(shingles(split_words(generator.document(n)))) for n in range(POSTINGS_DOCUMENTS)
    ]
    count = sum(map(len, held))

    def write(path: Path, documents: list[np.ndarray], tail: int) -> float:
        begun = time.perf_counter()
        with closing(LevelStore(path)) as store:
            written = Postings(store, settings)
            for hashes in documents:
                written.append(Filing(1, hashes, hashes, 0))
                written.flush_if_over(tail)
            written.flush_if_over(1)
            written.settle()
        return time.perf_counter() - begun

    write(folder / "compiled", held[:20], 1)
    ours = write(folder / "runs", held, settings.tail_postings)
    (folder / "terms").mkdir()
    peer, theirs = TantivyStore(str(folder / "terms")), 0.0
    for number, hashes in enumerate(held):
        terms, begun = hashes.view("V8").tolist(), time.perf_counter()
        peer.add(number, terms)
        theirs += time.perf_counter() - begun
    begun = time.perf_counter()
    peer.close()
    theirs += time.perf_counter() - begun
    compare("postings", count / 1e3, "thousand", ours, {"tantivy": theirs})
    sizes = (bytes_in(folder / name) / count for name in ("runs", "terms"))
    print("disk: {:.2f} bytes a posting; tantivy {:.2f}".format(*sizes))


BENCHES = {bench.__name__: bench for bench in (add, check, crawl, postings)}


def main(names: list[str]) -> None:
    with tempfile.TemporaryDirectory(prefix="gont-speed-") as name:
        folder = Path(name)
        # Kernels are compiled once for an installation, so that is not timed.
        first = write_jsonl(folder / "first.jsonl", real_essays(60).items())
        for verb in ("add", "check"):
            Gont(folder / "first", INDEX__TAIL_POSTINGS=1000).run(verb, first)
        shutil.rmtree(folder / "first")
        for each in names or BENCHES:
            BENCHES[each](folder)


if __name__ == "__main__":
    main(sys.argv[1:])
