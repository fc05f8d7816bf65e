"""Bytes to text."""

import re

import charset_normalizer
from w3lib.encoding import html_encoding, html_to_unicode, to_unicode

from documents.legibility import is_garbled

# With every encoding to choose from, cp866 in capitals passes for Mac Cyrillic.
_ENCODINGS = [
    *("ascii", "utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32"),
    *("cp1251", "koi8_r", "cp866", "gb18030", "cp1252"),
]
_UNSTORABLE = re.compile("[\ud800-\udfff]")
_NOT_ASCII = re.compile(r"[^\0-\x7f][^<>\n\"]{0,200}")
_PARAGRAPH = re.compile(rb"[\x80-\xff][^<>]*")
_SAMPLES = 50


def decode_page(body: bytes, content_type: str | None = None) -> tuple[str, str]:
    """A web page's text as a browser decodes it, and the name of the codec that was used.

    `content_type` is the HTTP header. A declaration is passed over only if it gives no words.
    """
    if b"\0" in body[:4]:
        # A browser misreads UTF-32, and UTF-16 without a byte order mark.
        return decode_text(body), encoding_of(body)
    encoding, text = html_to_unicode(content_type, body)
    if (encoding == "utf-8" and "\ufffd" not in text) or not is_garbled(_sample(text)):
        return text, encoding
    # The longest paragraph has no declaration, and is unlikely to hold the page's stray bytes.
    guess = html_encoding(None, max(_PARAGRAPH.findall(body), key=len, default=b""))
    return to_unicode(body, guess).removeprefix("\ufeff"), guess


def _sample(text: str) -> str:
    """Pieces from all over a page, of the text that depends on the encoding."""
    pieces = _NOT_ASCII.findall(text)
    return " ".join(pieces[:: len(pieces) // _SAMPLES + 1])


def encoding_of(data: bytes) -> str:
    """A guess from the bytes alone, for text that declares no encoding."""
    best = charset_normalizer.from_bytes(
        data,
        cp_isolation=_ENCODINGS,
        preemptive_behaviour=False,
        # The default five samples may all fall on a large page's scripts.
        steps=min(max(len(data) // 5000, 12), 64),
        chunk_size=256,
        # Disguised UTF-8 looks messy, and a laxer bound lets a wrong encoding beat it.
        threshold=0.17,
    ).best()
    return best.encoding if best else "utf_8"


def decode_text(data: bytes) -> str:
    """The text in whichever encoding it was saved, line ends untouched, without a BOM."""
    return data.decode(encoding_of(data), "replace").removeprefix("\ufeff")


def storable(text: str) -> str:
    """Text of the same length without NULs and lone surrogates, which SQL and UTF-8 refuse."""
    return _UNSTORABLE.sub("\ufffd", text).replace("\0", " ")
