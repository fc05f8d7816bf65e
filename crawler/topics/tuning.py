"""Changing a topic's keywords, genres or languages, and seeing first what that would do."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from crawler.frontier.membership import Status, ensure_topic, find_topic, judge_again
from crawler.topics.definition import Change, Definition
from crawler.topics.members import Assessment, Assessor, store_assessments
from crawler.topics.policy import topic_policy, trial_policy
from crawler.topics.samples import pages_of
from crawler.topics.scoring import verdict_on
from database.connect import open_database, writing
from quality.judge import Policy
from settings.load import Settings

MOST_PAGES = 500
"""Judged both ways, spread over the sites. More would only keep the curator waiting."""


@dataclass(frozen=True, slots=True)
class SiteChange:
    url: str
    status_before: Status
    status: Status
    score_before: float | None
    score: float | None


@dataclass(frozen=True, slots=True)
class PageChange:
    """A page of an accepted site that was dropped and is now kept, or the other way round."""

    url: str
    title: str
    keep: bool
    detail: str


@dataclass(frozen=True, slots=True)
class Effect:
    definition: Definition
    learnt_keywords: Sequence[str]
    sampled_pages: int
    """The pages of accepted sites that were judged both ways."""
    sites: Sequence[SiteChange]
    pages: Sequence[PageChange]


def change_topic(settings: Settings, topic: str, change: Change, preview: bool = False) -> Effect:
    """Without `preview`, the topic is made if it is new, and its sites' statuses follow."""
    engine = open_database(settings)
    Definition().after(change)  # A refused change must not make a topic.
    with writing(engine) as connection:
        number = (find_topic if preview else ensure_topic)(connection, topic)
        before = Definition.stored(connection, number)
    old, definition = topic_policy(settings, topic), before.after(change)
    if preview:
        new = trial_policy(settings, number, definition)
    else:
        with writing(engine) as connection:
            definition = Definition.stored(connection, number).after(change)
            definition.store(connection, number)
        new = topic_policy(settings, topic)
    found = Assessor(settings, number, new).assess()
    if not preview:
        store_assessments(settings, number, found)
        if definition != before:
            with writing(engine) as connection:
                judge_again(connection, number)
    sites = [
        SiteChange(one.member.root, one.member.status, one.status, one.member.score, one.score)
        for one in sorted(found, key=lambda one: -(one.score or 0))
        if one.status != one.member.status
    ]
    pages = list(_judged_both_ways(settings, found, old, new))
    learnt = new.topic.learnt_terms if new.topic else ()
    return Effect(definition, learnt, len(pages), sites, list(filter(None, pages)))


def _judged_both_ways(
    settings: Settings, found: Sequence[Assessment], old: Policy, new: Policy
) -> Iterator[PageChange | None]:
    staying = [one.member.id for one in found if one.status == one.member.status == Status.ACCEPTED]
    staying = staying[:: 1 + len(staying) // MOST_PAGES]
    for pages in pages_of(settings, staying):
        for page in pages[: MOST_PAGES // len(staying)]:
            was, now = verdict_on(page, old), verdict_on(page, new)
            deciding = was if now.keep else now
            detail = f"{'was ' * now.keep}{deciding.reason}: {deciding.detail}"
            yield (
                PageChange(page.url, page.title, now.keep, detail) if was.keep != now.keep else None
            )
