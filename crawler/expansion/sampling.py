"""Visiting a few pages of one site, to see what it is about and where it links."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from base.urls import site_of, url_id
from crawler.expansion.looks import PASSING_FAULTS, Look
from crawler.expansion.thinning import thin
from crawler.frontier.bounds import Bounds, automatic_folder, start_of
from crawler.frontier.groups import RequestGroup, Step
from crawler.frontier.priority import Link, promise
from crawler.frontier.tool_links import is_tool
from crawler.outcomes import Reason, Via
from crawler.parsing.link_noise import hidden_target
from crawler.topics.samples import Sample
from settings.expand import ExpandSettings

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
class SiteVisit:
    sample: Sample
    outlinks: dict[str, list[Link]] = field(default_factory=dict)
    """By page, after thinning."""
    fetched: int = 0
    thinned: int = 0
    """Links that thinning left out."""
    fault: str | None = None
    """The first."""
    has_moved_for_good: bool = False


@dataclass(frozen=True, slots=True)
class SampleStep(Step):
    depth: int = 0


def _step(url: str, worth: float, depth: int = 0) -> SampleStep:
    return SampleStep(url, round(worth * 1e9), depth)


class SiteSampler(RequestGroup):
    """`entries` are the URLs that led here; an imported link gives none. A seed has `bounds`."""

    def __init__(
        self,
        settings: ExpandSettings,
        site: str,
        entries: Sequence[str],
        bounds: Bounds | None = None,
        moves: int = 0,
    ) -> None:
        self.site, self.moves = site, moves
        self._settings, self._is_seed = settings, bounds is not None
        self._budget = settings.seed_pages if self._is_seed else settings.site_pages
        self._other_roots: list[str] = []
        if not entries:
            has_name = ":" not in site and not site[-1].isdigit()
            entries = [f"http://{site}/"]
            self._other_roots = [f"https://{site}/", f"https://www.{site}/"] * has_name
        self._bounds = bounds or Bounds((automatic_folder(entries[0]),))
        # A curator who names a department means its pages, not the whole university's.
        self._sections = tuple(url.rpartition("/")[0] + "/" for url in entries if self._is_seed)
        first, *others = list(dict.fromkeys(entries))[: max(1, self._budget // 2)]
        self._entries = [_step(url, _ENTRY) for url in others]
        if self._bounds.holds(front := start_of(first)):
            self._entries.append(_step(front, 1 if self._is_seed else _ENTRY))
        self._visit = self._first_visit = SiteVisit(Sample(first))
        self._read: set[int] = set()
        self._spent = self._faults = 0
        super().__init__(_step(first, _ENTRY))

    def wants(self, step: Step) -> bool:
        has_room = self._spent < self._budget and self._faults < _MOST_FAULTS
        return has_room and url_id(step.url) not in self._read

    def take(self, step: SampleStep, seen: Look) -> list[SampleStep]:
        """Note what a step has brought, and give the next ones."""
        visit, steps, self._entries = self._visit, self._entries, []
        self._spent += seen.fault != Reason.ROBOTS
        self._faults = self._faults + 1 if seen.fault in PASSING_FAULTS else 0
        visit.fault = visit.fault or seen.fault
        visit.sample.trouble = visit.sample.trouble or seen.detail
        if not seen.fault and url_id(seen.url) not in self._read:
            steps += self._take_page(seen, step.depth)
        return steps

    def at_other_root(self) -> "SiteSampler | None":
        """For a site that is known only by name, if nothing answered at this scheme and host."""
        if not (self._other_roots and self._found_no_server()):
            return None
        other = SiteSampler(self._settings, self.site, self._other_roots[:1], moves=self.moves)
        other._other_roots, other._first_visit = self._other_roots[1:], self._first_visit
        return other

    def result(self) -> SiteVisit:
        visit = self._first_visit if self._found_no_server() else self._visit
        if visit.sample.pages:
            visit.sample.trouble = visit.sample.moved_to = None
        elif visit.sample.moved_to:
            visit.sample.trouble = f"It has moved to {visit.sample.moved_to}"
        return visit

    def _found_no_server(self) -> bool:
        return self._visit.fault in _NO_SERVER and not self._visit.fetched

    def _take_page(self, seen: Look, depth: int) -> list[SampleStep]:
        visit, links = self._visit, [link for link in seen.links if not link.nofollow]
        self._read.add(url_id(seen.url))
        if not visit.fetched:
            visit.sample.url = seen.url
        visit.fetched += 1
        if seen.page and all(page.text != seen.page.text for page in visit.sample.pages):
            visit.sample.pages.append(seen.page)
        if seen.moved_to:
            links = [Link(seen.moved_to)]
            if depth == 0 and site_of(seen.moved_to) != self.site and not visit.sample.moved_to:
                visit.sample.moved_to, visit.has_moved_for_good = seen.moved_to, seen.is_permanent
        by_url = {
            url: link._replace(url=url)
            for link in links
            if link.via != Via.GUESS and (url := hidden_target(link.url) or link.url)
        }
        own = [link for link in by_url.values() if site_of(link.url) == self.site]
        foreign = [url for url in by_url if site_of(url) != self.site]
        kept = thin(seen.url, foreign, self._settings.link_limit)
        visit.outlinks[seen.url] = [by_url[url] for url in kept]
        visit.thinned += len(foreign) - len(kept)
        return self._steps_to(seen.url, [link for link in own if self._may_follow(link)], depth + 1)

    def _may_follow(self, link: Link) -> bool:
        return self._bounds.holds(link.url) and not (link.is_tool or is_tool(link.url))

    def _steps_to(self, page: str, links: Sequence[Link], depth: int) -> list[SampleStep]:
        """Menus repeat, so only links that are new take part in the draw."""
        new = {link.url: link for link in links if url_id(link.url) not in self.seen}
        # The topic is learnt from a seed, so all its pages are welcome.
        limit = len(new) if self._is_seed else self._settings.link_limit
        kept = thin(page, new, limit)
        kept += [url for url in new.keys() - set(kept) if _LINKS_PAGE(new[url].anchor)]
        self._visit.thinned += len(new) - len(kept)
        steps = []
        for url in kept:
            worth = 0.1 if new[url].is_list else promise(new[url], depth, None, None)
            worth *= 3 if url.startswith(self._sections) else 1
            steps.append(_step(url, worth * (3 if _LINKS_PAGE(new[url].anchor) else 1), depth))
        return steps
