"""The index as seen from a process that does not own it."""

import contextlib
import os
import socket
import time
from collections.abc import Callable, Iterator, Sequence
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

from base.errors import GontError
from indexer.access import wire
from indexer.contract import MAIN, GateOutcome, Submission
from indexer.fingerprints.recipe import greeting
from indexer.stores.store import unreachable

SOCKET_FILE = "index.socket"
_LONGEST_SOCKET_PATH = 100
_TAKEOVER_SECONDS = 120


class Client(wire.ForwardingIndex):
    """A call outlives its owner: it is made again to the next.

    `own` gives the index itself once this process has become the owner.
    """

    def __init__(
        self,
        data: Path,
        own: Callable[[], wire.OwnedIndex | None] = lambda: None,
        duplicate_share: float | None = None,
    ) -> None:
        self._data, self._own, self._duplicate_share = data, own, duplicate_share
        self._idle: list[Connection] = []

    def add(
        self,
        submissions: Sequence[Submission],
        collection: str = MAIN,
        duplicate_share: float | None = None,
    ) -> list[GateOutcome]:
        """This process's setting goes with the call, as the owner's may be another."""
        return super().add(submissions, collection, duplicate_share or self._duplicate_share)

    def close(self) -> None:
        while self._idle:
            self._idle.pop().close()

    def _call(self, method: str, args: tuple[object, ...]) -> Any:
        deadline = None
        while True:
            owned = self._own()
            try:
                if owned is not None:
                    return getattr(owned, method)(*args)
                return self._ask(method, args)
            except GontError as error:
                # The store was swapped for a rebuilt one, or its owner is leaving.
                if error.code != "index_closed":
                    raise
            except (EOFError, OSError) as error:
                if owned is not None:
                    raise GontError("index_failed", f"The index failed: {error}") from None
            deadline = deadline or time.monotonic() + _TAKEOVER_SECONDS
            if time.monotonic() > deadline:
                raise unreachable("its owner has gone, and no other has taken over")
            time.sleep(0.01)

    def _ask(self, method: str, args: tuple[object, ...]) -> Any:
        try:
            pipe = self._idle.pop()
        except IndexError:
            pipe = connect(self._data)
            wire.decode_answer("greet", _exchange(pipe, "greet", (greeting(),)))
        reply = _exchange(pipe, method, args)
        self._idle.append(pipe)
        return wire.decode_answer(method, reply)


def connect(data: Path) -> Connection:
    with socket.socket(socket.AF_UNIX) as channel, socket_address(data) as address:
        channel.connect(address)
        return Connection(channel.detach())


@contextlib.contextmanager
def socket_address(data: Path) -> Iterator[str]:
    """A socket's path is limited in length, so a deep folder is named by a descriptor."""
    if len(os.fsencode(data / SOCKET_FILE)) <= _LONGEST_SOCKET_PATH:
        yield str(data / SOCKET_FILE)
        return
    folder = os.open(data, os.O_RDONLY)
    try:
        yield f"/proc/self/fd/{folder}/{SOCKET_FILE}"
    finally:
        os.close(folder)


def _exchange(pipe: Connection, method: str, args: tuple[object, ...]) -> bytes:
    pipe.send_bytes(wire.encode_call(method, args))
    if not pipe.poll(wire.answer_seconds(method)):
        raise unreachable("the process that owns it is silent, perhaps suspended")
    return pipe.recv_bytes()
