"""How well a site's pages fit a topic, and which status that earns."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import fmean

import numpy as np

from crawler.frontier.membership import Ground, Status
from crawler.graph.components import SiteGraph
from crawler.topics.samples import PageScore, SamplePage
from documents.model import Document
from documents.text.tokeniser import split_words
from documents.text.words import Words
from quality.judge import Policy, QualityVerdict, judge
from quality.topic.model import CLEAR, DOUBTFUL

SHOWN_PAGES = 3
SHOWN_KEYWORDS = 10
_FULL_PAGE = 150
"""Keywords. A shorter page has less of a say."""
_REFUSED_SAY = 0.3
_REFUSED_WORTH = 0.15
"""Every site has a menu and a page of contacts, but one with nothing else is no source."""
_MOST_PULL = 2.7
"""Neighbours multiply or divide a site's odds by at most this, as anyone can add a link."""


@dataclass(frozen=True, slots=True)
class Fit:
    score: float | None = None
    """None if the site has no pages, or the topic nothing to learn from."""
    pages: Sequence[PageScore] = ()
    """The best few."""
    keywords: Sequence[str] = ()
    unwanted: bool = False
    """It may be on the topic, but the crawl would keep none of its pages."""


def verdict_on(page: SamplePage, policy: Policy, words: Words | None = None) -> QualityVerdict:
    document = Document(page.url, page.text, page.url)
    return judge(document, words or split_words(page.text), policy, page.link_density)


def fit_of(pages: Sequence[SamplePage], policy: Policy) -> Fit:
    if (topic := policy.topic) is None or not pages:
        return Fit(pages=[PageScore(page.url, page.title, 0) for page in pages[:SHOWN_PAGES]])
    words = [split_words(page.text) for page in pages]
    scores = np.array([topic.score(each) for each in words])
    refusals: list[str | None] = [None] * len(pages)
    # Genre takes most of the time, and cannot save a site that has no page near the topic.
    if scores.max() >= DOUBTFUL:
        on_any_topic = replace(policy, topic=None)
        verdicts = map(verdict_on, pages, [on_any_topic] * len(pages), words)
        refusals = [None if one.keep else f"{one.reason}: {one.detail}" for one in verdicts]
    refused = np.array([refusal is not None for refusal in refusals])
    sizes = np.array([len(each.hashes) for each in words])
    prose = 1 - np.array([page.link_density for page in pages])
    say = (np.minimum(sizes / _FULL_PAGE, 1) * prose) ** 2 * np.where(refused, _REFUSED_SAY, 1)
    worth = scores * np.where(refused, _REFUSED_WORTH, 1)
    score = float(np.average(worth, weights=say + 1e-9))
    kept = [page.text for page, refusal in zip(pages, refusals, strict=True) if not refusal]
    if len(kept) > 1 and scores.max() >= DOUBTFUL:
        # Short pages say little one by one, so they are read as one text too.
        together = topic.score(split_words("\n\n".join(kept)))
        score += (together - score) / 2 * float(np.average(~refused, weights=say + 1e-9))
    best = np.argsort(-worth * say, kind="stable")[:SHOWN_PAGES].tolist()
    matched = dict.fromkeys(word for at in best for word in topic.matches(words[at]))
    return Fit(
        score,
        [
            PageScore(pages[n].url, pages[n].title, round(float(scores[n]), 3), refusals[n])
            for n in best
        ],
        sorted(matched, key=lambda word: word not in topic.keywords)[:SHOWN_KEYWORDS],
        bool(refused.all()),
    )


def with_neighbours(scores: dict[str, float], graph: SiteGraph) -> dict[str, float]:
    """Sites on a topic link to each other, so good company raises a score and bad lowers it."""
    if not (linked := {site: score for site, score in scores.items() if site in graph.numbers}):
        return scores
    usual, moved = _odds(fmean(linked.values())), dict(scores)
    for site, company in graph.neighbours_mean(linked).items():
        odds = _odds(scores[site]) * min(max(_odds(company) / usual, 1 / _MOST_PULL), _MOST_PULL)
        moved[site] = odds / (1 + odds)
    return moved


def standing(
    fit: Fit, score: float | None, in_community: bool, was: Status
) -> tuple[Status, Ground]:
    """The component nominates, and the content decides. `score` has the neighbours' say."""
    if fit.score is None or score is None:
        if was == Status.ACCEPTED:
            return was, Ground.CLEAR
        return (Status.PENDING, Ground.DOUBTFUL) if fit.pages else (Status.REJECTED, Ground.UNREAD)
    if fit.unwanted:
        return Status.REJECTED, Ground.UNWANTED
    is_clear = min(fit.score, score) >= CLEAR
    # An accepted site stays while it is merely doubtful, or every new sample could unseat it.
    if (is_clear and in_community) or (was == Status.ACCEPTED and fit.score >= DOUBTFUL):
        return Status.ACCEPTED, Ground.CLEAR
    # A large site may have one department on the topic.
    if score >= DOUBTFUL or any(page.score >= CLEAR and not page.refusal for page in fit.pages):
        return Status.PENDING, Ground.OUTSIDE if is_clear else Ground.DOUBTFUL
    return Status.REJECTED, Ground.OFF_TOPIC


def _odds(chance: float) -> float:
    return (chance + 1e-6) / (1 - chance + 1e-6)
