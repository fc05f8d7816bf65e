"""MHTML: a page saved with its pictures and style sheets as one MIME message."""

import binascii
import email
import email.errors
import email.message
import re
from urllib.parse import urljoin

from documents.decoding import decode_page
from documents.model import Document
from documents.readers import errors
from documents.readers.builder import TextBuilder
from documents.readers.html.metadata import page_metadata
from documents.readers.html.page import parse_html
from documents.readers.html.whole_page import WholePages
from settings.reading import ReadingSettings

_SOFT_BREAK = re.compile(r"=[ \t]*(?:\r\n?|\n)")


def read(name: str, data: bytes, settings: ReadingSettings) -> Document:
    message = email.message_from_bytes(data.removeprefix(b"\xef\xbb\xbf").lstrip())
    parts = [part for part in message.walk() if not part.is_multipart()]
    # Web editors leave out the closing boundary too, so only a page without its end is cut.
    is_unclosed = any(
        isinstance(at, email.errors.CloseBoundaryNotFoundDefect) for at in message.defects
    )
    files = {}
    for part in parts:
        files[str(part.get("Content-Location", "")).strip()] = part
        files[f"cid:{str(part.get('Content-ID', '')).strip('<> ')}"] = part
    pages = [
        part for part in parts if part.get_content_type() in ("text/html", "application/xhtml+xml")
    ]
    pages = pages or [part for part in parts if part.get_content_type() == "text/plain"]
    if not pages or any(part.get_content_disposition() == "attachment" for part in parts):
        raise errors.unsupported()
    body = _content(pages[0])
    if is_unclosed and (pages[0] is not parts[-1] or b"</html" not in body[-200:].lower()):
        raise errors.damaged("MHTML")
    text, builder = decode_page(body, str(pages[0].get("Content-Type")))[0], TextBuilder()
    if pages[0].get_content_type() == "text/plain":
        builder.add(text)
        return builder.document(name)
    base, tree = str(pages[0].get("Content-Location", "")).strip(), parse_html(text)

    def resource(address: str) -> bytes:
        try:
            part = files.get(address) or files.get(urljoin(base, address))
        except ValueError:
            return b""
        return _content(part) if address and part else b""

    writer = WholePages(builder, settings)
    writer.add(tree, resource)
    for address in dict.fromkeys(frame.get("src", "") for frame in tree.iter("iframe", "frame")):
        writer.add(parse_html(resource(address)), resource)
    return page_metadata(tree).put_on(builder.document(name))


def _content(part: email.message.Message) -> bytes:
    is_quoted = str(part.get("Content-Transfer-Encoding")).strip().lower() == "quoted-printable"
    if is_quoted and isinstance(text := part.get_payload(), str) and text.isascii():
        # Python misreads a broken line that ends in blanks, which the standard allows, or in a CR.
        return binascii.a2b_qp(_SOFT_BREAK.sub("", text))
    content = part.get_payload(decode=True)
    return content if isinstance(content, bytes) else b""
