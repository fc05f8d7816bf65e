"""All that a worker does for a crawled page, in order: read, judge, fingerprint, weigh links."""

import dataclasses
import pickle
from collections import Counter
from collections.abc import Sequence

import numpy as np

from base.errors import DocumentError
from base.urls import hash_id, may_be_text, site_of, without_tokens
from crawler.frontier.novelty import SKETCH_SHINGLES
from crawler.frontier.priority import Lead, Link, lead_for, promise
from crawler.manners.answers import Answer
from crawler.outcomes import Reason, Via, clipped
from crawler.parsing.orders import Appraisal, Order, PolicyMissing
from crawler.parsing.pages import Page, read_page
from documents.readers.limits import within_memory
from documents.text.tokeniser import split_words
from indexer.fingerprints.hashes import shingles
from indexer.submission import prepare
from quality.judge import DropReason, Policy, judge
from quality.judge import warm_up as warm_up_judge
from settings.reading import ReadingSettings

KEPT_OFFERS = 500_000
REPEAT_PRIORITY = 0.35
BETTER_LINK = 1.3
"""A link already offered to the frontier is offered again if it is this many times as promising."""

_REAL_TEXT = (
    DropReason.OFF_TOPIC,
    DropReason.LANGUAGE,
    DropReason.GENRE,
    DropReason.DROPPED_BY_CURATOR,
)
_SAMPLE = "<html><body><p>Крышу кроют гонтом, and shingles overlap like words.</p></body></html>"
_policies: dict[str, Policy] = {}
_offered: dict[int, float] = {}
"""Menus repeat on every page, and the frontier need not hear of their links each time."""
_first_with_stem: dict[int, int] = {}


def appraise(answer: Answer, order: Order) -> Appraisal:
    for topic, packed in order.policies.items():
        if packed:
            _policies[topic] = pickle.loads(packed)
        elif topic not in _policies:
            raise PolicyMissing
    policies = [_policies[topic] for topic in order.policies]
    return within_memory(order.reading.max_memory_bytes, _appraise, answer, order, policies)


def warm_up(settings: ReadingSettings) -> None:
    """Load what the first page would, while robots.txt is on its way."""
    if document := read_page(
        Answer("http://localhost/", 200, {}, _SAMPLE.encode()), settings
    ).document:
        prepare(document, split_words(document.text * 10))
    warm_up_judge()


def _appraise(answer: Answer, order: Order, policies: Sequence[Policy]) -> Appraisal:
    page = read_page(answer, order.reading)
    if page.refresh or (order.is_guess and page.reason != Reason.URL_LIST):
        return Appraisal(0, page.reason, refresh=page.refresh)
    found = _judge_text(page, order, policies)
    is_dead_end = page.reason in (Reason.SOFT_404, Reason.CHALLENGE) and order.depth > 0
    links = [] if is_dead_end else [link for link in page.links if not link.nofollow]
    outlinks = {site_of(link.url): link for link in reversed(links)}
    outlinks.pop(order.site, None)
    return dataclasses.replace(
        found,
        leads=_leads(links, order, policies, found.topic_score),
        outlinks=list(outlinks.values()),
        defused=dict(Counter(a.trap for a in links if a.trap and site_of(a.url) == order.site)),
    )


def _judge_text(page: Page, order: Order, policies: Sequence[Policy]) -> Appraisal:
    """A page is kept if any of its site's topics keeps it."""
    if (document := page.document) is None:
        listed = "".join(f"{link.url}{link.modified_at}" for link in page.links)
        return Appraisal(hash_id(f"{page.reason}{listed}"), page.reason, page.detail)
    digest = hash_id(document.text)
    if digest == order.digest:
        return Appraisal(digest, topic_score=order.topic_score)
    words = split_words(document.text)
    verdict = max(
        (judge(document, words, policy, page.link_density) for policy in policies),
        key=lambda verdict: (verdict.keep, verdict.topic_score or 0),
    )
    detail, score = clipped(verdict.detail), verdict.topic_score
    is_text = verdict.keep or verdict.reason in _REAL_TEXT
    sketch = np.sort(shingles(words))[:SKETCH_SHINGLES].tolist() if is_text else []
    if not verdict.keep:
        # All junk counts as one text.
        gist = -1 - hash_id(str(sketch))
        return Appraisal(digest, verdict.reason, detail, score, gist, sketch=sketch)
    try:
        submission = prepare(document, words)
    except DocumentError as error:
        return Appraisal(digest, error.code, error.message, score)
    return Appraisal(digest, None, detail, score, None, submission, len(document.text), sketch)


def _leads(
    links: Sequence[Link], order: Order, policies: Sequence[Policy], page_score: float | None
) -> list[Lead]:
    models = [policy.topic for policy in policies if policy.topic]
    scores: Sequence[float | None] = [None] * len(links)
    if models and links:
        described = [(link.anchor, link.url) for link in links]
        by_model = [model.score_links(described) for model in models]
        scores = [max(column) for column in zip(*by_model, strict=True)]
    if len(_offered) > KEPT_OFFERS:
        _offered.clear()
        _first_with_stem.clear()
    leads = []
    for place, (link, score) in enumerate(zip(links, scores, strict=True)):
        # Of two equal links, the earlier on the page goes first.
        priority = promise(link, order.depth, score, page_score) - 1e-9 * place
        # A seed vouches for its links, and a list dates them, so those are always worth sending.
        is_plain = order.depth and link.via == Via.LINK
        # Another site's offer is dropped if the target's own site was not accepted yet.
        key = hash((link.url, site_of(link.url) == order.site))
        if not is_plain or priority > _offered.get(key, 0) * BETTER_LINK:
            _offered[key] = priority
            if may_be_text(link.url):
                priority *= REPEAT_PRIORITY if _may_repeat(link.url) and is_plain else 1
                leads.append(lead_for(link, order.site, priority))
    return leads


def _may_repeat(url: str) -> bool:
    """Whether it differs from an earlier link only by what may be a session id."""
    if (stem := without_tokens(url)) == url:
        return False
    return _first_with_stem.setdefault(hash(stem), hash(url)) != hash(url)
