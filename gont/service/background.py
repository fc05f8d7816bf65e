"""Threads that repeat a step for as long as the service runs."""

import logging
import threading
from collections.abc import Callable

logger = logging.getLogger(__name__)


class BackgroundLoop:
    """Calls `step` again at once while it returns true, and otherwise after a pause or a `wake`."""

    def __init__(self, step: Callable[[], bool | None], pause: float, threads: int = 1) -> None:
        self._step, self._pause = step, pause
        self._bell, self._stopping = threading.Event(), False
        self._threads = [threading.Thread(target=self._repeat, daemon=True) for _ in range(threads)]

    def start(self) -> None:
        for thread in self._threads:
            thread.start()

    def wake(self) -> None:
        self._bell.set()

    def stop(self) -> None:
        self._stopping = True
        self._bell.set()

    def join(self, seconds: float) -> None:
        for thread in self._threads:
            thread.join(seconds)

    def _repeat(self) -> None:
        while not self._stopping:
            try:
                if self._step():
                    continue
            except Exception:
                logger.exception("A background step failed, and will be tried again")
            if self._bell.wait(self._pause) and not self._stopping:
                self._bell.clear()
