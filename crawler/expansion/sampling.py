"""Visiting a few pages of one site, to see what it is about and where it links."""

import heapq
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import count
from typing import TYPE_CHECKING

from base.urls import origin_of, site_of, url_id
from crawler.expansion.looking import PASSING_FAULTS, Look, look
from crawler.expansion.thinning import thin
from crawler.frontier.priority import Link, promise
from crawler.outcomes import Reason, Via
from crawler.parsing.link_noise import hidden_target
from crawler.topics.samples import Sample

if TYPE_CHECKING:
    from crawler.manners.fetcher import Fetcher

_MOST_FAULTS = 2
_ENTRY = 10.0
"""The promise of a page that another site or the curator named. A link's is about 0.5."""
_LINKS_PAGE = re.compile(
    r"((полезные|useful|наши|our) )?(ссылки|links|партн[её]ры|partners|друзья|friends|blogroll"
    r"|ресурсы|resources)|友情链接|相关链接",
    re.I,
).fullmatch
_NO_SERVER = (Reason.ROBOTS_UNREACHABLE, Reason.DNS, Reason.TLS, Reason.CONNECTION)


@dataclass(slots=True)
class Visit:
    sample: Sample
    outlinks: dict[str, list[Link]] = field(default_factory=dict)
    """By page, after thinning."""
    fetched: int = 0
    thinned: int = 0
    """Links that thinning left out."""


async def visit_site(fetcher: "Fetcher", site: str, entries: Sequence[str], is_seed: bool) -> Visit:
    """`entries` are the URLs that led here. An imported link gives only the site's name."""
    if entries:
        return await _Sampler(fetcher, entries, is_seed).run()
    visits = []
    for root in (f"http://{site}/", f"https://{site}/", f"https://www.{site}/"):
        sampler = _Sampler(fetcher, [root], is_seed)
        visits.append(await sampler.run())
        if sampler.fault not in _NO_SERVER or visits[-1].fetched:
            return visits[-1]
        if ":" in site or site[-1].isdigit():
            break
    return visits[0]


class _Sampler:
    def __init__(self, fetcher: "Fetcher", entries: Sequence[str], is_seed: bool) -> None:
        self._fetcher, self._is_seed = fetcher, is_seed
        self._settings = fetcher.run.settings.expand
        self._budget = self._settings.seed_pages if is_seed else self._settings.site_pages
        self._site, self._visit = site_of(entries[0]), Visit(Sample(entries[0]))
        # A curator who names a department means its pages, not the whole university's.
        self._sections = tuple(url.rpartition("/")[0] + "/" for url in entries if is_seed)
        self._waiting: list[tuple[float, int, str, int]] = []
        self._order = count()
        self._offered: set[int] = set()
        self._read: set[int] = set()
        self._entries = list(dict.fromkeys(entries))[: max(1, self._budget // 2)]
        self.fault: str | None = None

    async def run(self) -> Visit:
        for url in self._entries:
            self._offer(url, _ENTRY, 0)
        self._offer(f"{origin_of(self._entries[0])}/", 1 if self._is_seed else _ENTRY, 0)
        visit, faults, spent = self._visit, 0, 0
        while self._waiting and spent < self._budget and faults < _MOST_FAULTS:
            *_, url, depth = heapq.heappop(self._waiting)
            if url_id(url) in self._read:
                continue
            seen = await look(self._fetcher, url)
            spent += seen.fault != Reason.ROBOTS
            faults = faults + 1 if seen.fault in PASSING_FAULTS else 0
            self.fault = self.fault or seen.fault
            visit.sample.trouble = visit.sample.trouble or seen.detail
            if not seen.fault and url_id(seen.url) not in self._read:
                self._take(seen, depth)
        if visit.sample.pages:
            visit.sample.trouble = visit.sample.moved_to = None
        elif visit.sample.moved_to:
            visit.sample.trouble = f"It has moved to {visit.sample.moved_to}"
        return visit

    def _take(self, seen: Look, depth: int) -> None:
        visit, links = self._visit, [link for link in seen.links if not link.nofollow]
        self._read.add(url_id(seen.url))
        if not visit.fetched:
            visit.sample.url = seen.url
        visit.fetched += 1
        if seen.page and all(page.text != seen.page.text for page in visit.sample.pages):
            visit.sample.pages.append(seen.page)
        if seen.moved_to:
            links = [Link(seen.moved_to)]
            if depth == 0 and site_of(seen.moved_to) != self._site:
                visit.sample.moved_to = visit.sample.moved_to or seen.moved_to
        by_url = {
            url: link._replace(url=url)
            for link in links
            if link.via != Via.GUESS and (url := hidden_target(link.url) or link.url)
        }
        own = [link for link in by_url.values() if site_of(link.url) == self._site]
        foreign = [url for url in by_url if site_of(url) != self._site]
        kept = thin(seen.url, foreign, self._settings.link_limit)
        visit.outlinks[seen.url] = [by_url[url] for url in kept]
        visit.thinned += len(foreign) - len(kept)
        self._offer_own(seen.url, own, depth + 1)

    def _offer_own(self, page: str, links: Sequence[Link], depth: int) -> None:
        """Menus repeat, so only links that are new take part in the draw."""
        new = {link.url: link for link in links if url_id(link.url) not in self._offered}
        # The topic is learnt from a seed, so all its pages are welcome.
        limit = len(new) if self._is_seed else self._settings.link_limit
        kept = thin(page, new, limit)
        kept += [url for url in new.keys() - set(kept) if _LINKS_PAGE(new[url].anchor)]
        self._visit.thinned += len(new) - len(kept)
        for url in kept:
            worth = 0.1 if new[url].is_list else promise(new[url], depth, None, None)
            worth *= 3 if url.startswith(self._sections) else 1
            self._offer(url, worth * (3 if _LINKS_PAGE(new[url].anchor) else 1), depth)

    def _offer(self, url: str, worth: float, depth: int) -> None:
        if url_id(url) not in self._offered:
            self._offered.add(url_id(url))
            heapq.heappush(self._waiting, (-worth, next(self._order), url, depth))
