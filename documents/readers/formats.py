"""What kind of file is this? The content decides, never the name."""

import io
import re
import zipfile
from enum import StrEnum
from pathlib import Path
from typing import IO

from documents.decoding import decode_text

HEAD_BYTES = 8192
"""Enough for `sniff` to tell all formats but those that are zip or OLE files inside."""


class Format(StrEnum):
    TXT = "txt"
    HTML = "html"
    PDF = "pdf"
    DOCX = "docx"
    DOC = "doc"
    RTF = "rtf"
    ODT = "odt"
    PPTX = "pptx"
    PPT = "ppt"
    EPUB = "epub"
    MHTML = "mhtml"
    FB2 = "fb2"
    DJVU = "djvu"
    JSONL = "jsonl"
    WARC = "warc"
    ARCHIVE = "archive"
    COMPRESSED = "compressed"
    """One stream in gzip, bzip2 or xz."""
    ENCRYPTED = "encrypted"
    PICTURE = "picture"
    MARKUP = "markup"
    """XML, JSON, TeX or the like, of a kind that has no reader. It is not plain text."""
    UNKNOWN = "unknown"


_SIGNATURES = {
    Format.RTF: rb"(?:\xef\xbb\xbf)?\s*\{\\rtf",
    Format.DJVU: rb"AT&TFORM....DJV[UM]",
    Format.WARC: rb"WARC/\d\.\d+\r?\n",
    Format.ARCHIVE: rb"7z\xbc\xaf\x27\x1c|Rar!\x1a\x07|.{257}ustar[\0 ]",
    Format.COMPRESSED: rb"\x1f\x8b|BZh\d1AY&SY|\xfd7zXZ\0",
    Format.PICTURE: rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|II\*\0|MM\0\*|RIFF....WEBP|BM....\0\0\0\0",
    Format.PDF: rb"\s*%PDF-|.{0,1024}%PDF-\d\.\d\s+(?:%|\d+ \d+ obj)",
}
_SIGNED = [(kind, re.compile(mark, re.DOTALL).match) for kind, mark in _SIGNATURES.items()]
_OLE_STREAMS = {
    "EncryptedPackage": Format.ENCRYPTED,
    "PowerPoint Document": Format.PPT,
    "WordDocument": Format.DOC,
    "Workbook": Format.UNKNOWN,
}
_TAGS = "html|head|body|meta|title|div|p|h[1-6]|table|article|section|span|font|pre|script|br"
_HTML_ROOTS = frozenset(
    ("html", "body", "div", "p", "a", "b", "i", "ul", "ol", "center", "blockquote")
)
_HTML = re.compile(
    rf"\s*<(?:!doctype\s+html|(?=[!?a-z]).*?<(?:{_TAGS})[\s>/]|(?:{_TAGS})[\s>/])"
    r"|.{0,200}<!doctype\s+html|[^\n]{0,200}\s*<html[\s>].*?<(?:head|body)",
    re.IGNORECASE | re.DOTALL,
).match
_JSONL = re.compile(r'\s*\{\s*"(?:[^\n]*[{,]\s*")?text"\s*:', re.IGNORECASE).match
_XML_ROOT = re.compile(
    r"\s*+(?:<\?.*?\?>\s*+|<!--.*?-->\s*+|<!DOCTYPE(?:[^>\[]|\[.*?\])*+>\s*+)*+"
    r"<(?:[\w.-]+:)?([A-Za-z][\w.-]*)(\s[^<>]*)?(?:>|$)",
    re.DOTALL,
).match
_XML_FORMATS = {"FictionBook": Format.FB2, "wordDocument": Format.DOCX}
_MIME = re.compile(
    r"\s*(?:[\w-]+:.*\n(?:[ \t].*\n)*+)*?(?:MIME-Version:\s*1|Content-Type:\s*multipart/)",
    re.IGNORECASE,
).match
_OTHER_MARKUP = re.compile(
    r'\s*(?:<\?xml|%!PS|(?:%.*\n\s*)*+\\documentclass\b|(?:\[\s*)?\{\s*"[^"\n]*"\s*:|\{\\[a-z])'
).match
_MOST_PARTS = 50_000
_CONTROL = re.compile("[\0-\x08\x0e-\x1a\x1c-\x1f]")


def sniff(data: bytes) -> Format:
    """The format of a whole file."""
    if data.startswith((b"PK\x03\x04", b"PK\x05\x06")):
        return _packed_format(data)
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        return _ole_format(data)
    for kind, matches in _SIGNED:
        if matches(data):
            return kind
    # Markup is ASCII, so outside UTF-16 and UTF-32 the encoding does not matter here.
    head = data[:HEAD_BYTES]
    text = decode_text(head) if b"\0" in head else head.decode("utf-8-sig", "replace")
    if len(_CONTROL.findall(text)) > 2 + len(text) // 20:
        return Format.UNKNOWN
    if _JSONL(text):
        return Format.JSONL
    if _MIME(text):
        return Format.MHTML
    return _markup_format(text)


def _markup_format(text: str) -> Format:
    root = _XML_ROOT(text)
    name, attributes = (root[1], root[2] or "") if root else ("", "")
    if name in _XML_FORMATS:
        return _XML_FORMATS[name]
    if name == "package" and "/xmlPackage" in attributes:
        return Format.DOCX if '"/word/' in text or '"word/' in text else Format.MARKUP
    if name == "document" and "opendocument" in attributes:
        return Format.ODT
    # Many kinds of XML have a <p> or a <title>, but their own root tells them from a page.
    is_xml = bool(root) and ("xmlns" in attributes or text.lstrip().startswith("<?xml"))
    if name.lower() in _HTML_ROOTS or (_HTML(text) and not is_xml):
        return Format.HTML
    return Format.MARKUP if is_xml or _OTHER_MARKUP(text) or (root and "</" in text) else Format.TXT


def _packed_format(data: bytes) -> Format:
    # An index of a million members takes a gigabyte: leave it to a worker, under its limits.
    if data.count(b"PK\x01\x02") > _MOST_PARTS:
        return Format.ARCHIVE
    try:
        names = set(open_zip(io.BytesIO(data)).namelist())
    except (zipfile.BadZipFile, ValueError, NotImplementedError):
        # Cut short. The first member tells an office file from an archive.
        is_office = data.startswith((b"[Content_", b"_rels/", b"word/", b"docProps/", b"mimet"), 30)
        return Format.DOCX if is_office else Format.ARCHIVE
    return zip_format(names)


def open_zip(file: IO[bytes] | Path) -> zipfile.ZipFile:
    archive = zipfile.ZipFile(file)
    # In an archive that was cut short, zipfile may find the index of a member that is a zip too.
    if min((member.header_offset for member in archive.infolist()), default=0):
        raise zipfile.BadZipFile("Its index is not its own.")
    return archive


def zip_format(names: set[str]) -> Format:
    """By the names of its members."""
    if len(names) == 1 and min(names).lower().endswith(".fb2"):
        return Format.FB2
    if "[Content_Types].xml" in names:
        folders = {name.partition("/")[0] for name in names}
        if "word" in folders:
            return Format.DOCX
        return Format.PPTX if "ppt" in folders else Format.UNKNOWN
    if "META-INF/container.xml" in names:
        return Format.EPUB
    if "content.xml" in names and names & {"mimetype", "META-INF/manifest.xml"}:
        return Format.ODT
    return Format.ARCHIVE


def _ole_format(data: bytes) -> Format:
    import olefile

    try:
        with olefile.OleFileIO(io.BytesIO(data)) as file:
            found = (kind for stream, kind in _OLE_STREAMS.items() if file.exists(stream))
            return next(found, Format.UNKNOWN)
    except Exception:
        # Most likely a damaged Word file, and its reader will say so.
        return Format.DOC
