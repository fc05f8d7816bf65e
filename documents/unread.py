"""What to tell the user about the parts of a document that were not read."""

from collections.abc import Sequence

from documents.model import UnreadPart

_ADVICE = (
    "Reading them takes the system packages tesseract-ocr and tesseract-ocr-rus, "
    "a clear picture, and enough reading.ocr_seconds."
)


def unread_warnings(pages: Sequence[int], parts: Sequence[UnreadPart]) -> dict[str, str]:
    """The messages by their codes. There are none if all was read."""
    warnings = {}
    if pages:
        numbers = ", ".join(map(str, pages))
        message = f"These pages have pictures or garbled text that were not read: {numbers}."
        warnings["unread_pages"] = f"{message} {_ADVICE}"
    if pictures := sum(part.kind == "picture" for part in parts):
        message = f"Pictures that may hold text were not read: {pictures}."
        warnings["unread_pictures"] = f"{message} {_ADVICE}"
    if garbled := sum(part.end - part.start for part in parts if part.kind == "garbled"):
        message = f"{garbled:,} characters are not words of any language, and were left out."
        warnings["garbled_text"] = f"{message} Save the file again, or in another format."
    return warnings
