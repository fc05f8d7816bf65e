"""Who gets a worker. Small and large work have their own places and processes, so that a huge
document never stands in front of an essay."""

import math
import threading
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Future
from contextlib import contextmanager
from typing import Any, TypeVar, cast

from base.errors import DocumentError, GontError
from base.workers import WorkerPool
from gont.service import work
from settings.load import Settings
from settings.section import MIB

Outcome = TypeVar("Outcome")

_PLACE_BYTES = 16 * MIB
_WARMING_SECONDS = 600
"""The very first start compiles the kernels."""


class Lane:
    def __init__(self, workers: int, places: int, key_share: float) -> None:
        self.pool = WorkerPool(workers)
        self.places = places
        self.key_places = max(int(places * key_share), 1)
        self._taken: Counter[int] = Counter()
        self._lock = threading.Lock()

    @property
    def in_hand(self) -> int:
        with self._lock:
            return self._taken.total()

    def enter(self, key: int, places: int) -> None:
        with self._lock:
            if self._taken[key] + places > self.key_places:
                message = "This key has too many requests in hand. Send fewer at once."
                raise GontError("too_many_requests", message)
            if self._taken.total() + places > self.places:
                raise GontError("overloaded", "The server is busy. Try again shortly.")
            self._taken[key] += places

    def leave(self, key: int, places: int) -> None:
        with self._lock:
            self._taken[key] -= places


class Lanes:
    def __init__(self, settings: Settings) -> None:
        limits = settings.service
        self.settings = settings
        self.small = Lane(settings.workers, limits.small_places, limits.key_share)
        self.large = Lane(max(settings.workers // 2, 1), limits.large_places, limits.key_share)
        self.is_closed = False

    def warm_worker(self) -> Future[None]:
        return self.small.pool.submit(work.warm_up, self.settings, seconds=_WARMING_SECONDS)

    @contextmanager
    def admit(self, key: int, size: int = 0) -> Iterator["Turn"]:
        """A place for a request of `size` bytes, or a refusal at once."""
        self.small.enter(key, 1)
        turn = Turn(self, self.small, key)
        try:
            turn.weigh(size)
            yield turn
        finally:
            turn.end()

    def close(self) -> None:
        self.is_closed = True
        self.small.pool.close()
        self.large.pool.close()


class Outgrown(Exception):
    """A queued check that was taken for small is large."""


class Turn:
    """One request's use of the workers. Without a key it is the queue's, and holds no place."""

    def __init__(self, lanes: Lanes, lane: Lane, key: int | None = None) -> None:
        self._lanes, self._lane, self._key = lanes, lane, key
        self._limits, self._places = lanes.settings.service, 1
        self._lock = threading.Lock()

    @property
    def size(self) -> int:
        return self._lane.pool.size

    @property
    def is_large(self) -> bool:
        return self._lane is self._lanes.large

    @property
    def pool(self) -> WorkerPool:
        """For code that only submits jobs."""
        return cast(WorkerPool, self)

    def weigh(self, size: int = 0, characters: int = 0) -> None:
        if size > self._limits.large_bytes or characters > self._limits.large_characters:
            self.grow(math.ceil(size / _PLACE_BYTES))

    def grow(self, places: int = 1) -> None:
        """Move to the large lane, or take more of its places, if it has them."""
        large = self._lanes.large
        places = min(max(places, 1), large.key_places)
        with self._lock:
            if self._key is None:
                if not self.is_large:
                    raise Outgrown
            elif not self.is_large:
                large.enter(self._key, places)
                self._lane.leave(self._key, self._places)
                self._lane, self._places = large, places
            elif places > self._places:
                large.enter(self._key, places - self._places)
                self._places = places

    def end(self) -> None:
        with self._lock:
            if self._key is not None:
                self._lane.leave(self._key, self._places)
                self._key = None

    def run(self, function: Callable[..., Outcome], *args: Any) -> Outcome:
        return self.submit(function, *args, seconds=self._lanes.settings.check.seconds).result()

    def submit(
        self, function: Callable[..., Outcome], *args: Any, seconds: float
    ) -> Future[Outcome]:
        """A job that proves too slow for the small lane is begun again in the large one."""
        answer: Future[Outcome] = Future()

        def start() -> None:
            if self._lanes.is_closed:
                raise _stopping()
            if self.is_large:
                limit, job = seconds, (work.at_low_priority, function, *args)
            else:
                limit, job = min(seconds, self._limits.large_seconds), (function, *args)
            running = self._lane.pool.submit(*job, seconds=limit)
            running.add_done_callback(lambda done: settle(done, was_cut_short=limit < seconds))

        def settle(done: Future[Outcome], was_cut_short: bool) -> None:
            try:
                try:
                    answer.set_result(done.result())
                except DocumentError as error:
                    if not (was_cut_short and error.code == "timeout"):
                        raise
                    self._lanes.warm_worker()
                    self.grow()
                    start()
            except (Exception, CancelledError) as error:
                # A worker that was killed in order to stop says nothing about its document.
                answer.set_exception(_stopping() if self._lanes.is_closed else error)

        start()
        return answer


def _stopping() -> GontError:
    return GontError("stopping", "The server is stopping. Try again shortly.")
