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

Returned = TypeVar("Returned")

_PLACE_BYTES = 16 * MIB
_WARMING_SECONDS = 600
"""The very first start compiles the kernels."""


class Tier:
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


class Admission:
    def __init__(self, settings: Settings) -> None:
        limits = settings.service
        self.settings = settings
        self.small = Tier(settings.workers, limits.small_places, limits.key_share)
        self.large = Tier(max(settings.workers // 2, 1), limits.large_places, limits.key_share)
        self.is_closed = False

    def warm_worker(self) -> Future[None]:
        return self.small.pool.submit(work.warm_up, self.settings, seconds=_WARMING_SECONDS)

    @contextmanager
    def admit(self, key: int, size: int = 0) -> Iterator["Ticket"]:
        """A place for a request of `size` bytes, or a refusal at once."""
        self.small.enter(key, 1)
        ticket = Ticket(self, self.small, key)
        try:
            ticket.weigh(size)
            yield ticket
        finally:
            ticket.end()

    def close(self) -> None:
        self.is_closed = True
        self.small.pool.close()
        self.large.pool.close()


class Outgrown(Exception):
    """A queued check that was taken for small is large."""


class Ticket:
    """One request's use of the workers. Without a key it is the queue's, and holds no place."""

    def __init__(self, admission: Admission, tier: Tier, key: int | None = None) -> None:
        self._admission, self._tier, self._key = admission, tier, key
        self._limits, self._places = admission.settings.service, 1
        self._lock = threading.Lock()

    @property
    def size(self) -> int:
        return self._tier.pool.size

    @property
    def is_large(self) -> bool:
        return self._tier is self._admission.large

    @property
    def pool(self) -> WorkerPool:
        """For code that only submits jobs."""
        return cast(WorkerPool, self)

    def weigh(self, size: int = 0, characters: int = 0) -> None:
        if size > self._limits.large_bytes or characters > self._limits.large_characters:
            self.grow(math.ceil(size / _PLACE_BYTES))

    def grow(self, places: int = 1) -> None:
        """Move to the large tier, or take more of its places, if it has them."""
        large = self._admission.large
        places = min(max(places, 1), large.key_places)
        with self._lock:
            if self._key is None:
                if not self.is_large:
                    raise Outgrown
            elif not self.is_large:
                large.enter(self._key, places)
                self._tier.leave(self._key, self._places)
                self._tier, self._places = large, places
            elif places > self._places:
                large.enter(self._key, places - self._places)
                self._places = places

    def end(self) -> None:
        with self._lock:
            if self._key is not None:
                self._tier.leave(self._key, self._places)
                self._key = None

    def run(self, function: Callable[..., Returned], *args: Any) -> Returned:
        return self.submit(function, *args, seconds=self._admission.settings.check.seconds).result()

    def submit(
        self, function: Callable[..., Returned], *args: Any, seconds: float
    ) -> Future[Returned]:
        """A job that proves too slow for the small tier is begun again in the large one."""
        answer: Future[Returned] = Future()

        def start() -> None:
            if self._admission.is_closed:
                raise _stopping()
            if self.is_large:
                limit, job = seconds, (work.at_low_priority, function, *args)
            else:
                limit, job = min(seconds, self._limits.large_seconds), (function, *args)
            running = self._tier.pool.submit(*job, seconds=limit)
            running.add_done_callback(lambda done: settle(done, was_cut_short=limit < seconds))

        def settle(done: Future[Returned], was_cut_short: bool) -> None:
            try:
                try:
                    answer.set_result(done.result())
                except DocumentError as error:
                    if not (was_cut_short and error.code == "timeout"):
                        raise
                    self._admission.warm_worker()
                    self.grow()
                    start()
            except (Exception, CancelledError) as error:
                # A worker that was killed in order to stop says nothing about its document.
                answer.set_exception(_stopping() if self._admission.is_closed else error)

        start()
        return answer


def _stopping() -> GontError:
    return GontError("stopping", "The server is stopping. Try again shortly.")
