"""Why is this page missing? How a URL was found, and the rule or score that decided its fate."""

import time
from dataclasses import dataclass

from sqlalchemy import Connection, select

from base.times import spell_time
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
from settings.load import Settings

LONGEST_ROUTE = 200
UNKNOWN = "unknown"
_ACCEPTED = is_accepted(sites.c.id, None)


@dataclass(frozen=True, slots=True)
class Step:
    via: str
    url: str
    anchor: str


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


def explain(settings: Settings, typed: str) -> Story:
    url = typed_url(typed)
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
        return Story(row.url, *verdict, lines, _route(connection, row))


def _find(connection: Connection, number: int) -> UrlRow | None:
    return connection.execute(select(urls).where(urls.c.id == number)).first()


def _fate(row: UrlRow) -> list[str]:
    lines = []
    if row.outcome:
        verdict = f"{row.outcome} ({row.reason})" if row.reason else row.outcome
        if row.outcome == Outcome.ADDED:
            verdict += f" as document {row.document}"
        detail = f": {row.detail.removesuffix('.')}" if row.detail else ""
        lines.append(f"Outcome: {verdict}{detail}.")
    if row.topic_score is not None:
        lines.append(f"Its topic score is {row.topic_score:.2f}.")
    if row.visited_at:
        lines.append(f"Last visited at {spell_time(row.visited_at)}.")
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
        lines.append(f"The next visit is due at {spell_time(row.due_at)}.")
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
    members = select(topics.c.name, topic_sites).select_from(topic_sites)
    statuses = connection.execute(
        members.join(topics).join(sites).where(sites.c.name == site)
    ).all()
    if all(member.status != Status.ACCEPTED for member in statuses):
        lines.append(f"No topic has accepted {site}, so it is not crawled.")
    for member in statuses:
        grounds = [member.reason]
        grounds += [] if member.score is None else [f"score {member.score:.2f}"]
        grounds += [f"listed on {member.listed_on}"] if member.listed_on else []
        lines.append(f"Its site is {member.status} for {member.name} ({', '.join(grounds)}).")
    return lines


def _forbidding(connection: Connection, url: str) -> list[str]:
    origin = origin_of(url)
    body = connection.scalar(select(robots_files.c.body).where(robots_files.c.origin == origin))
    rule = Robots(body).deciding_rule(url) if body else None
    return [f"{origin}/robots.txt says “{rule}”."] if rule else []
