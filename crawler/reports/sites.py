"""The state of each site, and what was asked of a host. Times are ISO 8601 in UTC."""

from collections import defaultdict
from dataclasses import dataclass

from sqlalchemy import ColumnElement, Connection, exists, func, literal, select

from base.times import spell_if_set, spell_time
from base.urls import site_of, typed_url
from crawler.frontier.membership import ACCEPTS, Ground, is_accepted
from crawler.manners.blocks import blocks_on, covers
from crawler.outcomes import Reason
from database.tables.runs import request_log, runs
from database.tables.sites import blocks, robots_files, sites
from database.tables.topics import topic_sites, topics

# Dead links are too many to list, but these sites are there and could not be judged.
_TURNED_AWAY = sites.c.trouble.in_(
    (Reason.ROBOTS_UNREACHABLE, Reason.SERVER_ERROR, Reason.RATE_LIMITED, Reason.CHALLENGE)
) & exists().where(
    topic_sites.c.site == sites.c.id,
    topic_sites.c.reason == Ground.UNREAD,
    request_log.c.site == sites.c.id,
    request_log.c.status.is_not(None),
)


@dataclass(frozen=True, slots=True)
class SiteState:
    site: str
    topics: list[str]
    fetched: int
    added: int
    trouble: str | None
    """What went wrong since the site last gave a good page."""
    detail: str | None
    since: str | None


@dataclass(frozen=True, slots=True)
class LoggedRequest:
    time: str
    pause: float | None
    """Seconds since the site's previous answer."""
    status: int | None
    error: str | None
    bytes: int
    seconds: float
    run: int
    address: str
    url: str


@dataclass(frozen=True, slots=True)
class SiteLog:
    requests: list[LoggedRequest]
    """Oldest first."""
    summary: list[str]


def known_sites(connection: Connection) -> list[SiteState]:
    """The accepted sites, those that turned an expansion away, and the blocked hosts, by name."""
    accepting = select(topic_sites.c.site, topics.c.name).join(topics).order_by(topics.c.name)
    topics_by_site = defaultdict(list)
    for site, topic in connection.execute(accepting.where(ACCEPTS)):
        topics_by_site[site].append(topic)
    unlisted = {block.name: block for block in connection.execute(select(blocks))}
    by_name = dict(unlisted)
    blocker = select(func.min(blocks.c.name)).where(covers(blocks.c.name, sites.c.name))
    listed = select(sites, blocker.scalar_subquery().label("blocker"))
    found = []
    for site in connection.execute(listed.where(is_accepted(sites.c.id, None) | _TURNED_AWAY)):
        trouble, detail, since = site.trouble, site.trouble_detail, site.trouble_at
        if block := by_name.get(site.blocker):
            trouble, detail, since = Reason.BLOCKED, block.reason, block.blocked_at
            unlisted.pop(site.name, None)
        state = (trouble, detail, spell_if_set(since)) if trouble else (None, None, None)
        found.append(
            SiteState(site.name, topics_by_site[site.id], site.fetched, site.added, *state)
        )
    for block in unlisted.values():
        since = spell_time(block.blocked_at)
        found.append(SiteState(block.name, [], 0, 0, Reason.BLOCKED, block.reason, since))
    return sorted(found, key=lambda state: state.site)


def sites_in_trouble(connection: Connection) -> list[SiteState]:
    """Latest first."""
    troubled = [state for state in known_sites(connection) if state.trouble]
    return sorted(troubled, key=lambda state: state.since or "", reverse=True)


def site_log(connection: Connection, host: str, limit: int) -> SiteLog:
    """The latest requests to a host and its subdomains, and what a webmaster would ask of them."""
    name = site_of(typed_url(host))
    under_host = covers(literal(name), sites.c.name)
    theirs = request_log.c.site.in_(select(sites.c.id).where(under_host))
    latest = select(request_log).where(theirs).order_by(request_log.c.at.desc()).limit(limit)
    answered_at: dict[int, float] = {}
    requests = []
    for row in reversed(connection.execute(latest).all()):
        pause = round(row.at - answered_at[row.site], 3) if row.site in answered_at else None
        answered_at[row.site] = row.at + row.seconds
        answer = row.status, row.error, row.bytes, round(row.seconds, 3)
        moment = spell_time(row.at, "milliseconds")
        requests.append(LoggedRequest(moment, pause, *answer, row.run, row.address, row.url))
    summary = _describe_requests(connection, name, theirs, requests)
    summary += _describe_rules(connection, under_host)
    blocked = [f"Blocked by the block on {block}." for block in blocks_on(connection, name)]
    return SiteLog(
        requests, summary + (blocked or [f"`gont sites block {name}` stops all requests."])
    )


def _describe_requests(
    connection: Connection, name: str, theirs: ColumnElement[bool], shown: list[LoggedRequest]
) -> list[str]:
    at = request_log.c.at
    totals = select(func.count(), func.sum(request_log.c.bytes), func.min(at), func.max(at))
    count, size, first, last = connection.execute(totals.where(theirs)).one()
    if not count:
        return [f"The log has no request to {name}. It is kept for crawl.log_days."]
    lines = [f"{count} requests, {size:,} bytes, from {spell_time(first)} to {spell_time(last)}."]
    if pauses := [request.pause for request in shown if request.pause is not None]:
        lines.append(f"The shortest pause among the {len(shown)} shown is {min(pauses):.3f} s.")
    senders = select(runs.c.agent, runs.c.machine).distinct()
    senders = senders.where(runs.c.id.in_(select(request_log.c.run).where(theirs)))
    return lines + [f"Sent from {m} as: {agent}" for agent, m in connection.execute(senders)]


def _describe_rules(connection: Connection, under_host: ColumnElement[bool]) -> list[str]:
    from crawler.manners.robots import Robots

    lines = []
    for file in connection.execute(select(robots_files).join(sites).where(under_host)):
        ours = Robots(file.body).lines()
        rules = "; ".join(ours[:20]) + (" and more" if len(ours) > 20 else "") or "no rule for us"
        lines.append(f"{file.origin}/robots.txt, read at {spell_time(file.fetched_at)}: {rules}")
    return lines
