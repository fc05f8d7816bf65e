"""Scrapy's requests, responses and exceptions, in the crawler's own terms."""

from scrapy import Request
from scrapy.exceptions import (
    CannotResolveHostError,
    DecompressionError,
    DownloadConnectionRefusedError,
    DownloadFailedError,
    DownloadTimeoutError,
    UnsupportedURLSchemeError,
)
from scrapy.http import Response

from base.urls import absolute_url
from crawler.manners.answers import Answer
from crawler.outcomes import FetchError, Reason

_NETWORK_ERRORS = (
    *(DownloadFailedError, DownloadConnectionRefusedError),
    *(CannotResolveHostError, UnsupportedURLSchemeError),
)


def web_url(request: Request | Response) -> str:
    """The URL in the one spelling that `base.urls` gives it."""
    if (url := absolute_url(request.url)) is None:
        raise FetchError(Reason.BAD_REDIRECT, f"{request.url} is not a web address.")
    return url


def headers_of(response: Response) -> dict[str, str]:
    return {
        name.decode("latin-1").lower(): b"\n".join(values).decode("latin-1")
        for name, values in response.headers.items()
    }


def answer_of(response: Response) -> Answer:
    """What a worker can be sent."""
    is_media = Reason.NOT_TEXT in response.flags
    return Answer(web_url(response), response.status, headers_of(response), response.body, is_media)


def fetch_error(error: BaseException | None) -> FetchError | None:
    """None if the fault is neither the site's nor a refusal of our manners."""
    if isinstance(error, DownloadTimeoutError):
        return FetchError(Reason.TIMEOUT, "The server took too long to answer.")
    if isinstance(error, DecompressionError):
        return FetchError(Reason.CONNECTION, "The compressed body is damaged or cut short.")
    if isinstance(error, _NETWORK_ERRORS):
        return FetchError(Reason.CONNECTION, str(error) or type(error).__name__)
    return error if isinstance(error, FetchError) else None
