"""A page's way into the index: it is read, judged, put through the gate, and recorded.

The stage that settles a page's outcome leaves a `Visit` on the item, and later stages pass it on.
"""

import asyncio
import pickle
import time
from dataclasses import dataclass, replace
from typing import Any

from scrapy.crawler import Crawler
from scrapy.exceptions import DropItem

from base.errors import DocumentError
from base.times import spell_time
from base.urls import site_of, tidy, typed_url
from crawler.frontier import visits
from crawler.frontier.membership import judge_again_where_genre, site_standing
from crawler.frontier.novelty import Novelty
from crawler.frontier.queue import UrlRow
from crawler.frontier.record import postpone, record, record_outside
from crawler.frontier.site_lists import SiteLists
from crawler.frontier.visits import Visit
from crawler.items import PageItem
from crawler.job import Component
from crawler.outcomes import Outcome, Reason, Via
from crawler.parsing.appraisal import Appraisal, AppraisalOrder, PolicyMissing, appraise
from crawler.parsing.pages import Page, with_spiders_fields
from crawler.topics.policy import crawl_policy
from documents.dates import date_if_clear
from documents.metadata import Metadata
from quality.judge import SiteHistory

TRUSTED_SITE = 0.5
"""When a site's trust reaches this, its pages that were dropped for their genre get another try."""
_LISTS = (Reason.URL_LIST, Reason.LIST_CUT, Reason.OAI_ERROR)


class _PagePipeline(Component):
    async def process_item(self, item: Any) -> Any:
        if isinstance(item, PageItem):
            try:
                await self.process_page(item)
            except DocumentError as error:
                item.trail.visit = visits.visit_unread(error)
        return item

    async def process_page(self, item: PageItem) -> None:
        raise NotImplementedError


class ReadPipeline(_PagePipeline):
    """From the answer to the page's text, metadata and links."""

    async def process_page(self, item: PageItem) -> None:
        trail, row = item.trail, item.trail.row
        page = Page(typed_url(item.url))
        if trail.answer and not trail.visit:
            trail.visit = visits.visit_by_status(trail.taken, trail.answer)
        if trail.visit:
            return
        if trail.answer:
            page = await self.job.read_page(trail.answer, visits.arrival(row) if row else None)
            trail.answer = replace(trail.answer, body=b"")
        if row and row.via == Via.GUESS and page.reason not in _LISTS:
            trail.visit = visits.WRONG_GUESS
        elif page.refresh and trail.taken:
            trail.visit = visits.visit_redirected(trail.taken, page.refresh, is_permanent=False)
        else:
            stated = Metadata(item.title, item.author, date_if_clear(item.date), work=item.work)
            trail.page = page = with_spiders_fields(page, item.text, stated)
            if found := page.document:
                item.url, item.text, item.title = page.url, found.text, found.title
                item.author, item.date, item.work = found.author, found.date, found.work


@dataclass(slots=True)
class _Standing:
    topics: list[str]
    history: SiteHistory


class JudgePipeline(_PagePipeline):
    """Is the text worth keeping, and how promising are the links? A worker also fingerprints it."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._sites: dict[str, _Standing] = {}
        self._policies: dict[str, asyncio.Task[bytes]] = {}

    async def process_page(self, item: PageItem) -> None:
        trail, taken = item.trail, item.trail.taken
        if trail.visit or not trail.page:
            return
        site = taken.lease.name if taken else site_of(trail.page.url)
        standing = await self._standing(site)
        if taken and not standing.topics:
            raise DocumentError("rejected", "The site was rejected during the visit.")
        topics = standing.topics or [""]
        if not taken and (named := getattr(self.crawler.spider, "topic", None)):
            topics = [named]
        order = AppraisalOrder.of(site, trail.row, standing.history, trail.robots)
        packed = {topic: await self._policy(topic) for topic in topics}
        try:
            found = await self._appraise(trail.page, order, dict.fromkeys(packed))
        except PolicyMissing:
            found = await self._appraise(trail.page, order, dict(packed))
        trail.appraisal, before = found, standing.history
        standing.history = before.after(found.looks_good)
        if found.looks_good is not None:
            trail.appraisal = replace(found, history=standing.history)
        if taken and before.trust < TRUSTED_SITE <= standing.history.trust:
            self.run.sql.send(judge_again_where_genre, taken.row.site)

    async def _appraise(
        self, page: Page, order: AppraisalOrder, policies: dict[str, bytes | None]
    ) -> Appraisal:
        return await self.job.in_worker(appraise, page, order, policies)

    async def _standing(self, site: str) -> _Standing:
        if site not in self._sites or not self._sites[site].topics:
            topics, *history = await self.run.sql.call(site_standing, site)
            self._sites.setdefault(site, _Standing(topics, SiteHistory(*history))).topics = topics
        return self._sites[site]

    async def _policy(self, topic: str) -> bytes:
        if topic not in self._policies:
            making = asyncio.to_thread(lambda: pickle.dumps(crawl_policy(self.settings, topic)))
            self._policies[topic] = asyncio.create_task(making)
        return await asyncio.shield(self._policies[topic])


class GatePipeline(_PagePipeline):
    """Puts the text through the near-duplicate gate, and goes on once the index has synced it."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._novelty = Novelty()

    async def process_page(self, item: PageItem) -> None:
        trail, row = item.trail, item.trail.row
        if not trail.visit and trail.page and (found := trail.appraisal):
            visit = found.visit(trail.page, trail.answer, row)
            if found.submission:
                visit = visit.after_gate(await self.job.index.add(found.submission))
            stale = row is not None and self._novelty.is_stale(row.site, found.sketch)
            trail.visit = replace(visit, stale=stale)
        if row and row.document is not None and trail.visit:
            trail.visit = await self._update_place(row, trail.page, trail.visit)

    async def _update_place(self, row: UrlRow, page: Page | None, visit: Visit) -> Visit:
        """Tell the index what has become of a URL that it knows."""
        is_not_cited = page and (visit.reason == Reason.LISTING or page.url != tidy(row.url)[0])
        if is_not_cited and visit.outcome != Outcome.UNCHANGED and not visit.is_gone:
            await self.job.index.retire_place(row.url)
        if bool(row.vanished) == visit.is_gone or not (visit.is_gone or visit.was_seen):
            return visit
        last_seen = spell_time(row.seen_at or time.time())[:10] if visit.is_gone else None
        await self.job.index.note_vanished(row.url, last_seen)
        return visit.with_vanishing()


class RecordPipeline(_PagePipeline):
    """Marks the URL as done and stores its links, in one transaction.

    It comes last, so a page is fetched again if the crawl dies before the index has it.
    """

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._lists = SiteLists(self.run.started_at)
        self._answering: set[int] = set()

    async def process_page(self, item: PageItem) -> None:
        trail, run = item.trail, self.run
        taken, visit = trail.taken, trail.visit
        assert visit
        if taken is None:
            await run.sql.call(record_outside, run.id, typed_url(item.url), visit)
        elif visit.postpones(taken, has_answered=taken.row.site in self._answering):
            await run.sql.call(postpone, run.id, taken.row, visit)
        else:
            if trail.answer:
                self._answering.add(taken.row.site)
            leads = self._lists.with_lists(visit.leads, taken, trail.robots)
            stored = run.id, taken.lease.name, taken.row, replace(visit, leads=leads)
            await run.sql.call(record, *stored, self.settings.crawl)
        item.outcome, item.reason, item.detail = visit.outcome, visit.reason, visit.detail
        item.document = visit.columns.get("document")
        if not visit.fetched or visit.outcome == Outcome.FOLLOWED:
            raise DropItem("It is not a page.")
