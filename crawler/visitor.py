"""One URL's way from the frontier to the index, and what each kind of answer means for it."""

import asyncio
import dataclasses
import logging
import pickle
import time
from typing import Any

from base.errors import DocumentError
from base.times import spell_time
from base.urls import (
    absolute_url,
    is_document,
    is_oai_endpoint,
    origin_of,
    records_url,
    site_of,
    tidy,
    url_id,
)
from crawler import hooks
from crawler.frontier.choice import Taken
from crawler.frontier.membership import topics_of
from crawler.frontier.novelty import Novelty
from crawler.frontier.priority import Lead, Link, lead_for, plain_lead
from crawler.frontier.queue import UrlRow
from crawler.frontier.record import Visit, postpone, record
from crawler.intake import Intake
from crawler.manners.answers import MOST_REDIRECTS, Answer
from crawler.manners.fetcher import Fetcher
from crawler.manners.turns import Turn
from crawler.outcomes import FetchError, Outcome, Reason, Via, clipped
from crawler.parsing import orders

logger = logging.getLogger(__name__)

MOST_SITEMAPS = 1000

_OF_THE_SITE = (Reason.ROBOTS_UNREACHABLE, Reason.PRIVATE_ADDRESS, Reason.TLS, Reason.DNS)
_NOT_NOW = (Reason.PAUSED, Reason.BLOCKED)
_GONE = (Reason.NOT_FOUND, Reason.SOFT_404)
_NO_VALIDATORS = dict.fromkeys(("digest", "etag", "last_modified"))


class Visitor:
    def __init__(self, fetcher: Fetcher, intake: Intake) -> None:
        self.reading = 0
        """Answers that the workers have yet to finish."""
        self._fetcher, self._run, self._intake = fetcher, fetcher.run, intake
        self._started_at = time.time()
        self._topics: dict[int, list[str]] = {}
        self._policies: dict[str, asyncio.Task[bytes]] = {}
        self._novelty = Novelty()
        self._announced: set[str] = set()
        self._answering: set[int] = set()

    async def fetch(self, row: UrlRow, turn: Turn) -> Answer | FetchError:
        """Other redirects than to another spelling of the same URL go through the frontier."""
        known = {"If-None-Match": row.etag, "If-Modified-Since": row.last_modified}
        headers = {name: value for name, value in known.items() if value}
        try:
            return await self._fetcher.get(
                row.url, lambda target: url_id(tidy(target)[0]) == row.id, headers, turn
            )
        except FetchError as error:
            return error

    async def settle(self, taken: Taken, result: Answer | FetchError) -> Visit:
        """Index the page, and only then mark its URL as done."""
        row, site, run = taken.row, taken.lease.name, self._run
        if isinstance(result, FetchError):
            visit = _without_answer(result)
            stops_site = result.reason in _OF_THE_SITE and row.site not in self._answering
            if (stops_site or result.reason in _NOT_NOW) and site_of(row.url) == site:
                await run.ledger.call(postpone, run.id, row, visit)
                return visit
        else:
            self._answering.add(row.site)
            visit = await self._understand(row, site, result)
            visit = await self._follow_vanishing(row, visit)
        if lists := self._lists_of(row, site):
            visit = dataclasses.replace(visit, leads=[*visit.leads, *lists])
        await run.ledger.call(record, run.id, site, row, visit, run.settings.crawl)
        return visit

    async def _understand(self, row: UrlRow, site: str, answer: Answer) -> Visit:
        if answer.location:
            return _redirect(row, site, answer.location)
        if answer.status == 304:
            return Visit(Outcome.UNCHANGED, fetched=True, columns={"seen_at": time.time()})
        found: orders.Appraisal | None = None
        if not answer.fault:
            try:
                found = await self._appraise(row, site, answer)
            except DocumentError as error:
                # A worker may be killed for reasons that are not the page's.
                retry = error.code == "crashed"
                return Visit(Outcome.FAILED, error.code, error.message, fetched=True, retry=retry)
        if row.via == Via.GUESS and not (found and found.reason == Reason.URL_LIST):
            return Visit(Outcome.SKIPPED, Reason.WRONG_GUESS, "There is no list of URLs here.")
        if found is None:
            detail = f"The server answered {answer.status}."
            return Visit(Outcome.FAILED, answer.fault, detail, True, retry=answer.overloaded)
        if found.refresh:
            return _redirect(row, site, found.refresh)
        return await self._index(row, answer, found)

    async def _appraise(self, row: UrlRow, site: str, answer: Answer) -> orders.Appraisal:
        self.reading += 1
        try:
            if not self._topics.get(row.site):
                self._topics[row.site] = await self._run.ledger.call(topics_of, row.site)
            packed = {topic: await self._policy(topic) for topic in self._topics[row.site]}
            if not packed:
                raise DocumentError("rejected", "The site was rejected during the visit.")
            known = row.digest if row.failures == 0 else None
            reading, is_guess = self._run.settings.reading, row.via == Via.GUESS
            order = orders.Order(site, row.depth, is_guess, known, row.topic_score, {}, reading)
            try:
                return await self._in_worker(answer, order, dict.fromkeys(packed))
            except orders.PolicyMissing:
                return await self._in_worker(answer, order, dict(packed))
        finally:
            self.reading -= 1

    async def _in_worker(
        self, answer: Answer, order: orders.Order, policies: dict[str, bytes | None]
    ) -> orders.Appraisal:
        limits = order.reading
        seconds = limits.seconds + limits.ocr_seconds * answer.body.startswith(b"%PDF")
        order = dataclasses.replace(order, policies=policies)
        job = self._run.workers.submit(orders.appraise, answer, order, seconds=seconds)
        try:
            return await asyncio.wrap_future(job)
        except (DocumentError, orders.PolicyMissing):
            raise
        except Exception as error:
            # Or this page would end every run at the same place.
            logger.exception("Reading %s failed", answer.url)
            raise DocumentError(Reason.UNREADABLE, clipped(repr(error))) from None

    async def _policy(self, topic: str) -> bytes:
        if topic not in self._policies:
            making = asyncio.to_thread(
                lambda: pickle.dumps(hooks.topic_policy(self._run.settings, topic))
            )
            self._policies[topic] = asyncio.create_task(making)
        return await asyncio.shield(self._policies[topic])

    async def _index(self, row: UrlRow, answer: Answer, found: orders.Appraisal) -> Visit:
        columns: dict[str, Any] = {"digest": found.digest, "topic_score": found.topic_score}
        # The spelling that answered is the one that the index knows.
        columns |= {"url": tidy(answer.url)[0], "seen_at": time.time(), **_validators(answer)}
        outcome, reason, detail, gist = Outcome.REFUSED, found.reason, found.detail, found.gist
        if found.submission:
            added = await self._intake.add(found.submission)
            outcome, reason, gist = Outcome(added.verdict), added.reason, added.id
            columns["document"] = added.id
            if outcome == Outcome.DUPLICATE:
                detail = f"{added.overlap or 1:.0%} of it is in document {added.id}."
        elif reason is None:
            outcome = Outcome.UNCHANGED
        elif reason == Reason.URL_LIST:
            outcome = Outcome.FOLLOWED
        elif reason in (Reason.SOFT_404, Reason.CHALLENGE, Reason.LOGIN_WALL):
            columns = dict(_NO_VALIDATORS)
        return Visit(
            outcome,
            reason,
            detail,
            fetched=True,
            leads=[self._dated(lead) for lead in found.leads],
            outlinks=found.outlinks,
            defused=found.defused,
            gist=gist,
            stale=self._novelty.is_stale(row.site, found.sketch),
            characters=found.characters,
            columns=columns,
        )

    def _dated(self, lead: Lead) -> Lead:
        """No date is later than the run's start, or lists dated "now" would requeue each other.

        A repository's later pages may have changed though its first has not.
        """
        if "resumptionToken=" in lead.url or (lead.modified_at or 0) > self._started_at:
            return lead._replace(modified_at=self._started_at)
        return lead

    async def _follow_vanishing(self, row: UrlRow, visit: Visit) -> Visit:
        gone = visit.reason in _GONE
        if row.document is None or bool(row.vanished) == gone:
            return visit
        if not gone and "seen_at" not in visit.columns:
            return visit
        await self._intake.note_vanished(row.url, spell_time(row.seen_at)[:10] if gone else None)
        columns = visit.columns | {"vanished": gone} | (_NO_VALIDATORS if gone else {})
        return dataclasses.replace(visit, columns=columns)

    def _lists_of(self, row: UrlRow, site: str) -> list[Lead]:
        """Lists of URLs that no page links to: sitemaps, and a repository's records."""
        links = []
        if is_oai_endpoint(row.url):
            via = Via.GUESS if row.via == Via.GUESS else Via.OAI
            links.append(Link(records_url(row.url), via=via, is_list=True))
        origin, robots = origin_of(row.url), self._fetcher.known_robots(row.url)
        if robots and origin not in self._announced and site_of(row.url) == site:
            self._announced.add(origin)
            named = (absolute_url(url, row.url) for url in robots.sitemaps[:MOST_SITEMAPS])
            links += [Link(tidy(url)[0], via=Via.ROBOTS, is_list=True) for url in named if url]
            if not robots.sitemaps and robots.allows(guess := f"{origin}/sitemap.xml"):
                links.append(Link(guess, via=Via.GUESS, is_list=True))
        return [plain_lead(link, site) for link in links]


def _without_answer(error: FetchError) -> Visit:
    if error.reason == Reason.ROBOTS:
        return Visit(Outcome.SKIPPED, error.reason, error.detail)
    outcome = Outcome.SKIPPED if error.reason in _NOT_NOW else Outcome.FAILED
    return Visit(outcome, error.reason, error.detail, retry=error.reason != Reason.BAD_REDIRECT)


def _redirect(row: UrlRow, site: str, location: str) -> Visit:
    url = tidy(location)[0]
    if row.redirects >= MOST_REDIRECTS:
        return Visit(Outcome.FAILED, Reason.BAD_REDIRECT, "Too many redirects.", fetched=True)
    via = Via.GUESS if row.via == Via.GUESS else Via.REDIRECT
    if row.via in (Via.ROBOTS, Via.FULL_TEXT) or (is_document(url) and site_of(url) != site):
        via = Via.ROBOTS if row.via == Via.ROBOTS else Via.FULL_TEXT
    leads = [lead_for(Link(url, row.anchor, via), site, row.priority)]
    return Visit(Outcome.FOLLOWED, Reason.REDIRECT, url, True, leads=leads, outlinks=[Link(url)])


def _validators(answer: Answer) -> dict[str, str | None]:
    found: dict[str, str | None] = {}
    for column in ("etag", "last_modified"):
        value = answer.headers.get(column.replace("_", "-"), "")
        usable = value.isascii() and value.isprintable() and "verb=ListRecords" not in answer.url
        found[column] = value if usable and 0 < len(value) < 200 else None
    return found
