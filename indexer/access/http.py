"""The index as a crawler on another machine sees it: calls to the service, over HTTP with a key."""

import time
from pathlib import Path
from typing import Any

import httpx

from base.errors import GontError
from base.tls import trusted_authorities
from indexer.access import wire
from indexer.contract import IndexIntake
from indexer.fingerprints.recipe import greeting
from indexer.stores.store import unreachable
from settings.index import IndexSettings

ROUTE = "/v1/index/calls"
METHODS = frozenset({"greet", *(name for name in dir(IndexIntake) if not name.startswith("_"))})
_PATIENCE_SECONDS = 120
_BUSY = (429, 502, 503, 504)


class RemoteIndex(wire.ForwardingIntake):
    """A call that gets no answer is made again, to each server in turn."""

    def __init__(self, settings: IndexSettings, certificates: Path | None = None) -> None:
        self._servers = [address.strip().rstrip("/") for address in settings.url.split(",")]
        self._greeted: set[str] = set()
        self._turn = 0
        self._http = httpx.Client(
            headers={"Authorization": f"Bearer {settings.key.strip()}".strip()},
            timeout=httpx.Timeout(_PATIENCE_SECONDS / 2, connect=5),
            verify=trusted_authorities(certificates),
            trust_env=False,
        )

    def close(self) -> None:
        self._http.close()

    def _call(self, method: str, args: tuple[object, ...]) -> Any:
        begun = time.monotonic()
        while True:
            server = self._servers[(turn := self._turn) % len(self._servers)]
            try:
                if server not in self._greeted:
                    self._ask(server, "greet", (greeting(),))
                    self._greeted.add(server)
                return self._ask(server, method, args)
            except GontError as error:
                waited = time.monotonic() - begun
                if error.code != "index_unreachable" or waited > _PATIENCE_SECONDS:
                    raise
            self._greeted.discard(server)
            self._turn = turn + 1
            time.sleep(min(0.05 + waited / 4, 2))

    def _ask(self, server: str, method: str, args: tuple[object, ...]) -> Any:
        try:
            response = self._http.post(
                server + ROUTE,
                content=wire.encode_call(method, args),
                headers={"Content-Type": wire.MEDIA_TYPE},
            )
        except httpx.TransportError as error:
            raise unreachable(f"{server}: {error}") from None
        if response.status_code in _BUSY:
            raise unreachable(f"{server} answered {response.status_code}")
        if response.headers.get("Content-Type") != wire.MEDIA_TYPE:
            raise GontError(
                "service_refused",
                f"{server} answered {response.status_code}. Check index.url and index.key. "
                f"It said: {response.text[:300]}",
            )
        return wire.decode_answer(method, response.content)
