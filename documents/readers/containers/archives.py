"""Unpacks zip, 7z, rar and tar into numbered files: a member's own name is only ever a label."""

import contextlib
import errno
import json
import shutil
import struct
import subprocess
import zipfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from base.errors import DocumentError
from documents.decoding import decode_text
from documents.readers import errors
from documents.readers.formats import Format, open_zip, zip_format
from documents.readers.limits import Allowance

_UTF8_NAME, _ENCRYPTED, _UNICODE_PATH = 0x800, 1, 0x7075
_Packed = tuple[str, int, Iterable[bytes] | DocumentError]
"""A member's name, its declared size, and its content, to be drawn before the next member."""


@dataclass(frozen=True, slots=True)
class Member:
    name: str
    """Empty for the place at which an archive breaks off."""
    size: int
    content: Path | DocumentError


def unpack(path: Path, allowance: Allowance) -> list[Member]:
    """Into the archive's own folder. Raises `DocumentError` if it is past the allowance."""
    with path.open("rb") as file:
        signature, folder = file.read(4), path.parent
    with errors.as_damage("archive"):
        if signature.startswith(b"PK"):
            return _save(_zip_members(path, allowance), folder, allowance)
        if signature != b"Rar!":
            return _save(_libarchive_members(path), folder, allowance)
        # libarchive cannot read solid or encrypted rar files, and does not always say so.
        if shutil.which("unar") and shutil.which("lsar"):
            return _save(_unar_members(path), folder, allowance)
        with contextlib.suppress(OSError, AttributeError):
            members = _save(_libarchive_members(path), folder, allowance)
            if members and all(isinstance(member.content, Path) for member in members):
                return members
        raise errors.missing_program("This rar file", "unar", "a zip file")


def _save(packed: Iterator[_Packed], folder: Path, allowance: Allowance) -> list[Member]:
    members: list[Member] = []
    limit = allowance.settings.max_bytes
    try:
        for name, declared, content in packed:
            allowance.spend(members=1, size=declared)
            if declared > limit:
                content = errors.over_limit("too_large", "max_bytes", limit, "bytes")
            if isinstance(content, DocumentError):
                members.append(Member(name, declared, content))
            else:
                members.append(_write(name, declared, content, folder / str(len(members))))
    except (DocumentError, MemoryError):
        raise
    except Exception as error:
        members.append(Member("", 0, _explained(error)))
    return members


def _write(name: str, declared: int, content: Iterable[bytes], path: Path) -> Member:
    with path.open("wb") as file:
        try:
            for block in content:
                if file.tell() + len(block) > declared:
                    break
                file.write(block)
            else:
                if file.tell() == declared:
                    return Member(name, declared, path)
        except Exception as error:
            return Member(name, declared, _explained(error))
    return Member(name, declared, errors.damaged("packed"))


def _explained(error: Exception) -> DocumentError:
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
        return DocumentError("no_space", "The temporary folder is full. Free it, or set TMPDIR.")
    return errors.encrypted() if "encrypt" in str(error).lower() else errors.damaged("archive")


def _blocks(stream: IO[bytes]) -> Iterator[bytes]:
    while block := stream.read(1 << 20):
        yield block


def _zip_members(path: Path, allowance: Allowance) -> Iterator[_Packed]:
    archive = open_zip(path)
    if zip_format(set(archive.namelist())) is not Format.ARCHIVE:
        # An office file comes here only if it was too large to be held and looked into.
        raise errors.over_limit("too_large", "max_bytes", allowance.settings.max_bytes, "bytes")
    files = [file for file in archive.infolist() if not file.is_dir()]
    # The index gives the totals, so a bomb is refused before anything is unpacked.
    Allowance(allowance.settings, allowance.members, allowance.size).spend(
        len(files), sum(file.file_size for file in files)
    )
    # Windows writes names in the user's code page, which is told best from all of them at once.
    legacy = [file.orig_filename for file in files if not file.flag_bits & _UTF8_NAME]
    decoded = decode_text("\n".join(legacy).encode("cp437", "replace")).split("\n")
    names = dict(zip(legacy, decoded, strict=True)) if len(decoded) == len(legacy) else {}

    def content(file: zipfile.ZipInfo) -> Iterator[bytes]:
        with archive.open(file) as stream:
            yield from _blocks(stream)

    for file in files:
        name = _unicode_name(file.extra) or names.get(file.orig_filename, file.filename)
        yield (
            name,
            file.file_size,
            errors.encrypted() if file.flag_bits & _ENCRYPTED else content(file),
        )


def _unicode_name(extra: bytes) -> str:
    """WinRAR adds the true name to one in the code page. zipfile heeds it only from Python 3.12."""
    while len(extra) >= 4:
        kind, size = struct.unpack_from("<HH", extra)
        if kind == _UNICODE_PATH:
            return extra[9 : 4 + size].decode(errors="replace")
        extra = extra[4 + size :]
    return ""


def _libarchive_members(path: Path) -> Iterator[_Packed]:
    try:
        import libarchive
    except (OSError, AttributeError, TypeError):
        raise errors.missing_program(
            "A 7z, rar or tar file", "libarchive13", "a zip file"
        ) from None

    with libarchive.file_reader(str(path)) as archive:
        for entry in archive:
            if entry.isreg and not entry.islnk:
                name = entry.pathname or "unnamed"
                name = decode_text(name) if isinstance(name, bytes) else name
                yield name.removeprefix("./"), entry.size or 0, entry.get_blocks(1 << 20)


def _unar_members(path: Path) -> Iterator[_Packed]:
    listed = subprocess.run(["lsar", "-j", path], stdin=subprocess.DEVNULL, capture_output=True)
    if b"password" in listed.stdout + listed.stderr and b"XADFileName" not in listed.stdout:
        raise errors.encrypted()
    listing = json.loads(listed.stdout)
    files = [
        entry
        for entry in listing["lsarContents"]
        if not entry.get("XADIsDirectory") and not entry.get("XADIsLink")
    ]

    def content(index: int) -> Iterator[bytes]:
        command = ["unar", "-q", "-nr", "-o", "-", "-i", str(path), str(index)]
        quiet = subprocess.DEVNULL
        with subprocess.Popen(command, stdin=quiet, stdout=subprocess.PIPE, stderr=quiet) as unar:
            assert unar.stdout is not None
            yield from _blocks(unar.stdout)
        if unar.returncode:
            raise errors.damaged("packed")

    for entry in files:
        packed = errors.encrypted() if entry.get("XADIsEncrypted") else content(entry["XADIndex"])
        yield entry["XADFileName"], entry.get("XADFileSize", 0), packed
    if listing.get("lsarError"):
        yield "", 0, errors.damaged("archive")
