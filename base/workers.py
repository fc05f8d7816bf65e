"""Worker processes that can be killed at a deadline, so a hang or a crash costs one job."""

import contextlib
import gc
import multiprocessing
import os
import signal
import subprocess
import sys
import threading
import traceback
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from multiprocessing.connection import Connection
from queue import Empty, LifoQueue, Queue
from typing import Any, Self, TypeVar

from base.errors import DocumentError

_IDLE_SECONDS = 0.1

Item = TypeVar("Item")
Result = TypeVar("Result")


class WorkerPool:
    """Runs module-level functions in up to `size` processes, each started when first needed.

    Any thread may call. A job raises what its function raised, or a `DocumentError` with the code
    `timeout` or `crashed`. Workers end with their parent, however it ends.
    """

    def __init__(self, size: int) -> None:
        self.size = size
        self._threads = ThreadPoolExecutor(size, thread_name_prefix="worker")
        self._workers = [_Worker() for _ in range(size)]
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
        for worker in self._workers:
            worker.retire()
        self._threads.shutdown()
        for worker in self._workers:
            worker.reap()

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
    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None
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
        with self._lock:
            if self._process is not None:
                self._process.terminate()

    def retire(self) -> None:
        with self._lock:
            self._retired = True
            self._kill()

    def reap(self) -> None:
        with self._lock:
            self._kill()
            if self._process is not None:
                self._process.communicate()
                self._pipe.close()
                self._process = None

    def _kill(self) -> None:
        if self._process is not None and self._process.returncode is None:
            # The whole group, so that a program which the worker started goes too.
            with contextlib.suppress(ProcessLookupError, PermissionError):
                os.killpg(self._process.pid, signal.SIGKILL)

    def _start(self) -> None:
        if self._process is not None and self._process.poll() is not None:
            self.reap()
        with self._lock:
            if self._retired:
                raise EOFError
            if self._process is not None:
                return
            self._pipe, theirs = multiprocessing.Pipe()
            # -P keeps the working folder off the import path: its `settings.py` is not ours.
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", __name__, str(theirs.fileno())],
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                pass_fds=[theirs.fileno()],
                start_new_session=True,
                env={**os.environ, "OPENBLAS_NUM_THREADS": "1"},
            )
            theirs.close()


def _die_with_parent() -> None:
    os.read(0, 1)
    os.killpg(0, signal.SIGKILL)


def _work(pipe: Connection) -> None:
    gc.set_threshold(100_000)
    threading.Thread(target=_die_with_parent, daemon=True).start()
    with contextlib.suppress(EOFError, ConnectionError):
        while True:
            function, args = pipe.recv()
            answer: tuple[object, Exception | None]
            try:
                answer = function(*args), None
            except Exception as error:
                error.add_note(traceback.format_exc())
                answer = None, error
            pipe.send(answer)


if __name__ == "__main__":
    _work(Connection(int(sys.argv[1])))
