"""Whom Gont trusts when it speaks HTTPS."""

import ssl
from pathlib import Path

from base.errors import GontError


def trusted_authorities(certificates: Path | None) -> ssl.SSLContext:
    """The system's authorities, and those in the file that `crawl.certificates` names."""
    context = ssl.create_default_context()
    try:
        if certificates:
            context.load_verify_locations(certificates)
    except ssl.SSLError:
        raise GontError(
            "bad_settings",
            f"crawl.certificates: {certificates} holds no PEM certificate. Convert a .cer file "
            "with `openssl x509 -inform der`.",
        ) from None
    return context
