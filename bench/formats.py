"""Pages a second for each format, small and large, and what ten times the size costs.

A page is 2,000 characters of real Russian papers. The rates are by CPU time, without OCR;
the last is `gont text` from cold on the large file.
"""

import argparse
import os
import resource
import shutil
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from bench import corpus
from tests.command import Gont
from tests.documents import files, office_samples

PAGE = 2000
SIZES = (5, 50, 500)
Writer = Callable[[list[str]], bytes]


def paragraphs(pages: int) -> list[str]:
    text = " ".join(" ".join(paper["text"] for paper in corpus.records("text/ru-papers")).split())
    text = "".join(filter(str.isprintable, text[: pages * PAGE]))
    return [text[at : at + PAGE // 4].strip() for at in range(0, len(text), PAGE // 4)]


def pdf(texts: list[str]) -> bytes:
    return files.pdf(texts, lines_a_page=32)


def pptx(texts: list[str]) -> bytes:
    return files.pptx([" ".join(texts[at : at + 4]) for at in range(0, len(texts), 4)])


def zipped_fb2(texts: list[str]) -> bytes:
    return files.zipped({"book.fb2": files.fb2(texts)})


def djvu(texts: list[str]) -> bytes:
    layers = [" ".join(texts[at : at + 4]) for at in range(0, len(texts), 4)]
    return files.djvu([""] * len(layers), layers)


def cpu_seconds() -> float:
    """With those of the programs that a reader starts."""
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def pictured_pages() -> None:
    page = pdf(paragraphs(1))
    for name, data in (
        ("scanned page", files.drawn(files.scan_of(page))),
        ("screenshot in docx", office_samples.essay_with_a_screenshot()),
    ):
        start = cpu_seconds()
        files.read(data)
        print(f"{name}, with OCR: {cpu_seconds() - start:.1f} s")


def pages_a_second(data: bytes, pages: float) -> float:
    spent: list[float] = []
    while sum(spent) < 0.3 or len(spent) < 2:
        start = cpu_seconds()
        files.read(data, ocr_languages="", trusted=True)
        spent.append(cpu_seconds() - start)
    return pages / min(spent)


def main() -> None:
    texts = paragraphs(max(SIZES))
    writers: dict[str, Writer] = {**files.WRITERS, "pdf": pdf, "pptx": pptx}
    writers |= {"word xml": files.word_xml, "fb2.zip": zipped_fb2}
    if shutil.which("djvused"):
        writers["djvu"] = djvu
    print("format", *(f"{size} pages/s" for size in SIZES), "time at 10x", "gont text, s", sep="\t")
    with tempfile.TemporaryDirectory() as folder:
        for kind, write in writers.items():
            made = [write(texts[: 4 * size]) for size in SIZES]
            report(kind, made, Path(folder))
            if kind in ("docx", "pptx") and office_samples.has_libreoffice():
                report(kind[:3], [older(kind, data, Path(folder)) for data in made], Path(folder))


def older(kind: str, data: bytes, folder: Path) -> bytes:
    """No Python library writes doc or ppt, so they are timed only where LibreOffice is."""
    source = folder / f"in.{kind}"
    source.write_bytes(data)
    office_samples.convert([source], kind[:3])
    return source.with_suffix(f".{kind[:3]}").read_bytes()


def report(kind: str, made: list[bytes], folder: Path) -> None:
    rates = [pages_a_second(data, size) for data, size in zip(made, SIZES, strict=True)]
    (folder / "large").write_bytes(made[-1])
    start = time.perf_counter()
    Gont(folder / "data").run("text", folder / "large")
    command = time.perf_counter() - start
    growth = 10 * rates[-2] / rates[-1]
    print(kind, *map(round, rates), f"{growth:.1f}", f"{command:.2f}", sep="\t", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=corpus.DATA)
    corpus.DATA = parser.parse_args().data
    os.environ["GONT_READING__OCR_LANGUAGES"] = ""
    main()
    if shutil.which("tesseract"):
        pictured_pages()
