"""What a crawl and its workers send each other. The crawl's own process imports no parser."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from base.workers import WorkerPool
from crawler.frontier.priority import Lead, Link
from crawler.manners.answers import Answer
from settings.reading import ReadingSettings

if TYPE_CHECKING:
    from indexer.contract import Submission


class PolicyMissing(Exception):
    """This worker has not been sent a topic's policy yet."""


@dataclass(frozen=True, slots=True)
class Order:
    site: str
    depth: int
    is_guess: bool
    """Only a list of URLs is wanted here."""
    digest: int | None
    """Of the text at the last visit. A text that has not changed is not judged again."""
    topic_score: float | None
    policies: dict[str, bytes | None]
    """By topic. A policy is large, so it is sent, pickled, only to a worker that lacks it."""
    reading: ReadingSettings


@dataclass(frozen=True, slots=True)
class Appraisal:
    digest: int
    reason: str | None = None
    detail: str | None = None
    topic_score: float | None = None
    gist: int | None = None
    submission: "Submission | None" = None
    characters: int = 0
    sketch: Sequence[int] = ()
    leads: Sequence[Lead] = ()
    outlinks: Sequence[Link] = ()
    defused: dict[str, int] = field(default_factory=dict)
    refresh: str | None = None


def appraise(answer: Answer, order: Order) -> Appraisal:
    from crawler.parsing import appraisal

    return appraisal.appraise(answer, order)


def warm_workers(pool: WorkerPool, settings: ReadingSettings, count: int) -> None:
    for _ in range(count):
        pool.submit(_warm_up, settings, seconds=settings.seconds)


def _warm_up(settings: ReadingSettings) -> None:
    from crawler.parsing import appraisal

    appraisal.warm_up(settings)
