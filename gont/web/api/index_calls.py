"""Where crawlers on other machines hand in the pages that they have read and fingerprinted."""

from collections.abc import Sequence
from dataclasses import dataclass

from fastapi import APIRouter, Request, Response
from starlette.concurrency import run_in_threadpool

from gont.actions.add import sent_by
from gont.actions.rights import Role
from gont.service.keys import Key
from gont.web.dependencies import Admitted, Caller, Serving, needs
from indexer.access import http, wire
from indexer.contract import MAIN, Collection, GateOutcome, Index, Submission
from indexer.fingerprints.recipe import require_versions

router = APIRouter(include_in_schema=False, dependencies=[needs(Role.CURATE)])


@dataclass(frozen=True, slots=True)
class _ScopedIndex:
    """`http.METHODS`, within one key's collections."""

    index: Index
    key: Key

    def greet(self, versions: dict[str, str]) -> None:
        require_versions(versions)

    def add(
        self,
        submissions: Sequence[Submission],
        collection: str = MAIN,
        duplicate_share: float | None = None,
    ) -> list[GateOutcome]:
        """The gate's share is the service's to set, and the sender is this key."""
        self.key.require_collection(collection)
        return self.index.add([sent_by(each, self.key.name) for each in submissions], collection)

    def retire_place(self, url: str, collection: str = MAIN) -> None:
        self.key.require_collection(collection)
        self.index.retire_place(url, collection)

    def note_vanished(self, url: str, last_seen: str | None, collection: str = MAIN) -> None:
        self.key.require_collection(collection)
        self.index.note_vanished(url, last_seen, collection)

    def collections(self) -> list[Collection]:
        return [each for each in self.index.collections() if self.key.sees(each.name)]

    def version(self) -> int:
        return self.index.version()


@router.post(http.ROUTE)
async def call_index(request: Request, service: Serving, key: Caller, _: Admitted) -> Response:
    call = await request.body()
    answer = await run_in_threadpool(
        wire.answer, _ScopedIndex(service.index, key), call, http.METHODS
    )
    return Response(answer, media_type=wire.MEDIA_TYPE)
