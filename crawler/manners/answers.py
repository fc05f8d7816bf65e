"""What a server said."""

from dataclasses import dataclass
from urllib.parse import quote

from base.urls import absolute_url, verbatim_url
from crawler.outcomes import Reason

REDIRECTS = (301, 302, 303, 307, 308)
MOST_REDIRECTS = 10


@dataclass(frozen=True, slots=True)
class Answer:
    url: str
    status: int
    headers: dict[str, str]
    """Names are in lower case. A header that came several times has a line for each."""
    body: bytes
    is_media: bool = False
    """Its type says that it is not text, so the body was not fetched."""

    @property
    def spelt_location(self) -> str | None:
        """Where a redirect leads, if that is on the web, with the server's own escapes."""
        if self.status not in REDIRECTS or "location" not in self.headers:
            return None
        sent = self.headers["location"].partition("\n")[0].strip().encode("latin-1")
        return verbatim_url(quote(sent, safe=bytes(range(33, 127))), self.url)

    @property
    def location(self) -> str | None:
        """The same in the spelling that the frontier gives every URL."""
        return self.spelt_location and absolute_url(self.spelt_location)

    @property
    def is_permanent(self) -> bool:
        return self.status in (301, 308)

    @property
    def fault(self) -> Reason | None:
        """What is wrong, going by the status."""
        if self.status in (200, 203, 304) or self.location:
            return None
        # Proof-of-work walls answer 202, and Cloudflare names its own.
        if self.status == 202 or self.headers.get("cf-mitigated") == "challenge":
            return Reason.CHALLENGE
        if self.status == 429:
            return Reason.RATE_LIMITED
        if self.status >= 500 or self.status == 408:
            return Reason.SERVER_ERROR
        if self.status in (404, 410):
            return Reason.NOT_FOUND
        if self.status in (401, 402, 403, 451):
            return Reason.FORBIDDEN
        return Reason.BAD_REDIRECT if self.status in REDIRECTS else Reason.BAD_ANSWER

    @property
    def overloaded(self) -> bool:
        return self.fault in (Reason.RATE_LIMITED, Reason.SERVER_ERROR)
