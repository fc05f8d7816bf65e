"""Why is this page missing? How a URL was found, and the rule or score that decided its fate."""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace

from sqlalchemy import Connection, select

from base.times import spell_time
from base.url_keys import url_key
from base.urls import may_be_text, origin_of, site_of, typed_url, url_id
from crawler.frontier.bounds import site_bounds
from crawler.frontier.choice import WHY_UNWANTED
from crawler.frontier.membership import Status, is_accepted
from crawler.frontier.queue import UrlRow
from crawler.frontier.tool_links import ends_in_tool, is_tool
from crawler.manners.blocks import blocks_on
from crawler.manners.robots import Robots
from crawler.outcomes import Outcome, Reason, State, Via
from database.connect import open_database
from database.tables.frontier import urls
from database.tables.sites import robots_files, site_links, sites
from database.tables.topics import topic_sites, topics
from indexer.contract import Index
from indexer.places import keyed
from settings.load import Settings

LONGEST_ROUTE = 200
UNKNOWN = "unknown"
_NEVER_SENT = (
    *(Reason.ROBOTS, Reason.ROBOTS_UNREACHABLE, Reason.BLOCKED, Reason.PAUSED, Reason.DNS),
    *(Reason.PRIVATE_ADDRESS, Reason.NO_CONTACT, Reason.TRAP, Reason.OUT_OF_BOUNDS),
    Reason.TOOL_LINK,
)
_ACCEPTED = is_accepted(sites.c.id, None)


@dataclass(frozen=True, slots=True)
class Step:
    via: str
    url: str
    anchor: str


@dataclass(frozen=True, slots=True)
class Holding:
    """A document of the index that was seen at the URL."""

    id: int
    collection: str
    first_seen: str
    withdrawn: str | None
    """The reason."""


@dataclass(frozen=True, slots=True)
class Story:
    url: str
    state: str
    """A `State`, or `unknown` for a URL that is not in the frontier."""
    outcome: str | None
    reason: str | None
    document: int | None
    explanation: list[str]
    route: list[Step]
    """From a seed to the URL itself."""
    requested: bool = False
    """Whether the crawler has ever asked for it."""
    documents: list[Holding] = field(default_factory=list)


def explain(
    settings: Settings,
    typed: str,
    index: Index | None = None,
    sees: Callable[[str], bool] = lambda collection: True,
) -> Story:
    """What the crawler knows and, unless it is on another machine, what the index does."""
    story = _crawlers_story(settings, typed_url(typed))
    if index:
        held = list(_holdings(index, story.url, sees))
    elif settings.index.is_remote:
        return story
    else:
        from indexer.access.opening import open_index

        with open_index(settings, finish_merges=False) as opened:
            held = list(_holdings(opened, story.url, sees))
    lines = [
        f"Document {one.id} is withdrawn, so checks do not find it here: “{one.withdrawn}”."
        if one.withdrawn is not None
        else f"Document {one.id} in “{one.collection}” has had this address since {one.first_seen}."
        for one in held
        if one.withdrawn is not None or one.id != story.document
    ]
    if held and story.document is None and not story.requested:
        lines.insert(0, "It is in the index, but did not come from a crawl.")
        story = replace(story, outcome=Outcome.ADDED, reason=None, document=held[-1].id)
    if held and all(one.withdrawn is not None for one in held):
        story = replace(story, reason="withdrawn")
    return replace(story, explanation=lines + story.explanation, documents=held)


def _holdings(index: Index, url: str, sees: Callable[[str], bool]) -> Iterator[Holding]:
    names = {each.number: each.name for each in index.collections()}
    for document in index.documents(index.documents_at(url), index.version(), with_words=False):
        place, collection = keyed(document.places).get(url_key(url)), names[document.collection]
        if place and sees(collection) and not document.supplements:
            reason = document.withdrawn if place.withdrawn is None else place.withdrawn
            yield Holding(document.id, collection, place.first_seen[:10], reason)


def _crawlers_story(settings: Settings, url: str) -> Story:
    with open_database(settings).connect() as connection:
        if (row := _find(connection, url_id(url))) is None:
            reason, lines = _why_not_queued(connection, url)
            outcome = reason and Outcome.SKIPPED
            return Story(
                url, UNKNOWN, outcome, reason, None, ["It has not been queued.", *lines], []
            )
        lines = [f"Found at {spell_time(row.found_at)}.", *_fate(row)]
        site = connection.execute(select(sites).where(sites.c.id == row.site)).one()
        lines += _standing(connection, site.name)
        lines += _forbidding(connection, row.url)
        if row.state == State.QUEUED:
            if site.trouble:
                lines.append(f"The site is in trouble ({site.trouble}): {site.trouble_detail}")
            if site.next_at > time.time():
                lines.append(f"The site is resting until {spell_time(site.next_at)}.")
        verdict = row.state, row.outcome, row.reason, row.document
        return Story(row.url, *verdict, lines, _route(connection, row), _was_requested(row))


def _find(connection: Connection, number: int) -> UrlRow | None:
    return connection.execute(select(urls).where(urls.c.id == number)).first()


def _was_requested(row: UrlRow) -> bool:
    return bool(row.seen_at or (row.visited_at and row.reason not in _NEVER_SENT))


def _detail(row: UrlRow) -> str | None:
    if row.outcome == Outcome.ADDED:
        # The judge's figures say only that nothing was wrong.
        return None
    # A reader's message speaks to somebody who has chosen a file.
    return "It has no text of its own." if row.reason == "empty" else row.detail


def _fate(row: UrlRow) -> list[str]:
    lines = []
    if row.outcome:
        verdict = f"{row.outcome} ({row.reason})" if row.reason else row.outcome
        if row.outcome == Outcome.ADDED:
            verdict += f" as document {row.document}"
        detail = f": {said.removesuffix('.')}" if (said := _detail(row)) else ""
        lines.append(f"Outcome: {verdict}{detail}.")
    if row.topic_score is not None:
        lines.append(f"Its topic score is {row.topic_score:.2f}.")
    if not _was_requested(row):
        lines.append("No request for it has been sent.")
    elif row.visited_at and row.reason not in _NEVER_SENT:
        lines.append(f"Last requested at {spell_time(row.visited_at)}.")
    if row.vanished:
        seen = spell_time(row.seen_at)
        lines.append(f"It has vanished. It was last seen at {seen}; document {row.document} stays.")
    elif row.document and row.outcome not in (Outcome.ADDED, Outcome.DUPLICATE):
        lines.append(f"An earlier version is in document {row.document}.")
    if row.state == State.QUEUED:
        lines.append(f"It is waiting in the queue, with priority {row.priority:.2f}.")
    elif row.state == State.TAKEN:
        lines.append(f"Run {row.taken_by} has it in hand.")
    elif row.state == State.CUT and row.reason == Reason.TRAP:
        lines.append("It is tried again within a week, or when such a page brings new text.")
    elif row.due_at:
        lines.append(f"It is next due at {spell_time(row.due_at)}.")
    return lines


def _route(connection: Connection, last: UrlRow) -> list[Step]:
    steps: list[Step] = []
    row: UrlRow | None = last
    while row and len(steps) < LONGEST_ROUTE:
        steps.append(Step(row.via, row.url, row.anchor))
        row = None if row.via == Via.SEED else _find(connection, row.referrer)
    return steps[::-1]


def _why_not_queued(connection: Connection, url: str) -> tuple[Reason | None, list[str]]:
    name = site_of(url)
    lines, forbidding = _standing(connection, name), _forbidding(connection, url)
    if not (site := connection.scalar(select(sites.c.id).filter_by(name=name).where(_ACCEPTED))):
        linking = select(site_links).where(site_links.c.target == name).limit(3)
        lines += [f"{link.page} links to {link.url}" for link in connection.execute(linking)]
        return None, lines + forbidding
    if forbidding:
        return Reason.ROBOTS, [*lines, *forbidding, WHY_UNWANTED[Reason.ROBOTS]]
    if is_tool(url) or ends_in_tool(url):
        return Reason.TOOL_LINK, [*lines, WHY_UNWANTED[Reason.TOOL_LINK]]
    if not site_bounds(connection, site).holds(url):
        return Reason.OUT_OF_BOUNDS, [*lines, WHY_UNWANTED[Reason.OUT_OF_BOUNDS]]
    if may_be_text(url):
        return None, [*lines, "No page or list that was read links to it, unless with nofollow."]
    return None, [*lines, "Its ending names a kind of file that is not fetched."]


def _standing(connection: Connection, site: str) -> list[str]:
    """Whether the site as a whole is crawled, and on what grounds."""
    lines = [f"The operator has blocked {name}." for name in blocks_on(connection, site)]
    members = select(topics.c.name, topics.c.retired_at, topic_sites).select_from(topic_sites)
    statuses = connection.execute(
        members.join(topics).join(sites).where(sites.c.name == site)
    ).all()
    if all(member.status != Status.ACCEPTED or member.retired_at for member in statuses):
        lines.append(f"No topic has accepted {site}, so it is not crawled.")
    for member in statuses:
        grounds = [member.reason]
        grounds += [] if member.score is None else [f"score {member.score:.2f}"]
        grounds += [f"listed on {member.listed_on}"] if member.listed_on else []
        lines.append(f"Its site is {member.status} for “{member.name}” ({', '.join(grounds)}).")
        lines += [f"The topic “{member.name}” is retired."] * bool(member.retired_at)
    return lines


def _forbidding(connection: Connection, url: str) -> list[str]:
    origin = origin_of(url)
    body = connection.scalar(select(robots_files.c.body).where(robots_files.c.origin == origin))
    rule = Robots(body).deciding_rule(url) if body else None
    return [f"{origin}/robots.txt says “{rule}”."] if rule else []
