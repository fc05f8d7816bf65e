"""Honest and borrowed text in theses, and a class on one form. It needs LibreOffice.

python -m bench.thesis [theses] [class] [--keep FOLDER]
"""

import argparse
import json
import re
import subprocess
import tempfile
from pathlib import Path

from bench.corpus import records
from bench.measuring import seconds_of
from tests.command import Gont
from tests.search.forms import filled_form
from tests.search.thesis import LAWS, accuracy, write_thesis

THESES = 8


def paragraphs(papers, size=6):
    """Lists of whole sentences, without the references and quotations of their own paper."""
    for paper in papers:
        flat = re.sub(r" ?\[[^\]]*\]|[«»]", "", " ".join(paper["text"][1000:].split()))
        sentences = re.split(r"(?<=[а-я]{3}\.) (?=[А-Я])", flat)[1:-1]
        for at in range(0, len(sentences) - size, size):
            if all(60 < len(each) < 350 for each in sentences[at : at + size]):
                yield sentences[at : at + size]


def write_jsonl(file, texts):
    file.write_text("".join(json.dumps({"id": k, "text": v}) + "\n" for k, v in texts.items()))
    return file


def theses(folder: Path) -> None:
    """The index holds the sources, the laws, and last year's thesis on the same forms."""
    papers, gont = records("text/ru-papers"), Gont(folder / "data")
    own = (" ".join(each) for each in paragraphs(papers[::2], 3))
    taken = paragraphs(papers[1::2], 7)
    sources = {each["id"]: each["text"] for each in papers[1::2]} | {"laws": ". ".join(LAWS)}
    gont.run("add", write_jsonl(folder / "sources.jsonl", sources))
    (earlier := folder / "earlier.docx").write_bytes(write_thesis("Котов Д. Д.", own, taken).docx)
    gont.run("add", earlier)
    written = {f"thesis-{n}": write_thesis("Лапина О. В.", own, taken, n) for n in range(THESES)}
    files = [folder / f"{name}.docx" for name in written]
    for file in files:
        file.write_bytes(written[file.stem].docx)
    profile = f"-env:UserInstallation={(folder / 'office').as_uri()}"
    command = ["soffice", profile, "--headless", "--convert-to", "pdf", "--outdir", folder, *files]
    subprocess.run(command, check=True, capture_output=True)
    files += [file.with_suffix(".pdf") for file in files]
    for file, report, read in zip(
        files, gont.json("check", *files), gont.json("text", *files), strict=True
    ):
        false, found = accuracy(written[file.stem], read["text"], report["blocks"])
        print(f"{file.name:14} falsely borrowed {false:.2%}, copied text found {found:.1%}")


def a_class(folder: Path) -> None:
    """In each class, papers 1 and 2 share a passage, and all others are honest."""
    gont = Gont(folder / "class-data")
    # Each student has an article of their own: one author's paragraphs do repeat each other.
    articles = {
        each["text"][:200]: each for each in records("text/ru-papers") + records("text/ru-news")
    }
    written = ([" ".join(each) for each in paragraphs([one], 3)] for one in articles.values())
    enough = [each for each in written if len(each) >= 3]
    answers = [[" ".join(each[at:12:3]) for at in range(3)] for each in enough[:300]]
    shared = answers[0][1]
    answers[1][1] = shared
    papers = {f"paper-{n}": filled_form(f"Студент {n}", each) for n, each in enumerate(answers, 1)}
    for count in (20, 150, 300):
        file = write_jsonl(folder / f"class-{count}.jsonl", dict(list(papers.items())[:count]))
        reports = gont.json("check", file, "--together")
        honest = [max((p["share"] for p in each["peers"]), default=0) for each in reports[2:]]
        together, apart = (seconds_of(gont, "check", file, *how) for how in (["--together"], []))
        print(
            f"{count} papers: the pair shares {reports[0]['peers'][0]['share']:.0%}, honest ones "
            f"with a peer {sum(map(bool, honest))} (at most {max(honest):.1%}), "
            f"{together:.1f} s together and {apart:.1f} s apart"
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("benches", nargs="*", default=["theses", "class"])
    parser.add_argument("--keep", type=Path, help="Leave the files in this folder.")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for name in arguments.benches:
            {"theses": theses, "class": a_class}[name](arguments.keep or Path(scratch))
