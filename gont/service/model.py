"""What a client orders and what it gets back."""

import secrets
import time
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Annotated, Literal, TypeVar

import msgspec
import zstandard
from msgspec import Meta, Struct
from msgspec.structs import asdict, replace

from base.times import spell_time
from indexer.contract import CollectionStatus
from search.report.model import Options, Problem, Report

Kept = TypeVar("Kept")


class CheckOptions(Options, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """The options of a check."""

    store: Annotated[
        str | None, Meta(description="A collection of submitted work to add the documents to.")
    ] = None
    webhook: Annotated[str | None, Meta(description="A URL to call when it is done.")] = None

    @property
    def for_search(self) -> Options:
        """Reports are kept in code points, and recounted when they are shown."""
        fields = {name: getattr(self, name) for name in Options.__struct_fields__}
        return replace(Options(**fields), offsets="codepoints")


@dataclass(frozen=True, slots=True)
class Upload:
    name: str
    data: bytes
    is_text: bool = False
    """It came as text, not as a file: `data` is UTF-8, and is taken as it stands."""


class Freshness(Struct):
    """A collection of this Gont as it was when searched."""

    name: str
    documents: int
    last_added: str | None


class CheckReport(Report, kw_only=True):
    """A report. It has no `id` if the server had no room to keep it."""

    id: str | None = None
    status: Literal["done"] = "done"
    checked_at: str | None = None
    document: Annotated[int | None, Meta(description="Its id in the index, if stored.")] = None
    freshness: list[Freshness] = msgspec.field(default_factory=list)


class Status(StrEnum):
    QUEUED = "queued"
    RUNNING = "running"
    DONE = "done"
    FAILED = "failed"


@dataclass(frozen=True, slots=True)
class Result:
    """What became of one document. A whole archive's results are held packed."""

    id: str
    name: str
    error: Problem | None = None
    borrowed: float | None = None
    report: bytes | None = None
    document: bytes | None = None
    pdf: bytes = b""


@dataclass(frozen=True, slots=True)
class Check:
    id: str
    name: str
    order: CheckOptions
    created_at: float
    status: Status = Status.QUEUED
    error: Problem | None = None
    results: tuple[Result, ...] = ()
    is_kept: bool = True

    @property
    def is_single(self) -> bool:
        """One text or plain file, whose report has the check's own id."""
        return [result.id for result in self.results] == [self.id]


def described(report: Report, collections: Sequence[CollectionStatus]) -> CheckReport:
    """With when it was made, and how fresh the collections were."""
    freshness = [
        Freshness(each.collection.name, each.documents, each.last_added)
        for each in collections
        if each.collection.name in report.collections
    ]
    return CheckReport(**asdict(report), checked_at=spell_time(time.time()), freshness=freshness)


def new_id() -> str:
    return secrets.token_hex(12)


def pack(value: object) -> bytes:
    return zstandard.compress(msgspec.json.encode(value), 1)


def unpacked(packed: bytes | None) -> bytes:
    return zstandard.decompress(packed or b"")


def unpack(packed: bytes | None, kind: type[Kept]) -> Kept:
    return msgspec.json.decode(unpacked(packed), type=kind)
