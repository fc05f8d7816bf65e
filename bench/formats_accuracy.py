"""How much the readers find: in real files, on real pages, and in one essay in each format."""

import argparse
import contextlib
import re
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from statistics import mean

import trafilatura

from base.errors import DocumentError
from bench import corpus
from documents.model import Document
from documents.readers.html.page import parse_html, read_html
from documents.text.disguises import find_disguises
from tests.command import Gont
from tests.documents import files

_WORD = re.compile(r"[\u3400-\u9fff]|[^\W\u3400-\u9fff]+")


def words(text: str) -> list[str]:
    return _WORD.findall(text.lower())


def triples(text: str) -> set[tuple[str, ...]]:
    found = words(text)
    return set(zip(found, found[1:], found[2:], strict=False))


def real_files() -> None:
    shares = {}
    for reference in sorted((corpus.DATA / "files").glob("*.ref.txt")):
        file = reference.with_name(reference.name.removesuffix(".ref.txt"))
        wanted = Counter(words(reference.read_text()))
        found = Counter(words(files.read(file.read_bytes()).text))
        shares[file.name] = (wanted & found).total() / wanted.total()
    print(f"{sum(share >= 0.97 for share in shares.values())} of {len(shares)} files reach 97%")
    for name in sorted(shares, key=shares.__getitem__)[:3]:
        print(f"  {name}: {shares[name]:.1%}")


def main_text(page: bytes) -> str:
    try:
        return read_html("page", parse_html(page), main_only=True).text
    except DocumentError:
        return ""


def real_pages(name: str) -> None:
    pages = [(page["html"].encode(), triples(page["text"])) for page in corpus.records(name)]
    pages = [(page, wanted) for page, wanted in pages if wanted]
    extractors: dict[str, Callable[[bytes], str | None]] = {"gont": main_text}
    extractors["trafilatura"] = trafilatura.extract
    for label, extract in extractors.items():
        start = time.process_time()
        texts = [extract(page) or "" for page, _ in pages]
        rate = len(pages) / (time.process_time() - start)
        pairs = [(triples(text), wanted) for text, (_, wanted) in zip(texts, pages, strict=True)]
        precision = mean(len(found & wanted) / max(len(found), 1) for found, wanted in pairs)
        recall = mean(len(found & wanted) / len(wanted) for found, wanted in pairs)
        print(
            f"{name}, {label}: {rate:.0f} pages/s, precision {precision:.3f}, recall {recall:.3f}"
        )


def honest_texts(name: str) -> None:
    texts = corpus.records(name)
    flagged = sum(bool(find_disguises(Document(text["id"], text["text"]))) for text in texts)
    print(f"{name}: {flagged} of {len(texts)} flagged")


def honest_pages() -> None:
    """Each is read whole, as an uploaded file is."""
    pages = [*corpus.records("pages/news"), *corpus.records("pages/page-types")]
    flagged = 0
    for page in pages:
        with contextlib.suppress(DocumentError):
            flagged += bool(files.read(page["html"].encode(), ocr_languages="").flags)
    print(f"saved web pages: {flagged} of {len(pages)} flagged for hidden text")


def one_essay() -> None:
    """Every second paragraph is from an indexed paper."""
    source, own = (
        re.findall(r".{400,}?\. ", " ".join(paper["text"].split()))[:12]
        for paper in corpus.records("text/ru-papers")[::100][:2]
    )
    essay = [text.strip() for pair in zip(source, own, strict=False) for text in pair]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        gont = Gont(folder / "data")
        (folder / "source").write_text("".join(source))
        gont.run("add", folder / "source")
        for kind, write in files.WRITERS.items():
            (folder / kind).write_bytes(write(essay))
        for report in gont.json("check", *(folder / kind for kind in files.WRITERS)):
            print(f"essay as {Path(report['name']).name}: {report['borrowed']:.1%} borrowed")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=corpus.DATA)
    corpus.DATA = parser.parse_args().data
    real_files()
    for name in ("ru-papers", "ru-news", "ru-official", "en-papers", "zh-papers"):
        honest_texts(f"text/{name}")
    honest_pages()
    one_essay()
    real_pages("pages/news")
    real_pages("pages/page-types")
