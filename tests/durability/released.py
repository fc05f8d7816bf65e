"""A small data folder of each released format, with one of everything in it.

When `FORMAT` is raised, keep the new one: python -m tests.durability.released
"""

import json
import tarfile
import tempfile
from pathlib import Path

from base.folder import FORMAT
from tests.command import Gont
from tests.indexer.texts import prose, text, words

KEPT = Path(__file__).with_name("formats")
RUSSIAN = (
    "Гонт колют вдоль волокон, поэтому вода стекает по желобкам и не попадает внутрь древесины. "
    "Осиновая крыша со временем становится серебристой, а еловая темнеет от дождя и солнца. "
    "Плотники укладывали дощечки в три слоя и прибивали их коваными гвоздями."
)


def fill(gont):
    def add(collection, *records):
        lines = "".join(json.dumps(record) + "\n" for record in records)
        gont.run("add", "/dev/stdin", "--collection", collection, input=lines)

    add(
        "main",
        {
            "id": "ru",
            "text": RUSSIAN,
            "url": "http://one.test/ru",
            "author": "Автор",
            "date": "2020-02-03",
        },
        {"id": "long", "text": text(1), "url": "http://one.test/long"},
        {"id": "part", "text": prose(words(1)[:100]), "url": "http://two.test/part"},
        {"id": "hidden", "text": text(2, 50)},
    )
    gont.run("withdraw", 4, "--reason", "asked to")
    gont.run("collections", "add", "laws", "--kind", "citation", "--no-text")
    add("laws", {"id": "law", "text": text(3, 50)})
    add("main", {"id": "book", "text": text(5, 400), "url": "http://one.test/book", "work": "w"})
    add(
        "main",
        {"id": "second", "text": f"{text(5, 400)} {text(6, 27)}", "url": "http://two.test/2"},
    )
    gont.run("withdraw", "http://one.test/book", "--reason", "moved")
    gont.run("collections", "add", "essays", "--kind", "submitted")
    add("essays", {"id": "paper", "text": text(7, 50), "author": "Студент"})
    gont.run("erase", "--author", "Студент", "--yes")
    gont.run("keys", "add", "moodle")
    gont.run("seeds", "add", "roofs", "http://one.test/")
    gont.run("schedule", "add", "roofs", "0 3 * * *")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        fill(Gont(folder, INDEX__TAIL_POSTINGS=200))
        with tarfile.open(KEPT / f"{FORMAT}.tar.xz", "w:xz") as kept:
            # LevelDB's diary names this machine's paths.
            kept.add(folder, "data", filter=lambda file: None if "/LOG" in file.name else file)
