"""The library's search over HTTP, and what its catalogue adds to the cost of adding.

python -m bench.library [--size 100000] [--keep FOLDER]

A million documents need 35 GB of disk. A kept folder is filled only the first time.
"""

import argparse
import resource
import tempfile
import time
from contextlib import closing
from pathlib import Path

import httpx
import msgspec
import numpy as np

from bench.generated import Generator
from bench.measuring import seconds_of
from indexer.access.local import LocalIndex
from indexer.library.catalogue import Catalogue
from indexer.log import log
from indexer.postings.manifest import Manifest, read_manifest, write_manifest
from indexer.stores.store import CATALOGUE_KEY
from indexer.windows.segments import delete_segment
from settings.load import load_settings
from tests.command import Gont
from tests.service.server import Server

FILE_DOCUMENTS = 100_000
QUESTIONS = 30
_ABOUT_ONE = 6
COMMONEST = ["год", "который", "россия", "развитие", "работа", "система", "человек", "новый"]
_SYLLABLES = [first + second for first in "бвгдзклмнпрстф" for second in "аеиоу"]


def coined(number: int) -> str:
    """A word that no dictionary has."""
    size = len(_SYLLABLES)
    return "".join(_SYLLABLES[number // size**at % size] for at in range(4)) + "нт"


def record(generator: Generator, number: int, size: int) -> dict[str, str]:
    """A page as a crawl finds it: a title, an author, a date, and an address with a new word."""
    rng, text = np.random.default_rng([2, number]), generator.document(number)
    slug = "".join(chr(97 + letter) for letter in rng.integers(26, size=9))
    return {
        "id": f"generated-{number}",
        "text": f"{text} {coined(number)}." if number % 100 == 0 else text,
        "title": " ".join(rng.choice(text.split(), 8)),
        "author": f"{coined(10**7 + int(rng.integers(size // 10 + 1))).title()}ов А.Б.",
        "date": str(np.datetime64("2005-01-01") + rng.integers(7500)),
        "url": f"https://site{int(rng.zipf(1.3)) % 5000}.example/news/{slug}-{number}.html",
    }


def fill(gont: Gont, generator: Generator, size: int, file: Path) -> None:
    wall, begun = 0.0, _children_seconds()
    for first in range(0, size, FILE_DOCUMENTS):
        with file.open("wb") as out:
            for number in range(first, min(first + FILE_DOCUMENTS, size)):
                out.write(msgspec.json.encode(record(generator, number, size)) + b"\n")
        wall += seconds_of(gont, "add", file, "--json")
    file.unlink()
    adding = _children_seconds() - begun
    deriving, reading = _seconds_to_derive(gont)
    print(f"Adding {size:,} documents: {wall:.0f} s, and {adding:.0f} CPU seconds.")
    print(f"Their catalogue alone: {deriving:.1f} CPU seconds, or {deriving / adding:.1%}.")
    print(f"An old index needs {deriving + reading:.1f} CPU seconds to gain it.")


def questions(generator: Generator, size: int, turn: int) -> tuple[str, dict[str, dict[str, str]]]:
    """A document's name, and the questions. The first six are about that document."""
    rng = np.random.default_rng([3, turn])
    page = record(generator, number := int(rng.integers(size // 100)) * 100, size)
    words, common = page["text"].split(), rng.permutation(COMMONEST)
    return page["id"], {
        "one rare word": {"q": coined(number) + "ами"},
        "eight words in a row": {"q": " ".join(words[200:208])},
        "a title": {"q": page["title"]},
        "an author": {"q": page["author"]},
        "a name": {"q": page["id"]},
        "a URL": {"q": page["url"]},
        "one of the commonest words": {"q": common[0]},
        "six of the commonest words": {"q": " ".join(common[:6])},
        "a common word, a site and ten years": {
            "q": common[0],
            "site": "site1.example",
            "since": "2010",
            "until": "2019",
        },
        "a common word and a number that no text has": {"q": f"{common[0]} 987654321"},
        "the newest": {},
        "all since 2006": {"since": "2006"},
    }


def time_searches(gont: Gont, generator: Generator, size: int) -> None:
    seconds: dict[str, list[float]] = {}
    found: dict[str, int] = {}
    with Server(gont) as server:
        client = server.client(server.new_key(f"bench-{time.time_ns()}"))
        client.get("/v1/documents", params={"q": "первый вопрос"}).raise_for_status()
        for turn in range(QUESTIONS):
            name, asked = questions(generator, size, turn)
            for kind, query in asked.items():
                answer = client.get("/v1/documents", params=query).raise_for_status()
                if not answer.json()["complete"]:
                    raise RuntimeError("The index is not ready.")
                seconds.setdefault(kind, []).append(answer.elapsed.total_seconds())
                if kind in list(asked)[:_ABOUT_ONE]:
                    found[kind] = found.get(kind, 0) + _has_place(client, answer.json(), name)
        beside = seconds_of(gont, "documents", "search", COMMONEST[0])
    print(f"{'Question':46}median ms  slowest ms  its document on the first page")
    for kind, times in seconds.items():
        share = f"{found[kind]} of {QUESTIONS}" if kind in found else ""
        print(f"{kind:46}{np.median(times) * 1000:9.0f}{max(times) * 1000:12.0f}  {share}")
    alone = seconds_of(gont, "documents", "search", COMMONEST[0])
    print(f"The whole command: {beside:.2f} s beside `gont serve`, {alone:.2f} s without it.")


def _has_place(client: httpx.Client, page: dict, name: str) -> bool:
    """A copy of an earlier document is a place of that one."""
    records = (client.get(f"/v1/documents/{each['id']}").json() for each in page["documents"])
    return any(place["name"] == name for each in records for place in each["places"])


def _seconds_to_derive(gont: Gont) -> tuple[float, float]:
    """To make the catalogue anew as adding does; and to read the log, as an old index must."""
    settings = load_settings(gont.data)
    with closing(LocalIndex(settings)) as index:
        old = read_manifest(index.store, CATALOGUE_KEY)
        write_manifest(index.store, Manifest(), CATALOGUE_KEY)
        for segment in old.segments:
            delete_segment(index.store, segment)
        begun, catalogue = time.process_time(), Catalogue(index.store, settings.index)
        reading = 0.0
        for numbers in log.stretches(1, index.version()):
            reading -= time.thread_time()
            entries = log.read_entries(index.store, numbers)
            reading += time.thread_time()
            catalogue.take(numbers[0], entries)
            catalogue.flush_if_over(settings.index.tail_postings)
        catalogue.flush_if_over(1)
        catalogue.settle()
        return time.process_time() - begun - reading, reading


def _children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=100_000)
    parser.add_argument("--keep", type=Path, help="A folder to work in and leave behind.")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="gont-library-") as scratch:
        folder, generator = arguments.keep or Path(scratch), Generator()
        gont = Gont(folder / "data")
        if not gont.data.exists():
            folder.mkdir(parents=True, exist_ok=True)
            fill(gont, generator, arguments.size, folder / "next.jsonl")
        time_searches(gont, generator, arguments.size)


if __name__ == "__main__":
    main()
