"""When a URL is worth another request."""

from crawler.frontier.harvests import is_harvest
from crawler.frontier.queue import UrlRow
from crawler.outcomes import Outcome, Via
from settings.crawl import CrawlSettings

TRIES_IN_A_RUN = 3
DOCUMENT_FACTOR = 7
LONGEST_FOR_HUBS = 7 * 86400
"""Seeds, feeds and sitemaps are where new links appear, so they are never left for long."""


def interval_after(row: UrlRow, outcome: Outcome, changed: bool, settings: CrawlSettings) -> float:
    """Seconds until the next visit: fewer after a change, more after none."""
    if is_harvest(row.url):
        # Its first page says nothing of the rest, and asking for the changes costs one request.
        return min(settings.revisit_hours * 3600, LONGEST_FOR_HUBS)
    is_hub = row.depth == 0 or row.via == Via.ROBOTS or outcome == Outcome.FOLLOWED
    if row.revisit_seconds is None:
        is_listing = is_hub or (outcome in (Outcome.REFUSED, Outcome.SKIPPED) and row.depth <= 2)
        seconds = settings.revisit_hours * 3600 * (1 if is_listing else DOCUMENT_FACTOR)
    else:
        seconds = row.revisit_seconds * (0.5 if changed else 2)
    if row.depth == 0 or row.via == Via.ROBOTS:
        seconds = min(seconds, LONGEST_FOR_HUBS)
    least = min(settings.revisit_least_hours, settings.revisit_hours) * 3600
    return min(max(seconds, least), settings.revisit_most_days * 86400)


def retry_after_failures(failures: int, settings: CrawlSettings) -> float:
    """Seconds until a URL that keeps failing is tried again: in the next run, then ever later."""
    rounds = failures - TRIES_IN_A_RUN
    return min(3600.0 * 2 ** min(rounds, 20), settings.revisit_most_days * 86400) if rounds else 0
