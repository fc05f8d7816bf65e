"""What the speed benchmarks share: running commands, watching memory, and asking over HTTP."""

import subprocess
import threading
import time
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import httpx
import numpy as np
import psutil

from tests.command import Gont


def seconds_of(gont: Gont, *arguments: object) -> float:
    """The whole command, from cold, with its output thrown away."""
    begun = time.perf_counter()
    with gont.start(*arguments, stdout=subprocess.DEVNULL) as process:
        if process.wait():
            raise subprocess.CalledProcessError(process.returncode, process.args)
    return time.perf_counter() - begun


def latencies(client: httpx.Client, route: str, bodies: Iterable[dict], clients: int = 1) -> list:
    """The seconds that each request took."""

    def post(body: dict) -> float:
        answer = client.post(route, json=body).raise_for_status()
        # Real texts have garbled lines. They make a report incomplete, but cut no search short.
        if b'"complete":false' in answer.content and b'"garbled_text"' not in answer.content:
            raise RuntimeError(f"An incomplete report: {answer.text[-500:]}")
        return answer.elapsed.total_seconds()

    with ThreadPoolExecutor(clients) as threads:
        return list(threads.map(post, bodies))


def spread(seconds: list[float]) -> str:
    median, worst = np.percentile(seconds, [50, 99]) * 1000
    return f"median {median:.0f} ms, 99th percentile {worst:.0f} ms"


def bytes_in(folder: Path) -> int:
    return sum(file.stat().st_size for file in folder.rglob("*") if file.is_file())


class PeakMemory:
    """The most that this process's descendants held at once, apart from the page cache."""

    def __enter__(self) -> "PeakMemory":
        self.mib, self._done = 0, threading.Event()
        self._watcher = threading.Thread(target=self._watch)
        self._watcher.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._done.set()
        self._watcher.join()

    def _watch(self) -> None:
        while not self._done.wait(0.2):
            held = 0
            for process in psutil.Process().children(recursive=True):
                with suppress(psutil.Error):
                    memory = process.memory_info()
                    held += memory.rss - memory.shared
            self.mib = max(self.mib, held >> 20)
