"""Undoes the Content-Encoding of an HTTP answer."""

import io
import zlib
from collections.abc import Callable

import brotli
import zstandard

from base.errors import DocumentError


def decompress(body: bytes, content_encoding: str, limit: int) -> bytes:
    """The body as it was before the codings that the header lists.

    Raises a `DocumentError`: `too_large` past `limit` bytes, `damaged` if it is broken or cut.
    Like a browser, it passes over names that are no coding, such as `identity` or `utf-8`.
    """
    for coding in reversed(content_encoding.lower().split(",")):
        if body and (undo := _CODINGS.get(coding.strip())):
            try:
                body = undo(body, limit + 1)
            except (EOFError, zlib.error, brotli.error, zstandard.ZstdError):
                message = f"Its {coding.strip()} compression is damaged or cut short."
                raise DocumentError("damaged", message) from None
            if len(body) > limit:
                raise DocumentError("too_large", f"It unpacks to more than {limit:,} bytes.")
    return body


def _inflate(body: bytes, most: int) -> bytes:
    """Gzip, zlib or bare deflate: servers give any of them either name."""
    has_header = body[:2] == b"\x1f\x8b" or (
        body[0] & 15 == 8 and not int.from_bytes(body[:2]) % 31
    )
    whole = io.BytesIO()
    while True:
        stream = zlib.decompressobj(32 + zlib.MAX_WBITS if has_header else -zlib.MAX_WBITS)
        whole.write(stream.decompress(body, most - whole.tell()))
        if whole.tell() < most and not stream.eof:
            raise EOFError
        body = stream.unused_data
        if whole.tell() >= most or not body.startswith(b"\x1f\x8b"):
            return whole.getvalue()


def _unbrotli(body: bytes, most: int) -> bytes:
    stream = brotli.Decompressor()
    whole: bytes = stream.process(body, output_buffer_limit=most)
    if len(whole) < most and not stream.is_finished():
        raise EOFError
    return whole


def _unzstd(body: bytes, most: int) -> bytes:
    whole, stream = io.BytesIO(), zstandard.ZstdDecompressor().decompressobj()
    # Fed in small pieces, as it has no limit of its own: 256 bytes unpack to 8 MiB at most.
    for at in range(0, len(body), 256):
        piece = body[at : at + 256]
        while piece and whole.tell() < most:
            if stream.eof:
                stream = zstandard.ZstdDecompressor().decompressobj()
            whole.write(stream.decompress(piece))
            piece = stream.unused_data
    if whole.tell() < most and not stream.eof:
        raise EOFError
    return whole.getvalue()


_CODINGS: dict[str, Callable[[bytes, int], bytes]] = {
    **dict.fromkeys(("gzip", "x-gzip", "deflate"), _inflate),
    "br": _unbrotli,
    "zstd": _unzstd,
}
