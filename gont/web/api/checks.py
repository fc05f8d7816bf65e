"""Sending a text or files to be checked, and fetching the result."""

from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Annotated, Any, Literal

import msgspec
from fastapi import APIRouter, Header, Query, Request, Response
from fastapi.responses import StreamingResponse
from msgspec import Meta, Struct
from msgspec.structs import replace
from starlette.concurrency import run_in_threadpool

from base.errors import GontError
from base.times import spell_time
from documents.model import Document
from gont.actions.classes import Pair, pairs_csv
from gont.service.admission import Ticket
from gont.service.batches import overview_of
from gont.service.check_queue import Filters
from gont.service.keys import Key
from gont.service.model import (
    Check,
    CheckOptions,
    CheckReport,
    Result,
    Status,
    pack,
    unpack,
    unpacked,
)
from gont.service.running import Service
from gont.web.bodies import documents_body
from gont.web.dependencies import Admitted, Caller, Id, Serving
from gont.web.downloads import download
from gont.web.openapi import answer, answers, content, text_or_files
from gont.web.problems import FailedForGood
from search.report.model import Findings, Problem

router = APIRouter(prefix="/v1", tags=["checks"])

Unit = Annotated[
    Literal["codepoints", "utf16"] | None,
    Query(description="utf16 counts as JavaScript, Java and C# do."),
]
Label = Annotated[str | None, Query(max_length=200)]
Files = Annotated[
    list[Annotated[str, Meta(extra_json_schema={"format": "binary"})]],
    Meta(min_length=1, description="Documents or archives."),
]
EXAMPLE_TEXT = (
    "A shingle is split along the grain, so that rain runs down its furrows and never soaks into "
    "the wood. An aspen roof turns silver with the years, while spruce darkens in sun and rain."
)


class CheckText(CheckOptions, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """A text and the options of its check."""

    text: str | None = None
    name: str | None = None

    @property
    def order(self) -> CheckOptions:
        return CheckOptions(
            **{name: getattr(self, name) for name in CheckOptions.__struct_fields__}
        )


class CheckFiles(CheckOptions, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """Files and the options of their check. A list is a repeated field."""

    file: Files
    template: Annotated[str, Meta(extra_json_schema={"format": "binary"})] | None = None
    name: str | None = None


class Failed(Struct):
    """A document that could not be used."""

    name: str
    error: Problem


class Batch(Struct):
    """One result for each document of an archive, or of several files."""

    id: str | None
    status: Literal["done"]
    external_id: str | None
    group: str | None
    together: bool
    pairs: list[Pair]
    warnings: list[Problem]
    results: Annotated[
        list[dict[str, Any]], Meta(description="Reports, and `{name, error}` for failures.")
    ]


class Pending(Struct):
    id: str
    status: Status


class Listed(Struct):
    id: str
    name: str
    status: Status
    created_at: str
    external_id: str | None
    group: str | None
    borrowed: float | None = None
    cited: float | None = None
    own: float | None = None
    original: float | None = None


_RESULTS = answers(CheckReport, Batch) | {
    202: {"description": "Not finished: poll the Location.", "content": content(Pending)}
}
_EXAMPLE = {"text": EXAMPLE_TEXT, "name": "essay-17", "collections": ["main"]}


@router.post(
    "/checks", responses=_RESULTS, openapi_extra=text_or_files(CheckText, _EXAMPLE, CheckFiles)
)
async def create_check(
    request: Request,
    service: Serving,
    key: Caller,
    ticket: Admitted,
    offsets: Unit = None,
    prefer: Annotated[str, Header(description="`respond-async` queues the check.")] = "",
    idempotency_key: Annotated[
        str | None, Header(description="A repeat gets the first request's result.")
    ] = None,
) -> Response:
    """Check a text, files or archives. Nothing is added to the index unless `store` says where."""
    body, uploads = await documents_body(request, CheckText)
    arguments = (ticket, key, body.order, uploads, idempotency_key or None)
    if "respond-async" in prefer.lower():
        number = await run_in_threadpool(service.dispatcher.enqueue, *arguments)
        return _pending(number, Status.QUEUED, {"Preference-Applied": "respond-async"})
    return await run_in_threadpool(
        lambda: _outcome(service, key, ticket, service.dispatcher.answer(*arguments), offsets)
    )


@router.get("/checks", responses=answers(list[Listed]))
def list_checks(
    service: Serving,
    key: Caller,
    limit: Annotated[int, Query(ge=1, le=1000)] = 100,
    skip: Annotated[int, Query(ge=0, le=10**9)] = 0,
    external_id: Label = None,
    group: Label = None,
    status: Status | None = None,
    created_after: Annotated[datetime | None, Query(description="In UTC, unless it says.")] = None,
    created_before: datetime | None = None,
) -> Response:
    """This key's checks that are still kept, newest first. A batch has no shares of its own."""
    moments = (
        at.replace(tzinfo=at.tzinfo or UTC).timestamp() if at else None
        for at in (created_after, created_before)
    )
    wanted = Filters(external_id, group, status, *moments)
    return answer([_listed(*each) for each in service.queue.latest(key, limit, skip, wanted)])


@router.get("/checks/{id}", responses=_RESULTS)
def get_check(
    id: Id, service: Serving, key: Caller, ticket: Admitted, offsets: Unit = None
) -> Response:
    """202 until it is finished; then just what a check answered at once would have given."""
    return _outcome(service, key, ticket, service.queue.find(key, id), offsets)


@router.get(
    "/checks/{id}/pairs.csv", response_class=Response, responses=answers(str, media_type="text/csv")
)
def get_pairs(id: Id, service: Serving, key: Caller) -> Response:
    """The papers of a batch that share text, one pair a row."""
    pairs = overview_of(service.queue.find(key, id)).pairs
    return download(pairs_csv(pairs), "text/csv", f"pairs-{id}.csv")


@router.delete("/checks/{id}", status_code=204)
def delete_check(id: Id, service: Serving, key: Caller) -> None:
    """Forget a check with its reports, uploads and links. A stored paper stays in the index."""
    service.queue.delete(key, id)


@router.post(
    "/findings", responses=answers(list[Findings]), openapi_extra=text_or_files(CheckText, _EXAMPLE)
)
async def find_matches(
    request: Request, service: Serving, key: Caller, ticket: Admitted
) -> Response:
    """What another Gont asks of this one: matches, without any source's text. Nothing is kept."""
    body, _ = await documents_body(request, CheckText)
    if body.text is None or body.store or body.webhook:
        raise GontError("bad_request", "Send a `text`, without `store` and `webhook`.")
    find = service.checker.findings
    return answer(await run_in_threadpool(find, ticket, key, body.text, body.order))


def _listed(check: Check, shares: dict[str, float]) -> Listed:
    labels = check.order.external_id, check.order.group
    return Listed(
        check.id, check.name, check.status, spell_time(check.created_at), *labels, *shares.values()
    )


def _pending(number: str, status: Status, headers: dict[str, str]) -> Response:
    where = {"Location": f"/v1/checks/{number}", "Retry-After": "1"}
    return answer(Pending(number, status), 202, where | headers)


def _outcome(
    service: Service, key: Key, ticket: Ticket, check: Check, unit: str | None
) -> Response:
    if check.error:
        raise (FailedForGood if check.is_kept else GontError)(check.error.code, check.error.message)
    if check.status is not Status.DONE:
        return _pending(check.id, check.status, {})

    def shown(result: Result) -> bytes:
        if result.report is None:
            return pack(Failed(result.name, result.error or Problem("failed", "")))
        is_utf16 = (unit or check.order.offsets) == "utf16"
        if check.is_kept and not (is_utf16 or result.stored):
            return result.report
        report = service.reports.with_news(key, unpack(result.report, CheckReport))
        if is_utf16:
            report = service.reports.in_utf16(
                ticket, report, unpack(result.document, Document).text
            )
        return pack(report if check.is_kept else replace(report, id=None))

    packed = [shown(result) for result in check.results]
    if check.is_single:
        return Response(unpacked(packed[0]), media_type="application/json")

    overview, order = overview_of(check), check.order
    about = order.external_id, order.group, order.is_class, overview.pairs, overview.warnings

    def batch() -> Iterator[bytes]:
        """Piece by piece, as an archive's reports may be too large to unpack together."""
        empty = msgspec.json.encode(Batch(check.id if check.is_kept else None, "done", *about, []))
        yield empty.removesuffix(b"]}")
        for at, each in enumerate(packed):
            yield (b"," if at else b"") + unpacked(each)
        yield b"]}"

    return StreamingResponse(batch(), media_type="application/json")
