"""The one process of a data folder that has the index open, and its socket for the others."""

import contextlib
import os
import socket
import threading
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Protocol

from base.errors import not_moved, require_cluster_extra
from indexer.access import wire
from indexer.access.client import connect, socket_address
from indexer.access.local import LocalIndex, holds_documents
from settings.load import Settings

_PARTING_SECONDS = 5
_ANSWER_BUFFER = 4 << 20
"""So that an answer is handed over in one go."""


class Backend(wire.OwnedIndex, Protocol):
    def settle(self) -> None: ...

    def close(self) -> None: ...


class Owner:
    """Make one only while holding the owner's lock."""

    def __init__(self, settings: Settings) -> None:
        self._data, self.index = settings.data, _backend(settings)
        self._clients: dict[socket.socket, threading.Thread] = {}
        self._leaving = False
        self._listener = socket.socket(socket.AF_UNIX)
        with socket_address(self._data) as address:
            Path(address).unlink(missing_ok=True)
            self._listener.bind(address)
            Path(address).chmod(0o600)
        self._listener.listen(256)
        self._acceptor = threading.Thread(target=self._accept, daemon=True)
        self._acceptor.start()

    def close(self) -> None:
        """Finish the calls in hand; their clients then turn to the next owner."""
        self._leaving = True
        with contextlib.suppress(OSError):
            # Linux wakes `accept` on a shutdown, other systems on a connection.
            connect(self._data).close()
        with contextlib.suppress(OSError):
            self._listener.shutdown(socket.SHUT_RDWR)
        self._acceptor.join()
        self._listener.close()
        for how in (socket.SHUT_RD, socket.SHUT_RDWR):
            for client, thread in self._clients.copy().items():
                with contextlib.suppress(OSError):
                    client.shutdown(how)
                thread.join(_PARTING_SECONDS)
        self.index.close()

    def _accept(self) -> None:
        while not self._leaving:
            with contextlib.suppress(OSError):
                client, _ = self._listener.accept()
                client.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, _ANSWER_BUFFER)
                thread = threading.Thread(target=self._attend, args=[client], daemon=True)
                self._clients[client] = thread
                thread.start()

    def _attend(self, client: socket.socket) -> None:
        pipe = Connection(os.dup(client.fileno()))
        with client, pipe, contextlib.suppress(EOFError, OSError):
            while not self._leaving:
                pipe.send_bytes(wire.answer(self.index, pipe.recv_bytes()))
        del self._clients[client]


def _backend(settings: Settings) -> Backend:
    if not settings.index.url:
        return LocalIndex(settings)
    if holds_documents(settings.data):
        raise not_moved("index.url", "documents")
    require_cluster_extra()
    from indexer.access.cluster.index import ClusterIndex

    return ClusterIndex(settings)
