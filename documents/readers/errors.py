"""Why a document cannot be read, and what to do about it."""

import contextlib
from collections.abc import Iterator

from base.errors import DocumentError, GontError
from settings.section import MIB


def empty() -> DocumentError:
    return DocumentError("empty", "There is no text in it. Check that this is the right file.")


def damaged(kind: str) -> DocumentError:
    message = f"This {kind} file is damaged or cut short. Save or download it again."
    return DocumentError("damaged", message)


def encrypted() -> DocumentError:
    return DocumentError("encrypted", "It is protected by a password. Save a copy without one.")


def picture_only(advice: str = "") -> DocumentError:
    message = f"It holds pictures but no text. Send the file that it was made from. {advice}"
    return DocumentError("picture_only", message.strip())


def unsupported() -> DocumentError:
    message = "This kind of file is not read. Save it as pdf, docx, odt, rtf, html or plain text."
    return DocumentError("unsupported_format", message)


def missing_program(what: str, package: str, instead: str) -> DocumentError:
    message = f"{what} needs the system package {package}. Install it, or send {instead}."
    return DocumentError("missing_program", message)


def garbled() -> DocumentError:
    message = "Its letters cannot be made out. Save it again, as UTF-8 if it is plain text."
    return DocumentError("garbled", message)


def over_limit(code: str, setting: str, limit: int, unit: str) -> DocumentError:
    amount = f"{limit:,} {unit}"
    if unit.startswith("bytes") and limit % MIB == 0:
        amount = f"{limit // MIB:,} {unit.replace('bytes', 'MiB')}"
    message = f"It is over the limit of {amount}. Split it, or raise reading.{setting}."
    return DocumentError(code, message)


@contextlib.contextmanager
def as_damage(kind: str) -> Iterator[None]:
    """Parsers meet a broken file with errors of every class."""
    try:
        yield
    except GontError:
        raise
    except MemoryError:
        message = "Reading it takes too much memory. Split it, or raise reading.max_memory_bytes."
        raise DocumentError("too_large", message) from None
    except Exception as error:
        raise damaged(kind) from error
