"""Fetching one page with the crawler's manners, and reading it in a worker."""

import asyncio
import logging
from collections.abc import Callable, Coroutine, Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeVar

from base.errors import DocumentError
from base.urls import site_of, tidy
from crawler.frontier.priority import Link
from crawler.manners.answers import Answer
from crawler.outcomes import FetchError, Reason, clipped
from crawler.topics.samples import SamplePage
from documents.readers.limits import within_memory
from settings.reading import ReadingSettings

if TYPE_CHECKING:
    from crawler.manners.fetcher import Fetcher

Item = TypeVar("Item")

PASSING_FAULTS = (
    *(Reason.ROBOTS_UNREACHABLE, Reason.PAUSED, Reason.DNS, Reason.TLS, Reason.TIMEOUT),
    *(Reason.CONNECTION, Reason.SERVER_ERROR, Reason.RATE_LIMITED, Reason.CHALLENGE),
    *(Reason.BLOCKED, Reason.PRIVATE_ADDRESS),
)
"""These say nothing of the page, and are likely to meet the site's next one too."""


@dataclass(frozen=True, slots=True)
class Look:
    url: str
    """After redirects within the site."""
    page: SamplePage | None = None
    links: Sequence[Link] = ()
    """Without counters and social buttons."""
    moved_to: str | None = None
    """Where it sends a browser. Another site is not asked."""
    fault: str | None = None
    detail: str | None = None
    """Why there is no page."""


async def look(fetcher: "Fetcher", url: str, is_catalog: bool = False) -> Look:
    site, reading = site_of(url), fetcher.run.settings.reading
    try:
        answer = await fetcher.get(url, lambda target: site_of(target) == site)
    except FetchError as error:
        return Look(url, fault=error.reason, detail=error.detail)
    if answer.location:
        return Look(url, moved_to=tidy(answer.location)[0])
    if answer.fault:
        return Look(url, fault=answer.fault, detail=f"{url} answers {answer.status}.")
    job = fetcher.run.workers.submit(_read, answer, reading, is_catalog, seconds=reading.seconds)
    try:
        return await asyncio.wrap_future(job)
    except DocumentError as error:
        return Look(url, fault=error.code, detail=error.message)
    except Exception as error:
        # Or this page would end every expansion at the same place.
        logging.getLogger(__name__).exception("Reading %s failed", url)
        return Look(url, fault=Reason.UNREADABLE, detail=clipped(repr(error)))


async def for_each(
    items: Iterable[Item], visit: Callable[[Item], Coroutine[Any, Any, None]], at_once: int
) -> None:
    """The first failure ends them all, and is raised as it is."""
    rest = iter(items)

    async def work() -> None:
        for item in rest:
            await visit(item)

    try:
        async with asyncio.TaskGroup() as group:
            for _ in range(at_once):
                group.create_task(work())
    except ExceptionGroup as failures:
        raise failures.exceptions[0] from None


def _read(answer: Answer, settings: ReadingSettings, is_catalog: bool) -> Look:
    from crawler.expansion.page_reading import look_at

    return within_memory(settings.max_memory_bytes, look_at, answer, settings, is_catalog)
