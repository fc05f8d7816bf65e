"""What a catalog's reader and a site's sampler want of a page."""

from collections.abc import Sequence
from dataclasses import dataclass

from base.urls import may_be_text, tidy
from crawler.frontier.priority import Link
from crawler.outcomes import Reason
from crawler.parsing.pages import Page
from crawler.parsing.soft_errors import SOFT_ERRORS
from crawler.topics.samples import SamplePage, sample_page

PASSING_FAULTS = (
    *(Reason.ROBOTS_UNREACHABLE, Reason.PAUSED, Reason.DNS, Reason.TLS, Reason.TIMEOUT),
    *(Reason.CONNECTION, Reason.SERVER_ERROR, Reason.RATE_LIMITED, Reason.CHALLENGE),
    *(Reason.BLOCKED, Reason.PRIVATE_ADDRESS, Reason.NO_CONTACT),
)
"""These say nothing of the page, and are likely to meet the site's next one too."""


@dataclass(frozen=True, slots=True)
class Look:
    url: str
    """After redirects within the site."""
    page: SamplePage | None = None
    links: Sequence[Link] = ()
    moved_to: str | None = None
    """Where it sends a browser. Another site is not asked."""
    is_permanent: bool = False
    fault: str | None = None
    detail: str | None = None
    """Why there is no page."""


def look_at(page: Page, url: str) -> Look:
    if page.refresh:
        return Look(url, moved_to=tidy(page.refresh)[0])
    why = f"{page.reason}: {page.detail}"
    if page.reason in SOFT_ERRORS and page.reason != Reason.NEEDS_SCRIPTS:
        return Look(url, fault=page.reason, detail=why)
    links = [link for link in page.links if may_be_text(link.url)]
    if (document := page.document) is None:
        return Look(url, links=links, detail=why)
    return Look(url, sample_page(url, document.title, document.text, document.link_share), links)
