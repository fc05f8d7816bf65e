"""Worker processes that can be killed at a deadline, so a hang or a crash costs one job."""

import contextlib
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from multiprocessing.connection import Connection
from queue import Empty, LifoQueue, Queue
from typing import Any, Self, TypeVar

from base.errors import DocumentError
from base.forking import ForkServer

_IDLE_SECONDS = 0.1

Item = TypeVar("Item")
Result = TypeVar("Result")


class WorkerPool:
    """Runs module-level functions in up to `size` processes, each started when first needed.

    Any thread may call. A job raises what its function raised, or a `DocumentError` with the code
    `timeout` or `crashed`. Workers end with their parent, however it ends.

    `warm_up` starts at once in another process, and every worker is forked from that one.
    """

    def __init__(self, size: int, warm_up: Callable[[], object] | None = None) -> None:
        self.size = size
        self._server = ForkServer(warm_up)
        if warm_up:
            self._server.start()
        self._threads = ThreadPoolExecutor(size, thread_name_prefix="worker")
        self._workers = [_Worker(self._server) for _ in range(size)]
        self._idle: LifoQueue[_Worker] = LifoQueue()
        for worker in self._workers:
            self._idle.put(worker)

    def submit(self, function: Callable[..., Result], *args: Any, seconds: float) -> Future[Result]:
        """Queue `function(*args)`; `seconds` count from when a worker takes it."""
        return self._threads.submit(self._run, function, args, seconds)

    def interrupt(self) -> None:
        """Send SIGTERM to each worker, for jobs that can wind down by themselves."""
        for worker in self._workers:
            worker.interrupt()

    def close(self) -> None:
        """Drop the queued jobs and kill the running ones."""
        self._threads.shutdown(wait=False, cancel_futures=True)
        self._server.refuse_more()
        for worker in self._workers:
            worker.retire()
        self._threads.shutdown()
        for worker in self._workers:
            worker.reap()
        self._server.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _run(self, function: Callable[..., Result], args: tuple[Any, ...], limit: float) -> Result:
        worker = self._idle.get()
        try:
            return worker.run(function, args, limit)
        finally:
            self._idle.put(worker)


def run_ahead(items: Iterable[Item], count: int) -> Iterator[Item]:
    """Yield the items in order, drawing `count` early, so that futures among them overlap."""
    waiting: deque[Item] = deque()
    for item in items:
        waiting.append(item)
        if len(waiting) > count:
            yield waiting.popleft()
    yield from waiting


def in_background(items: Iterable[Item], count: int, idle: Item) -> Iterator[Item]:
    """Draw up to `count` items early in a thread, starting now.

    While none comes, `idle` is yielded now and then, so that what waits behind it moves on.
    """
    drawn: Queue[tuple[Item] | BaseException | None] = Queue(count)

    def draw() -> None:
        try:
            for item in items:
                drawn.put((item,))
            drawn.put(None)
        except BaseException as error:
            drawn.put(error)

    def take() -> tuple[Item] | None:
        try:
            taken = drawn.get(timeout=_IDLE_SECONDS)
        except Empty:
            return (idle,)
        if isinstance(taken, BaseException):
            raise taken
        return taken

    threading.Thread(target=draw, daemon=True).start()
    return (item for (item,) in iter(take, None))


class _Worker:
    def __init__(self, server: ForkServer) -> None:
        self._server = server
        self._pid: int | None = None
        self._pipe: Connection
        self._lock = threading.Lock()
        self._retired = False

    def run(self, function: Callable[..., Result], args: tuple[Any, ...], seconds: float) -> Result:
        try:
            self._start()
            self._pipe.send((function, args))
            if not self._pipe.poll(seconds):
                self.reap()
                raise DocumentError(
                    "timeout",
                    f"Work on this document was stopped after {seconds:g} seconds. "
                    "Save it again in another format, or split it.",
                )
            result: Result
            result, error = self._pipe.recv()
        except (EOFError, OSError):
            self.reap()
            raise DocumentError(
                "crashed",
                "The process working on this document died. "
                "Try again, or save the document in another format.",
            ) from None
        if error is not None:
            raise error
        return result

    def interrupt(self) -> None:
        self._signal(signal.SIGTERM)

    def retire(self) -> None:
        self._retired = True
        self._signal(signal.SIGKILL)

    def reap(self) -> None:
        self._signal(signal.SIGKILL)
        with self._lock:
            pid, self._pid = self._pid, None
        if pid is not None:
            self._server.reap(pid)
            self._pipe.close()

    def _signal(self, number: signal.Signals) -> None:
        with self._lock, contextlib.suppress(ProcessLookupError, PermissionError):
            # The whole group, so that a program which the worker started goes too.
            if self._pid is not None:
                os.killpg(self._pid, number)

    def _start(self) -> None:
        # An idle worker says nothing, so it has died if there is something to read.
        if self._pid is not None and self._pipe.poll():
            self.reap()
        if self._pid is None:
            pid, self._pipe = self._server.fork()
            with self._lock:
                self._pid = pid
        if self._retired:
            raise EOFError
