"""A process that loads what workers need once, and forks each of them ready for work.

`multiprocessing`'s own fork server is one for the whole program, and imports its `__main__`.
"""

import contextlib
import gc
import multiprocessing
import os
import signal
import subprocess
import sys
import threading
import traceback
from collections.abc import Callable
from multiprocessing.connection import Connection
from multiprocessing.reduction import recv_handle, send_handle
from typing import NoReturn

_REAPING_SECONDS = 5


class ForkServer:
    """Any thread may call. Methods raise `EOFError` or `OSError` if the process is gone."""

    def __init__(self, warm_up: Callable[[], object] | None) -> None:
        self._warm_up = warm_up
        self._process: subprocess.Popen[bytes] | None = None
        self._talking, self._starting = threading.Lock(), threading.Lock()
        self._is_killed = False

    def start(self) -> None:
        with self._starting:
            if self._is_killed:
                raise EOFError
            if self._process is not None and self._process.poll() is None:
                return
            self._forget_process()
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
            self._is_warm = False
            self._pipe.send(self._warm_up)

    def fork(self) -> tuple[int, Connection]:
        """A new worker's process id, which is also its group's, and the pipe for its jobs."""
        with self._talking:
            self.start()
            ours, theirs = multiprocessing.Pipe()
            with theirs:
                self._pipe.send(None)
                send_handle(self._pipe, theirs.fileno(), 0)
            worker: int = self._pipe.recv()
            self._is_warm = True
            return worker, ours

    def reap(self, worker: int) -> None:
        """Wait for a worker that was killed. Until then, its id cannot pass to another process."""
        with self._talking, contextlib.suppress(EOFError, OSError):
            self._pipe.send(worker)
            if self._pipe.poll(_REAPING_SECONDS):
                self._pipe.recv()
            else:
                self.close()

    def refuse_more(self) -> None:
        """Also ends the wait of those who want a worker while the process is warming up."""
        with self._starting:
            self._is_killed = True
            if self._process is not None and not self._is_warm:
                self._process.kill()

    def close(self) -> None:
        with self._starting:
            self._forget_process()

    def _forget_process(self) -> None:
        if self._process is not None:
            self._process.kill()
            self._process.communicate()
            self._pipe.close()
            self._process = None


def _serve(pipe: Connection) -> None:
    gc.set_threshold(100_000)
    if warm_up := pipe.recv():
        # A job that needs what failed here will fail in the same way, and be told why.
        with contextlib.suppress(Exception):
            warm_up()
    # Else each worker's collector would touch, and so copy, every page that they share.
    gc.freeze()
    while True:
        if (worker := pipe.recv()) is not None:
            with contextlib.suppress(ChildProcessError):
                os.waitpid(worker, 0)
        else:
            with Connection(recv_handle(pipe)) as jobs:
                if (worker := os.fork()) == 0:
                    pipe.close()
                    _work(jobs)
            os.setpgid(worker, worker)
        pipe.send(worker)


def _work(pipe: Connection) -> NoReturn:
    try:
        os.set_inheritable(pipe.fileno(), False)
        threading.Thread(target=_die_with_owner, daemon=True).start()
        while True:
            function, args = pipe.recv()
            answer: tuple[object, Exception | None]
            try:
                answer = function(*args), None
            except Exception as error:
                error.add_note(traceback.format_exc())
                answer = None, error
            pipe.send(answer)
    except (EOFError, ConnectionError):
        os._exit(0)
    except BaseException:
        traceback.print_exc()
        os._exit(1)


def _die_with_owner() -> None:
    """Standard input is a pipe that only the pool's process holds open."""
    os.read(0, 1)
    os.killpg(0, signal.SIGKILL)


if __name__ == "__main__":
    with contextlib.suppress(EOFError, ConnectionError):
        _serve(Connection(int(sys.argv[1])))
