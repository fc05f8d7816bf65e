"""A document's text as stored bytes."""

import zstandard

_TEXT_LEVEL = 1


def pack_text(text: str) -> bytes:
    return zstandard.compress(text.encode(errors="surrogatepass"), _TEXT_LEVEL)


def unpack_text(packed: bytes) -> str:
    return zstandard.decompress(packed).decode(errors="surrogatepass")
