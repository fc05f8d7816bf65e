"""Lists of URLs that no page links to: sitemaps, and a repository's records."""

from collections.abc import Iterator, Sequence

from base.urls import absolute_url, origin_of, site_of, tidy
from crawler.frontier.choice import Taken
from crawler.frontier.harvests import is_oai_endpoint, is_resumption, records_url
from crawler.frontier.priority import Lead, Link, plain_lead
from crawler.manners.robots import Robots
from crawler.outcomes import Via

MOST_SITEMAPS = 50_000


class SiteLists:
    def __init__(self, started_at: float) -> None:
        self._started_at = started_at
        self._announced: set[str] = set()

    def with_lists(self, leads: Sequence[Lead], taken: Taken, robots: Robots | None) -> list[Lead]:
        """A page's leads, and the lists of its site that this run has not yet offered."""
        lists = (plain_lead(link, taken.lease.name) for link in self._lists(taken, robots))
        return [*map(self._dated, leads), *lists]

    def _lists(self, taken: Taken, robots: Robots | None) -> Iterator[Link]:
        row, origin = taken.row, origin_of(taken.row.url)
        if is_oai_endpoint(row.url):
            via = Via.GUESS if row.via == Via.GUESS else Via.OAI
            yield Link(records_url(row.url), via=via, is_list=True)
        if robots and origin not in self._announced and site_of(row.url) == taken.lease.name:
            self._announced.add(origin)
            for named in robots.sitemaps[:MOST_SITEMAPS]:
                if url := absolute_url(named, row.url):
                    yield Link(tidy(url)[0], via=Via.ROBOTS, is_list=True)
            if not robots.sitemaps and robots.allows(guess := f"{origin}/sitemap.xml"):
                yield Link(guess, via=Via.GUESS, is_list=True)

    def _dated(self, lead: Lead) -> Lead:
        """No date is later than the run's start, or lists dated "now" would requeue each other.

        A repository's later pages may have changed though its first has not.
        """
        if (lead.modified_at or 0) > self._started_at or is_resumption(lead.url):
            return lead._replace(modified_at=self._started_at)
        return lead
