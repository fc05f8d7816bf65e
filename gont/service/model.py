"""What a client orders and what it gets back."""

import hashlib
import secrets
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Annotated, Literal, TypeVar

import msgspec
import zstandard
from msgspec import Meta, Struct
from msgspec.structs import asdict, replace

from base.times import spell_time
from documents.model import Document
from indexer.contract import CollectionStatus
from search.report.model import Options, Problem, Report

Kept = TypeVar("Kept")
Label = Annotated[str, Meta(max_length=200, pattern=r"^[^\x00-\x1f]*$")]
SHARES = ("borrowed", "cited", "own", "original")


class CheckOptions(Options, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """The options of a check."""

    store: Annotated[
        str | None, Meta(description="A collection of submitted work to add the documents to.")
    ] = None
    webhook: Annotated[str | None, Meta(description="A URL to call when it is done.")] = None
    authors: Annotated[
        tuple[str, ...], Meta(description="Each file's author, like `essay.docx = Ivanov`.")
    ] = ()
    examiner: Annotated[Label | None, Meta(description="Who checked; else the key's name.")] = None
    external_id: Annotated[Label | None, Meta(description="Your own id for it.")] = None
    group: Annotated[Label | None, Meta(description="A course or a class, to list by.")] = None

    @property
    def is_class(self) -> bool:
        """Stored papers are always compared, or their order in a zip would decide who copied."""
        return self.together or self.store is not None

    @property
    def for_search(self) -> Options:
        """Reports are kept in code points, and recounted when they are shown."""
        fields = {name: getattr(self, name) for name in Options.__struct_fields__}
        return replace(Options(**fields), offsets="codepoints", together=self.is_class)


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


class News(Struct):
    """A paper that was stored later, and matches this one."""

    document: int
    at: str


class CheckReport(Report, kw_only=True):
    """A report. It has no `id` if the server had no room to keep it."""

    id: str | None = None
    status: Literal["done"] = "done"
    checked_at: str | None = None
    document: Annotated[int | None, Meta(description="Its id in the index, if stored.")] = None
    freshness: list[Freshness] = msgspec.field(default_factory=list)
    checksum: Annotated[str | None, Meta(description="SHA-256 of the file or the text.")] = None
    examiner: str | None = None
    external_id: str | None = None
    group: str | None = None
    ignored: Annotated[list[str], Meta(description="Sources and sites that were excluded.")] = (
        msgspec.field(default_factory=list)
    )
    first_version: Annotated[int | None, Meta(description="Of the index, when it came.")] = None
    news: Annotated[list[News], Meta(description="Refresh it to see them.")] = msgspec.field(
        default_factory=list
    )
    final_at: str | None = None

    @property
    def shares(self) -> dict[str, float]:
        return {name: getattr(self, name) for name in SHARES}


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
    shares: dict[str, float] = field(default_factory=dict)
    report: bytes | None = None
    document: bytes | None = None
    pdf: bytes = b""
    stored: int | None = None
    matched_papers: tuple[int, ...] = ()
    """Other people's stored papers that it matches, whose reports now have news."""

    @property
    def position(self) -> int:
        return int(self.id.partition("-")[2] or 1)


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


def options_of(stored: str) -> CheckOptions:
    return msgspec.json.decode(stored, type=CheckOptions)


def ignored_by(options: Options) -> list[str]:
    return [*map(str, options.exclude_sources), *options.exclude_urls]


def checksum_of(document: Document) -> str:
    return document.checksum or hashlib.sha256(document.text.encode()).hexdigest()


def new_id() -> str:
    return secrets.token_hex(12)


def pack(value: object) -> bytes:
    return zstandard.compress(msgspec.json.encode(value), 1)


def unpacked(packed: bytes | None) -> bytes:
    return zstandard.decompress(packed or b"")


def unpack(packed: bytes | None, kind: type[Kept]) -> Kept:
    return msgspec.json.decode(unpacked(packed), type=kind)
