"""Whole commands on small, large and repetitive input. `bench.speed` has the race with the peer.

python -m bench.detection_speed
"""

import argparse
import os
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np

from bench import corpus
from bench.corpus import path_of, records
from bench.detection_samples import SOURCES
from bench.generated import mixed
from tests.command import Gont

REPEATS = 3


def timed(title, gont, *arguments):
    """Prints the best of a few runs."""
    runs = []
    for _ in range(REPEATS):
        began = time.perf_counter()
        process = gont.start(*arguments, "--json", stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        assert status == 0, title
        runs.append((time.perf_counter() - began, sum(usage[:2]), usage.ru_maxrss >> 10))
    print("{}: {:.2f} s, {:.2f} CPU seconds, {} MiB".format(title, *min(runs)), flush=True)


def measure(gont, folder):
    file = folder / "text.txt"
    for name in ("ru-papers", "en-papers", "zh-papers"):
        file.write_text(records(f"text/{name}")[0]["text"][:3000])
        timed(f"check, 3,000 characters of {name}", gont, "check", file)
    sources = [record["text"] for record in records(SOURCES[0])]
    own = "\n".join(record["text"] for record in records("text/ru-papers"))
    for size in (200_000, 2_000_000):
        file.write_text(mixed(sources[: size // 3000], own, np.random.default_rng(0)))
        timed(f"check, {size:,} characters from {size // 3000} sources", gont, "check", file)
    for size in (200_000, 2_000_000):
        file.write_text(own[:300] * (size // 300))
        timed(f"compare, one paragraph repeated to {size:,}", gont, "compare", file, file)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=corpus.DATA)
    corpus.DATA = parser.parse_args().data
    with tempfile.TemporaryDirectory() as scratch:
        command = Gont(Path(scratch, "data"))
        command.run("add", *map(path_of, SOURCES), status=1)
        measure(command, Path(scratch))
