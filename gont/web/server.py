"""Listens, serves until a signal comes, and stops cleanly."""

import asyncio
import logging
import signal
import socket
from collections.abc import Callable

import anyio.to_thread
import uvicorn

from base.errors import GontError
from gont.service.running import run_service
from gont.web.app import build_app
from settings.load import Settings

_SPARE_THREADS = 40
"""For keys, pages and probes, however many checks are waiting for a worker."""
_IDLE_SECONDS = 75
"""Longer than proxies and clients keep a connection, so that it is they who close it."""


def serve(settings: Settings, host: str, port: int, announce: Callable[[str], None]) -> None:
    logging.basicConfig(level=logging.WARNING, format="%(asctime)s %(levelname)s %(message)s")
    limits, signals = settings.service, list[int]()
    # Uvicorn passes a signal on once it has stopped, which would kill us before the index closes.
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda number, _: signals.append(number))
    with _listener(host, port) as listener, run_service(settings) as service:

        class Server(uvicorn.Server):
            async def startup(self, sockets: list[socket.socket] | None = None) -> None:
                threads = limits.small_places + limits.large_places + _SPARE_THREADS
                anyio.to_thread.current_default_thread_limiter().total_tokens = threads
                await super().startup(sockets)
                self.should_exit = self.should_exit or bool(signals)
                announce(
                    f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}"
                )

            async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
                # Work that outlasts the grace is stopped, and its requests are answered with 503.
                cut_off = asyncio.get_running_loop().call_later(
                    limits.stop_seconds, service.admission.close
                )
                await super().shutdown(sockets)
                cut_off.cancel()

        config = uvicorn.Config(
            build_app(service),
            lifespan="off",
            ws="none",
            log_config=None,
            access_log=False,
            server_header=False,
            timeout_keep_alive=_IDLE_SECONDS,
            timeout_graceful_shutdown=limits.stop_seconds + 2,
        )
        Server(config).run([listener])


def _listener(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        message = (
            f"Cannot listen on {host}:{port}: {error.strerror}. Choose another --host or --port."
        )
        raise GontError("cannot_listen", message) from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
