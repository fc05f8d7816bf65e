"""How much rewritten and translated text is found, and how much honest text is marked.

python -m bench.paraphrase                       the held-out part, through the installed command
python -m bench.paraphrase --part tuning         the part that the models were made from
python -m bench.paraphrase --generated 100000    among this many more documents, with timings
python -m bench.paraphrase --encoder             beside a sentence encoder with exact search
"""

import argparse
import random
import resource
import subprocess
import tempfile
import time
from collections import defaultdict
from pathlib import Path

import numpy as np

from bench import corpus
from bench.detection import Command
from bench.detection_measures import false_alarms, marked
from bench.generated import Generator, write_jsonl
from bench.paraphrase_samples import HONEST, NEWS, hosted, hosts, library, samples
from tests.command import Gont

_HOSTS_OF_A_SCARCE_SAMPLE = 3
_ESSAY = 30_000


def planted(held_out):
    """Each sample with a record that holds it. The scarce kinds are tried in several hosts."""
    chance, texts = random.Random(1), []
    for sample in samples(held_out):
        for _ in range(1 if sample.kind.startswith("translated by") else _HOSTS_OF_A_SCARCE_SAMPLE):
            texts.append((sample, hosted(sample, held_out, chance, f"text-{len(texts)}")))
    return texts


def print_table(texts, reports, quick=None):
    rows = defaultdict(list)
    for (sample, record), report in zip(texts, reports, strict=True):
        rows[sample.origin, sample.kind, sample.language].append((sample, record, report))
    for (origin, kind, language), row in sorted(rows.items()):
        _, records, own = zip(*row, strict=True)
        figures, count = marked(records, own), len({sample.text for sample, _, _ in row})
        if kind in (HONEST, NEWS):
            shown = f"marked {figures['recall']:.3f}"
        else:
            shown = f"credited {figures['credited']:.3f}, precision {figures['precision']:.3f}"
        print(f"{origin}, {kind}, {language} ({count}): {shown}")
    honest = [record if sample.span else record | {"cases": []} for sample, record in texts]
    print(f"Precision over all the essays: {marked(honest, reports)['precision']:.3f}", flush=True)
    if quick:
        # Real papers repeat their authors' other papers, and those marks are not false.
        clean = [
            (record, report)
            for record, report, copies in zip(honest, reports, quick, strict=True)
            if all(_lies_in(block, record["cases"]) for block in copies["blocks"])
        ]
        precision = marked(*zip(*clean, strict=True))["precision"]
        print(f"  over the {len(clean)} of {len(texts)} whose host has no copies: {precision:.3f}")


def _lies_in(block, cases):
    return any(case["start"] < block["end"] and block["start"] < case["end"] for case in cases)


def honest_essays(held_out):
    """Russian and English texts of 30,000 characters, made of papers that are not in the index."""
    for language in ("ru", "en"):
        whole = "\n\n".join(paper["text"] for paper in hosts(held_out)[language])
        for at in range(0, min(len(whole) - _ESSAY, 20 * _ESSAY), _ESSAY):
            yield {"id": f"{language}-{at}", "text": whole[at : at + _ESSAY]}


def cpu_seconds(work, *arguments):
    """Of this process and the commands that it runs, with the work's result."""

    def used():
        parts = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
        return sum(part.ru_utime + part.ru_stime for part in parts)

    before, result = used(), work(*arguments)
    return used() - before, result


def add(data, texts):
    with tempfile.TemporaryDirectory() as folder:
        file = write_jsonl(Path(folder) / "texts.jsonl", texts)
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        return cpu_seconds(lambda: Gont(data).start("add", file, **quiet).wait())[0]


def time_checks(data, essays):
    """CPU seconds for each essay in a process that has started, and the median wall time."""
    from documents.model import Document
    from indexer.access.opening import open_index
    from search.check import check
    from search.report.model import Options
    from settings.load import load_settings

    settings, figures = load_settings(data), {}
    with open_index(settings) as index:
        for name, options in (("quick", Options(quick=True)), ("full", Options())):
            times = []
            for essay in (essays[0], *essays):
                document, start = Document(essay["id"], essay["text"]), time.perf_counter()
                seconds, _ = cpu_seconds(check, document, index, options, settings.check)
                times.append((seconds, time.perf_counter() - start))
            figures[name], wall = (
                np.mean(times[1:], 0)[0],
                np.percentile(times[1:], (50, 100), 0)[:, 1],
            )
            print(
                f"A {name} check of an honest text of {_ESSAY:,} characters: "
                f"{figures[name]:.3f} CPU s; wall time {wall[0]:.3f} s, at most {wall[1]:.3f} s"
            )
    return figures["full"]


def print_disk(data):
    folders = [each for each in data.glob("index/*/*/*") if each.name.isdecimal()]
    whole, windows = (
        sum(file.stat().st_size for each in some for file in each.rglob("*") if file.is_file())
        for some in ([data / "index"], [each for each in folders if int(each.name) >> 29])
    )
    print(f"The windows add {windows / (whole - windows):.0%} to {(whole - windows) / 1e6:,.0f} MB")


def run(data, arguments):
    held_out, checker = arguments.part == "held-out", Command()
    texts, adding = library(held_out), None
    if not data.exists():
        generator = Generator() if arguments.generated else None
        for first in range(0, arguments.generated, 50_000):
            add(data, generator.documents(range(first, min(first + 50_000, arguments.generated))))
        adding = add(data, texts.items())
        print(f"Adding {len(texts):,} documents took {adding:.1f} CPU s")
    print_disk(data)
    essays = planted(held_out)
    records = [record for _, record in essays]
    print_table(essays, checker.check(data, records), checker.check(data, records, "--quick"))
    for language, papers in hosts(held_out).items():
        reports = [each for each in checker.check(data, papers) if "error" not in each]
        quick = [each for each in checker.check(data, papers, "--quick") if "error" not in each]
        kinds = {
            "full": reports,
            "quick": quick,
            "as translated": [{"original": 1 - each["translated"]} for each in reports],
        }
        for kind, own in kinds.items():
            shown = ", ".join(f"{name} {value:.4f}" for name, value in false_alarms(own).items())
            print(f"{len(own)} unrelated papers, {language}, {kind}: {shown}", flush=True)
    honest = list(honest_essays(held_out))
    checking = time_checks(data, honest)
    if arguments.encoder:
        from bench.paraphrase_peer import encoder_reports, encoder_seconds

        once = list({sample: (sample, record) for sample, record in essays}.values())
        reports, rate = encoder_reports(texts, once, arguments.encoder)
        print_table(once, reports)
        times = encoder_seconds(texts, honest[::8], rate)
        for work, ours, theirs in zip(("add", "check"), (adding, checking), times, strict=True):
            if ours:
                print(f"To {work} it takes {theirs:,.1f} CPU s, {theirs / ours:.0f} times Gont's")


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--data", type=Path, default=corpus.DATA)
    parser.add_argument("--part", choices=("held-out", "tuning"), default="held-out")
    parser.add_argument("--generated", type=int, default=0, metavar="DOCUMENTS")
    parser.add_argument("--keep", type=Path, help="A data folder to make once and use again.")
    parser.add_argument(
        "--encoder",
        type=int,
        nargs="?",
        const=10**9,
        metavar="SENTENCES",
        help="Encode only the true sources and this many sentences of others; by default, all.",
    )
    arguments = parser.parse_args()
    corpus.DATA = arguments.data
    with tempfile.TemporaryDirectory() as folder:
        run(arguments.keep or Path(folder) / "data", arguments)


if __name__ == "__main__":
    main()
