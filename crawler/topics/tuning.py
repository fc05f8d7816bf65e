"""Changing a topic's keywords, genres or languages, and seeing first what that would do."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from sqlalchemy import select

from crawler.frontier.bounds import bounds_by_topic
from crawler.frontier.membership import ACCEPTS, Status, ensure_topic, find_topic, judge_again
from crawler.topics.definition import Change, Definition
from crawler.topics.members import Assessment, Assessor, store_assessments
from crawler.topics.policy import topic_policy, trial_policy
from crawler.topics.samples import SamplePage, pages_of
from crawler.topics.scoring import verdict_on
from database.connect import open_database, writing
from database.tables.topics import topic_sites, topics
from quality.judge import Policy
from settings.load import Settings

MOST_PAGES = 2000
"""Judged both ways, spread over the sites. More would only keep the curator waiting."""


@dataclass(frozen=True, slots=True)
class SiteChange:
    url: str
    status_before: Status
    status: Status
    score_before: float | None
    score: float | None
    kept_by: Sequence[str]
    """If it stops being accepted: the other topics for which it is still crawled."""


@dataclass(frozen=True, slots=True)
class PageChange:
    """A page of an accepted site that was dropped and is now kept, or the other way round."""

    url: str
    title: str
    keep: bool
    detail: str
    kept_by: Sequence[str]
    """The other topics that accept its site and keep it, whatever this one does."""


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
    others = _OtherTopics(settings, number)
    sites = [
        SiteChange(
            *(one.member.root, one.member.status, one.status, one.member.score, one.score),
            kept_by=others.accepting(one.member.id) if one.member.status == Status.ACCEPTED else [],
        )
        for one in sorted(found, key=lambda one: -(one.score or 0))
        if one.status != one.member.status
    ]
    pages = list(_judged_both_ways(settings, found, old, new, others))
    learnt = new.topic.learnt_terms if new.topic else ()
    return Effect(definition, learnt, len(pages), sites, list(filter(None, pages)))


class _OtherTopics:
    def __init__(self, settings: Settings, topic: int) -> None:
        self._settings, self._policies = settings, dict[str, Policy]()
        self._by_site = defaultdict[int, dict[int, str]](dict)
        rows = select(topic_sites.c.site, topics.c.id, topics.c.name).join(topics)
        with open_database(settings).connect() as connection:
            for site, number, name in connection.execute(rows.where(ACCEPTS, topics.c.id != topic)):
                self._by_site[site][number] = name

    def accepting(self, site: int) -> list[str]:
        return sorted(self._by_site[site].values())

    def keeping(self, site: int, page: SamplePage) -> list[str]:
        if not (accepting := self._by_site[site]):
            return []
        with open_database(self._settings).connect() as connection:
            bounds = bounds_by_topic(connection, site)
        names = sorted(accepting[n] for n in bounds if n in accepting and bounds[n].holds(page.url))
        for name in set(names) - set(self._policies):
            self._policies[name] = topic_policy(self._settings, name)
        return [name for name in names if verdict_on(page, self._policies[name]).keep]


def _judged_both_ways(
    settings: Settings, found: Sequence[Assessment], old: Policy, new: Policy, others: _OtherTopics
) -> Iterator[PageChange | None]:
    staying = [one.member.id for one in found if one.status == one.member.status == Status.ACCEPTED]
    staying = staying[:: 1 + len(staying) // MOST_PAGES]
    for site, pages in zip(staying, pages_of(settings, staying), strict=True):
        for page in pages[: MOST_PAGES // len(staying)]:
            was, now = verdict_on(page, old), verdict_on(page, new)
            if was.keep == now.keep:
                yield None
                continue
            deciding = was if now.keep else now
            detail = f"{'was ' * now.keep}{deciding.reason}: {deciding.detail}"
            yield PageChange(page.url, page.title, now.keep, detail, others.keeping(site, page))
