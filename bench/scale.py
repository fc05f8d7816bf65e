"""The index as it grows, through the command and HTTP. A million documents need 35 GB of disk.

python -m bench.scale [--sizes 10000 100000 1000000] [--keep FOLDER]
"""

import argparse
import os
import subprocess
import tempfile
import time
from itertools import count, takewhile
from pathlib import Path

from bench.corpus import path_of, records
from bench.detection import Command
from bench.detection_measures import marked
from bench.detection_samples import SOURCES
from bench.generated import Generator, write_jsonl
from bench.measuring import PeakMemory, bytes_in, latencies, seconds_of, spread
from tests.command import Gont
from tests.service.server import Server

FILE_DOCUMENTS = 100_000
CHECKS = 200
BESIDE_CHECKS = 60_000
"""Documents added while checks are timed: enough postings for ten runs, and so for a merge."""


class Growth:
    def __init__(self, folder: Path) -> None:
        self.folder, self.gont = folder, Gont(folder / "data")
        self.generator, self.size, self._essays = Generator(), 0, count()
        self.key = self.gont.json("keys", "add", "bench")[0]["key"]

    def grow_to(self, size: int) -> None:
        before, seconds = self.size, 0.0
        with PeakMemory() as memory:
            while self.size < size:
                added = min(FILE_DOCUMENTS, size - self.size)
                last = seconds_of(self.gont, "add", self._next_documents(added), "--json")
                seconds += last
        [status], index = self.gont.json("status"), self.gont.data / "index" / "1"
        print(
            f"\n{size:,} documents offered, {status['documents']:,} kept, {status['runs']} runs\n"
            f"  adding: {(size - before) / seconds:.0f} documents/s; the last {added:,} at "
            f"{added / last:.0f}/s; {memory.mib} MiB\n"
            f"  disk: {bytes_in(index) / 1e9:.2f} GB; "
            f"{bytes_in(index / 'runs') / status['postings_in_runs']:.2f} bytes a posting",
            flush=True,
        )

    def time_checks(self, cache: str) -> None:
        essays = [self._next_essay() for _ in range(3 * CHECKS)]
        for file in (self.gont.data / "index").rglob("*.ldb"):
            with file.open("rb") as table:
                if cache == "cold":
                    os.posix_fadvise(table.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
                else:
                    table.read()
        begun = time.perf_counter()
        with PeakMemory() as memory, Server(self.gont) as server:
            client = server.client(self.key)
            latencies(client, "/v1/checks", [self._next_essay()])
            opened = time.perf_counter() - begun
            seconds = latencies(client, "/v1/checks", essays)
        print(
            f"  {cache} cache: first answer after {opened:.1f} s; {memory.mib} MiB\n"
            f"    the first {CHECKS} checks: {spread(seconds[:CHECKS])}\n"
            f"    the last {CHECKS} of {len(seconds)}: {spread(seconds[-CHECKS:])}",
            flush=True,
        )

    def time_checks_beside_merging(self) -> None:
        essays, file = (
            [self._next_essay() for _ in range(3000)],
            self._next_documents(BESIDE_CHECKS),
        )
        with PeakMemory() as memory, Server(self.gont) as server:
            client, seconds = server.client(self.key), []
            latencies(client, "/v1/checks", [essays.pop()])
            with self.gont.start("add", file, stdout=subprocess.DEVNULL) as adding:
                for essay in takewhile(lambda _: adding.poll() is None, essays):
                    seconds += latencies(client, "/v1/checks", [essay])
        print(
            f"  {len(seconds)} checks beside adding and merging: {spread(seconds)}, "
            f"slowest {max(seconds) * 1000:.0f} ms; {memory.mib} MiB",
            flush=True,
        )

    def hide_paraplag(self) -> None:
        """Its sources come last, which is the worst place: lists of holders are already full."""
        essays = records("reuse/paraplag-essays")
        for label, gont in (("alone", Gont(self.folder / "paraplag")), ("hidden", self.gont)):
            gont.run("add", *map(path_of, SOURCES), status=1)
            figures = marked(essays, Command().check(gont.data, essays))
            print(f"  ParaPlag {label}:", ", ".join(f"{k} {v:.4f}" for k, v in figures.items()))

    def _next_documents(self, how_many: int) -> Path:
        numbers, self.size = range(self.size, self.size + how_many), self.size + how_many
        return write_jsonl(self.folder / "next.jsonl", self.generator.documents(numbers))

    def _next_essay(self) -> dict[str, str]:
        return {"text": self.generator.essay(next(self._essays), self.size)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs="+", default=[10_000, 100_000, 1_000_000])
    parser.add_argument("--keep", type=Path, help="A new folder to work in and leave behind.")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="gont-scale-") as scratch:
        growth = Growth(arguments.keep or Path(scratch))
        for size in arguments.sizes:
            growth.grow_to(size)
            growth.time_checks("cold")
            growth.time_checks("warm")
        growth.time_checks_beside_merging()
        growth.hide_paraplag()


if __name__ == "__main__":
    main()
