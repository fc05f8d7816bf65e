"""A curator's patterns for the addresses of a site that are crawled, and for those that are not."""

from collections.abc import Sequence
from urllib.parse import unquote

from sqlalchemy import Connection, select, update

from base.errors import GontError
from base.urls import site_of, typed_url
from crawler.frontier.bounds import Bounds, bounds_by_topic
from crawler.frontier.membership import find_topic, is_accepted, review_bounds
from database.connect import open_database, writing
from database.tables.sites import sites
from database.tables.topics import topic_sites
from settings.load import Settings

LONGEST_PATTERN = 500


def change_patterns(
    settings: Settings,
    topic: str,
    host: str,
    include: Sequence[str],
    exclude: Sequence[str],
    clear: bool = False,
) -> Bounds:
    with writing(open_database(settings)) as connection:
        number, name = find_topic(connection, topic), site_of(typed_url(host))
        accepted = select(sites.c.id).filter_by(name=name).where(is_accepted(sites.c.id, number))
        if (site := connection.scalar(accepted)) is None:
            raise GontError("unknown_seed", f"{name} is not an accepted site of this topic.")
        if clear:
            member = update(topic_sites).filter_by(topic=number, site=site)
            connection.execute(member.values(include=[], exclude=[]))
        if clear or include or exclude:
            add_patterns(connection, number, site, include, exclude)
        return bounds_by_topic(connection, site)[number]


def add_patterns(
    connection: Connection, topic: int, site: int, include: Sequence[str], exclude: Sequence[str]
) -> None:
    known = bounds_by_topic(connection, site)[topic]
    patterns = {
        "include": list(dict.fromkeys([*known.include, *map(checked_pattern, include)])),
        "exclude": list(dict.fromkeys([*known.exclude, *map(checked_pattern, exclude)])),
    }
    connection.execute(update(topic_sites).filter_by(topic=topic, site=site).values(patterns))
    review_bounds(connection, site)


def checked_pattern(typed: str) -> str:
    """People paste whole addresses, with their escapes."""
    pattern = unquote(typed.strip())
    if pattern.lower().startswith(("http://", "https://")):
        pattern = "/" + "".join(pattern.split("/", 3)[3:])
    if not 0 < len(pattern) <= LONGEST_PATTERN or not pattern.isprintable():
        raise GontError("bad_pattern", f"{typed!r} is not a pattern such as /papers/* or *.pdf$.")
    if pattern.startswith("^") or "\\" in pattern:
        message = f"{typed!r} looks like a regular expression. Patterns have only * and a final $."
        raise GontError("bad_pattern", message)
    return pattern
