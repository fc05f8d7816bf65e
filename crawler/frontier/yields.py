"""What each site has given to each of its topics."""

from collections.abc import Sequence

from sqlalchemy import Connection, bindparam, select, update

from crawler.frontier.bounds import bounds_by_topic
from database.tables.topics import topic_sites, topics

_NUMBER = select(topics.c.id).filter_by(name=bindparam("topic_name"))
_COUNT = (
    update(topic_sites)
    .filter_by(site=bindparam("site_id"), topic=_NUMBER.scalar_subquery())
    .values(
        added=topic_sites.c.added + 1,
        added_characters=topic_sites.c.added_characters + bindparam("characters"),
    )
)


def count_document(
    connection: Connection, site: int, url: str, characters: int, kept_by: Sequence[str]
) -> None:
    if len(kept_by) > 1:
        # Topics may want different parts of the site. A file outside all of them counts for all.
        inside = [n for n, bounds in bounds_by_topic(connection, site).items() if bounds.holds(url)]
        names = set(connection.scalars(select(topics.c.name).where(topics.c.id.in_(inside))))
        kept_by = [name for name in kept_by if name in names] or kept_by
    for name in kept_by:
        connection.execute(_COUNT, {"site_id": site, "topic_name": name, "characters": characters})
