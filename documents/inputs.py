"""From the paths and uploads that users give to documents, streamed in input order."""

import bz2
import contextlib
import gzip
import hashlib
import io
import lzma
import os
import re
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from pathlib import Path
from typing import IO, cast

from isal import igzip, igzip_lib

from base.errors import DocumentError
from base.workers import WorkerPool, run_ahead
from documents.decoding import storable
from documents.model import Document, Failure
from documents.readers import Format, errors, read_document, sniff
from documents.readers.formats import HEAD_BYTES
from documents.readers.limits import Allowance, within_memory
from settings.reading import ReadingSettings

_JSONL_NAME = re.compile(r"\.(?:jsonl|ndjson)(?:\.\w{2,3})?$", re.IGNORECASE).search
_CLUTTER = re.compile(r"(?:^|/)(?:\.[^./]|~\$|__MACOSX(?:/|$)|(?:Thumbs\.db|desktop\.ini)$)").search
"""What systems and editors leave beside people's files."""
_INFLATING_ERROR = cast(type[Exception], igzip_lib.IsalError)
_STREAM_ERRORS = (EOFError, _INFLATING_ERROR, lzma.LZMAError, gzip.BadGzipFile)


@dataclass(frozen=True, slots=True)
class _Job:
    name: str
    checksum: str
    upload: bytes
    future: Future[Document]
    with_ocr: Callable[[], Future[Document]]
    """The same job again with OCR, which needs a deadline too long to give to every file."""

    def result(self) -> Document:
        document = replace(self._read(), checksum=self.checksum)
        return replace(document, pdf=self.upload) if document.word_boxes else document

    def _read(self) -> Document:
        try:
            document = self.future.result()
            if not document.unread_pages and all(
                at.kind != "picture" for at in document.unread_parts
            ):
                return document
        except DocumentError as error:
            if error.code != "picture_only":
                raise
        return self.with_ocr().result()


_Entry = Document | Failure | _Job


def read_paths(
    paths: Sequence[str],
    settings: ReadingSettings,
    pool: WorkerPool,
    main_only: bool = False,
    read: Callable[..., Document] = read_document,
) -> Iterator[Document | Failure]:
    """Every document in these files, folders, archives, WARC and JSONL files.

    `main_only` takes of HTML files only their main text, as a crawl does.
    `read` runs in the pool in place of `read_document`.
    """
    reader = _Reader(settings, pool, main_only, read)
    return _settled((entry for path in paths for entry in reader.path(path)), pool)


def read_upload(
    name: str, data: bytes, settings: ReadingSettings, pool: WorkerPool
) -> Iterator[Document | Failure]:
    """Every document in a file held in memory. All but JSONL is read in the pool."""
    reader = _Reader(settings, pool, is_upload=True)
    return _settled(reader.file(name, io.BytesIO(data), Allowance(settings), depth=0), pool)


def _settled(entries: Iterable[_Entry], pool: WorkerPool) -> Iterator[Document | Failure]:
    for entry in run_ahead(entries, 2 * pool.size):
        if not isinstance(entry, _Job):
            yield entry
            continue
        try:
            yield entry.result()
        except DocumentError as error:
            yield _failure(entry.name, error)


def _failure(name: str, error: DocumentError | OSError) -> Failure:
    if isinstance(error, DocumentError):
        return Failure(storable(name), error.code, storable(error.message))
    if isinstance(error, FileNotFoundError):
        return Failure(storable(name), "not_found", "There is no such file or folder.")
    return Failure(storable(name), "unreadable", f"It cannot be read: {error.strerror or error}.")


@dataclass(frozen=True, slots=True)
class _Reader:
    settings: ReadingSettings
    pool: WorkerPool
    main_only: bool = False
    read: Callable[..., Document] = read_document
    is_upload: bool = False

    def path(self, path: str, above: tuple[Path, ...] = ()) -> Iterator[_Entry]:
        """`above` holds the folders that led here, as a link may lead back to one."""
        place = Path(path)
        try:
            if path and place.is_dir():
                yield from self._folder(path, above)
            elif not above or place.is_file() or not place.exists():
                with open(path, "rb", buffering=1 << 20) as stream:  # noqa: PTH123
                    yield from self.file(path, stream, None, depth=0)
        except OSError as error:
            yield _failure(path, error)

    def _folder(self, path: str, above: tuple[Path, ...]) -> Iterator[_Entry]:
        real, found = Path(path).resolve(), False
        if real in above:
            return
        for child in sorted(child.name for child in real.iterdir() if not _CLUTTER(child.name)):
            for entry in self.path(path.rstrip(os.sep) + os.sep + child, (*above, real)):
                found = True
                yield entry
        if not found and not above:
            yield Failure(storable(path), "empty", "There are no files in this folder.")

    def file(
        self, name: str, stream: IO[bytes], allowance: Allowance | None, depth: int
    ) -> Iterator[_Entry]:
        """Without an allowance, JSONL and WARC may be of any size, as an operator's corpus is."""
        try:
            yield from self._contents(storable(name), stream, allowance, depth)
        except _STREAM_ERRORS:
            yield _failure(name, errors.damaged("compressed"))
        except (DocumentError, OSError) as error:
            yield _failure(name, error)

    def _contents(
        self, name: str, stream: IO[bytes], allowance: Allowance | None, depth: int
    ) -> Iterator[_Entry]:
        settings = self.settings
        head, stream = _peek(stream)
        kind = sniff(head)
        if kind is Format.COMPRESSED:
            head, stream = _peek(_decompressed(head, stream))
            kind = sniff(head)
            if allowance:
                stream = io.BufferedReader(_Resumed(b"", stream, allowance))
        if kind is Format.JSONL or (
            kind in (Format.TXT, Format.HTML, Format.MARKUP) and _JSONL_NAME(name)
        ):
            from documents.readers.containers.jsonl import read_records

            yield from _counted(read_records(name, stream, head, settings), allowance)
        elif kind is Format.WARC:
            yield from _counted(self._warc(name, stream), allowance)
        else:
            # A zip file's index is at its end, so only the whole tells docx from an archive.
            may_be_archive = kind is Format.ARCHIVE or head.startswith(b"PK")
            blocks = _blocks(stream, settings, may_be_archive)
            data = _beginning(blocks, settings.max_bytes)
            if may_be_archive and (len(data) > settings.max_bytes or sniff(data) is Format.ARCHIVE):
                allowance = allowance or Allowance(settings)
                yield from self._archive(name, chain([data], blocks), allowance, depth + 1)
            elif kind is Format.TXT and not self.is_upload:
                yield replace(read_document(name, data, settings), checksum=_checksum(data))
            else:
                yield self._job(partial(self.read, main_only=self.main_only), name, data)

    def _job(self, read: Callable[..., Document], name: str, data: bytes) -> _Job:
        def submit(ocr_seconds: float) -> Future[Document]:
            settings = self.settings.model_copy(update={"ocr_seconds": ocr_seconds})
            arguments = (settings.max_memory_bytes, read, name, data, settings)
            seconds = settings.seconds + ocr_seconds
            return self.pool.submit(within_memory, *arguments, seconds=seconds)

        upload = data if self.is_upload else b""
        return _Job(
            name, _checksum(data), upload, submit(0), lambda: submit(self.settings.ocr_seconds)
        )

    def _warc(self, name: str, stream: IO[bytes]) -> Iterator[_Entry]:
        from documents.readers.containers import warc

        for page in warc.pages(stream, self.settings):
            if isinstance(page, Failure):
                yield page
            else:
                yield self._job(
                    partial(warc.read_page, self.read, page.content_type, page.content_encoding),
                    page.url,
                    page.body,
                )

    def _archive(
        self, name: str, blocks: Iterable[bytes], allowance: Allowance, depth: int
    ) -> Iterator[_Entry]:
        from documents.readers.containers.archives import unpack

        limit = self.settings.max_nesting
        if depth > limit:
            raise errors.over_limit("too_deep", "max_nesting", limit, "archives one in another")
        with tempfile.TemporaryDirectory(prefix="gont-") as folder:
            with Path(folder, "archive").open("wb") as copy:
                copy.writelines(blocks)
            arguments = (self.settings.max_memory_bytes, unpack, Path(copy.name), allowance)
            job = self.pool.submit(within_memory, *arguments, seconds=self.settings.seconds)
            members = job.result()
            allowance.spend(len(members), sum(member.size for member in members))
            members = [member for member in members if not _CLUTTER(member.name)]
            if not members:
                raise DocumentError("empty", "There are no files in this archive.")
            for member in members:
                label = f"{name}/{member.name}" if member.name else name
                if isinstance(member.content, DocumentError):
                    yield _failure(label, member.content)
                    continue
                with member.content.open("rb") as stream:
                    yield from self.file(label, stream, allowance, depth)


def _checksum(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def _counted(entries: Iterator[_Entry], allowance: Allowance | None) -> Iterator[_Entry]:
    found = False
    for entry in entries:
        if allowance:
            allowance.spend(members=1)
        found = True
        yield entry
    if not found:
        raise errors.empty()


def _blocks(stream: IO[bytes], settings: ReadingSettings, may_be_archive: bool) -> Iterator[bytes]:
    setting = "max_unpacked_bytes" if may_be_archive else "max_bytes"
    limit, size = getattr(settings, setting), 0
    with contextlib.suppress(io.UnsupportedOperation):
        size = os.fstat(stream.fileno()).st_size
    done = 0
    while size <= limit and (block := stream.read(1 << 20)):
        size = max(size, done := done + len(block))
        if size <= limit:
            yield block
    if size > limit:
        raise errors.over_limit("too_large", setting, limit, "bytes")


def _beginning(blocks: Iterator[bytes], enough: int) -> bytes:
    """All of them, or just over `enough`: an archive may be too large to hold in memory."""
    held = io.BytesIO()
    for block in blocks:
        held.write(block)
        if held.tell() > enough:
            break
    return held.getvalue()


def _decompressed(head: bytes, stream: IO[bytes]) -> IO[bytes]:
    if head.startswith(b"\x1f"):
        return cast(IO[bytes], igzip.open(stream))  # type: ignore[no-untyped-call]
    return bz2.BZ2File(stream) if head.startswith(b"B") else lzma.LZMAFile(stream)


def _peek(stream: IO[bytes]) -> tuple[bytes, IO[bytes]]:
    """The first bytes, and a stream that still begins with them. A pipe cannot be rewound."""
    head = stream.read(HEAD_BYTES)
    if isinstance(stream, io.BufferedReader | io.BytesIO) and stream.seekable():
        stream.seek(0)
        return head, stream
    return head, io.BufferedReader(_Resumed(head, stream), 1 << 20)


class _Resumed(io.RawIOBase):
    """`head` and then the rest of a stream, which is charged to the allowance."""

    def __init__(self, head: bytes, rest: IO[bytes], allowance: Allowance | None = None) -> None:
        self._head, self._rest, self._allowance = io.BytesIO(head), rest, allowance

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: memoryview) -> int:  # type: ignore[override]
        size = self._head.readinto(buffer) or cast(io.BufferedIOBase, self._rest).readinto1(buffer)
        if self._allowance:
            self._allowance.spend(size=size)
        return size
