"""A worker's part in judging a page: the verdict, the fingerprints, and the links' priorities."""

import pickle
import time
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np

from base.errors import DocumentError
from base.urls import absolute_url, hash_id, site_of, tidy, url_id
from crawler.frontier.harvests import is_harvest, is_resumption
from crawler.frontier.novelty import SKETCH_SHINGLES
from crawler.frontier.priority import Lead, Link
from crawler.frontier.queue import NO_VALIDATORS, UrlRow, pack_metadata
from crawler.frontier.visits import Visit, validators
from crawler.manners.answers import Answer
from crawler.manners.robots import Robots
from crawler.outcomes import Outcome, Reason, clipped
from crawler.parsing.leads import choose_leads
from crawler.parsing.pages import Page, read_page
from crawler.parsing.soft_errors import SOFT_ERRORS
from documents.metadata import Metadata
from documents.model import Document
from documents.text.tokeniser import split_words
from indexer.contract import Submission
from indexer.fingerprints.hashes import shingles
from indexer.submission import prepare
from quality.judge import DropReason, Policy, SiteHistory, judge
from quality.judge import warm_up as warm_up_judge
from settings.reading import ReadingSettings

_REAL_TEXT = (
    *(DropReason.OFF_TOPIC, DropReason.LANGUAGE),
    *(DropReason.GENRE, DropReason.DROPPED_BY_CURATOR),
)
_DEAD_ENDS = (Reason.SOFT_404, Reason.CHALLENGE, Reason.PARKED)
_SAMPLE = "<html><body><p>Крышу кроют гонтом, and shingles overlap like words.</p></body></html>"
_policies: dict[str, Policy] = {}


class PolicyMissing(Exception):
    """This worker has not been sent a topic's policy yet."""


@dataclass(frozen=True, slots=True)
class AppraisalOrder:
    site: str
    history: SiteHistory
    robots: Robots | None = None
    """Of the page's own origin."""
    depth: int = 0
    digest: int | None = None
    """Of the page at the last visit. One that has not changed is not judged again."""
    topic_score: float | None = None

    @classmethod
    def of(cls, site: str, row: UrlRow | None, history: SiteHistory, robots: Robots | None) -> Self:
        if row is None:
            return cls(site, history)
        known = row.digest if row.failures == 0 else None
        return cls(site, history, robots, row.depth, known, row.topic_score)


@dataclass(frozen=True, slots=True)
class Appraisal:
    digest: int
    reason: str | None = None
    detail: str | None = None
    topic_score: float | None = None
    gist: int | None = None
    submission: Submission | None = None
    sketch: Sequence[int] = ()
    looks_good: bool | None = None
    kept_by: Sequence[str] = ()
    history: SiteHistory | None = None
    """The site's, with this page."""
    leads: Sequence[Lead] = ()
    outlinks: Sequence[Link] = ()
    dropped: dict[tuple[str, str], int] = field(default_factory=dict)

    def visit(self, page: Page, answer: Answer | None, row: UrlRow | None) -> Visit:
        """What to record, unless the gate has more to say."""
        outcome = _OUTCOMES.get(self.reason, Outcome.REFUSED)
        is_readable = self.reason not in SOFT_ERRORS and outcome != Outcome.FAILED
        columns = self._columns(page, answer, row) if is_readable else dict(NO_VALIDATORS)
        if self.reason == Reason.OAI_ERROR:
            columns["harvested_at"] = None
        history = self.history and {"judged": self.history.pages, "judged_good": self.history.good}
        is_last = self.reason == Reason.URL_LIST and not any(
            is_resumption(a.url) for a in self.leads
        )
        return Visit(
            *(outcome, self.reason, self.detail),
            fetched=True,
            leads=self.leads,
            outlinks=self.outlinks,
            dropped=self.dropped,
            gist=self.gist,
            characters=len(page.document.text) if page.document else 0,
            kept_by=self.kept_by,
            ends_harvest=row is not None and is_harvest(row.url) and is_last,
            columns=columns,
            site_columns=history or {},
        )

    def _columns(self, page: Page, answer: Answer | None, row: UrlRow | None) -> dict[str, Any]:
        columns: dict[str, Any] = {"digest": self.digest, "topic_score": self.topic_score}
        columns["seen_at"] = time.time()
        if answer is None or row is None:
            return columns
        # The spelling that answered is the one that the index knows.
        answered = tidy(answer.url)[0]
        if url_id(answered) == row.id and answered != absolute_url(row.url):
            columns["url"] = answered
        described = Metadata.of(page.document) if page.document else Metadata()
        if page.signs and (described.author or described.date) and row.metadata is None:
            # It speaks for itself, so its neighbours' word is no reason to fetch it again.
            columns |= {"metadata": pack_metadata(described), "metadata_from": row.id}
        return columns | validators(answer)


_OUTCOMES: dict[str | None, Outcome] = {
    None: Outcome.UNCHANGED,
    Reason.URL_LIST: Outcome.FOLLOWED,
    Reason.OAI_ERROR: Outcome.FAILED,
    Reason.LIST_CUT: Outcome.FAILED,
}


def appraise(page: Page, order: AppraisalOrder, packed: dict[str, bytes | None]) -> Appraisal:
    """`packed` has each topic's policy, or None: it is sent only to a worker that lacks it."""
    for topic, policy in packed.items():
        if policy:
            _policies[topic] = pickle.loads(policy)
        elif topic not in _policies:
            raise PolicyMissing
    policies = [_policies[topic] for topic in packed]
    is_dead_end = page.reason in _DEAD_ENDS and order.depth > 0
    links = [] if is_dead_end else [link for link in page.links if not link.nofollow]
    if page.document is None:
        listed = [(link.url, link.modified_at) for link in links if not is_resumption(link.url)]
        digest = hash_id(f"{page.reason}{listed}")
        # A harvest is not a trap for as long as its pages list new records.
        gist = digest if listed and is_harvest(page.url) else None
        found = Appraisal(digest, page.reason, page.detail, gist=gist)
    else:
        found = _judge_text(page, page.document, order, dict(zip(packed, policies, strict=True)))
    outlinks = {site_of(link.url): link for link in reversed(links)}
    outlinks.pop(order.site, None)
    models = [policy.topic for policy in policies if policy.topic]
    source = page.url, order.site, order.depth, found.topic_score
    leads, dropped = choose_leads(links, *source, order.robots, models)
    return replace(found, leads=leads, outlinks=list(outlinks.values()), dropped=dropped)


def warm_up(settings: ReadingSettings) -> None:
    """Load what the first page would, while robots.txt is on its way."""
    answer = Answer("http://localhost/", 200, {}, _SAMPLE.encode())
    if document := read_page(answer, settings).document:
        prepare(document, split_words(document.text * 10))
    warm_up_judge()


def _judge_text(
    page: Page, document: Document, order: AppraisalOrder, policies: dict[str, Policy]
) -> Appraisal:
    """A page is kept if any of its site's topics keeps it."""
    digest = hash_id(f"{page.reason}{page.url}{Metadata.of(document)}{document.text}")
    if digest == order.digest:
        return Appraisal(digest, topic_score=order.topic_score)
    words = split_words(document.text)
    if page.reason:
        scores = (policy.topic.score(words) for policy in policies.values() if policy.topic)
        return Appraisal(digest, page.reason, page.detail, max(scores, default=None), _gist([]))
    signs = document.link_share, page.signs, order.history
    verdicts = {topic: judge(document, words, policy, *signs) for topic, policy in policies.items()}
    verdict = max(verdicts.values(), key=lambda verdict: (verdict.keep, verdict.topic_score or 0))
    kept_by = [topic for topic, each in verdicts.items() if each.keep]
    is_text = verdict.keep or verdict.reason in _REAL_TEXT
    sketch = np.sort(shingles(words))[:SKETCH_SHINGLES].tolist() if is_text else []
    found = Appraisal(digest, None, clipped(verdict.detail), verdict.topic_score, sketch=sketch)
    found = replace(found, looks_good=verdict.looks_good, kept_by=kept_by)
    if not verdict.keep:
        return replace(found, reason=verdict.reason, gist=_gist(sketch))
    try:
        return replace(found, submission=prepare(document, words))
    except DocumentError as error:
        return Appraisal(digest, error.code, error.message, verdict.topic_score)


def _gist(sketch: list[int]) -> int:
    """For a text that is not indexed. All junk counts as one text."""
    return -1 - hash_id(str(sketch))
