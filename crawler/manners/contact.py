"""A crawler that leaves its own machine must say whose it is."""

from collections.abc import Iterable
from ipaddress import ip_address

from base import address_guard
from base.errors import GontError
from base.urls import host_of
from settings.crawl import CrawlSettings

CONTACT_ADVICE = (
    "Set crawl.contact to your URL or e-mail address, so that webmasters can reach you. For "
    "example: export GONT_CRAWL__CONTACT=you@example.org"
)


def needs_contact(settings: CrawlSettings, address: str) -> bool:
    return not settings.contact.strip() and not ip_address(address).is_loopback


def require_contact(settings: CrawlSettings, urls: Iterable[str]) -> None:
    """Refuse a whole run that would ask for any of these without it."""
    for host in () if settings.contact.strip() else set(map(host_of, urls)):
        try:
            is_local = not any(
                needs_contact(settings, address) for address in address_guard.look_up(host)
            )
        except (OSError, UnicodeError):
            is_local = False
        if not is_local:
            raise GontError("no_contact", CONTACT_ADVICE)
