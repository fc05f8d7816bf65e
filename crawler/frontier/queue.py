"""Putting URLs in the frontier and taking the best out.

A URL belongs to a shape and a shape to a site. Each level stores the rank of its best member, so
taking a URL is three index look-ups however many are queued, and a change in a shape's or a site's
yield reorders all its URLs at once. A site's rows change only while its own row is locked.
"""

import functools
import time
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import msgspec
from sqlalchemy import (
    ColumnElement,
    Connection,
    Executable,
    Row,
    bindparam,
    case,
    func,
    or_,
    select,
    update,
)

from crawler.frontier.priority import Lead
from crawler.outcomes import State
from database.connect import upsert
from database.tables.frontier import shapes, urls
from database.tables.sites import sites
from documents.metadata import Metadata

UrlRow = Row[*tuple[Any, ...]]

LEAST_WORTH = 0.1
"""Added to a yield, so that the anchor still counts where nothing has been found lately."""
_BATCH = 5000
_DESCRIPTION = ("metadata", "metadata_from")
NO_VALIDATORS = dict.fromkeys(("digest", "etag", "last_modified"))
"""With these, a URL's next visit reads and judges the whole page."""

UPDATE_URL = update(urls).where(urls.c.id == bindparam("url_id"))
_BEST_PRIORITY = (
    select(func.max(urls.c.priority))
    .where(urls.c.shape == shapes.c.id, urls.c.state == State.QUEUED)
    .scalar_subquery()
)
_RANK_SHAPE = (
    update(shapes)
    .where(shapes.c.id == bindparam("shape_id"))
    .values(rank=(shapes.c.worth + LEAST_WORTH) * _BEST_PRIORITY)
)
_BEST_RANK = select(func.max(shapes.c.rank)).where(shapes.c.site == sites.c.id).scalar_subquery()
_RANK_SITE = (
    update(sites)
    .where(sites.c.id == bindparam("site_id"))
    .values(rank=(sites.c.worth + LEAST_WORTH) * _BEST_RANK)
)


@dataclass(frozen=True, slots=True)
class Route:
    """Where leads were found."""

    referrer: int | None = None
    depth: int = 0
    redirects: int = 0
    lineage: str = ""
    vouched: bool = True
    """Named by a seed page, a sitemap, a feed or a repository, rather than met on the way."""


def of_site(site: int) -> ColumnElement[bool]:
    """A site's URLs, by way of the indexes that there are."""
    return urls.c.shape.in_(select(shapes.c.id).where(shapes.c.site == site))


def pack_metadata(metadata: Metadata | None) -> str | None:
    return None if metadata is None else msgspec.json.encode(metadata._asdict()).decode()


def unpack_metadata(packed: str | None) -> Metadata | None:
    return None if packed is None else Metadata(**msgspec.json.decode(packed))


def enqueue(connection: Connection, site: int, leads: Sequence[Lead], route: Route) -> set[int]:
    """Add new URLs, and raise known ones that a better link leads to. Rerank the shapes given."""
    if not leads:
        return set()
    now = time.time()
    named = {lead.shape_id: lead.shape for lead in leads}
    new_shape, new_url = _inserts(connection)
    connection.execute(new_shape, [{"id": k, "site": site, "shape": v} for k, v in named.items()])
    common = {"site": site, "state": State.QUEUED, "found_at": now, "referrer": route.referrer}
    common |= {"depth": route.depth, "redirects": route.redirects, "lineage": route.lineage}
    rows = [
        {
            "id": lead.id,
            "url": lead.url,
            "shape": lead.shape_id,
            "priority": lead.priority,
            "via": lead.via,
            "anchor": lead.anchor,
            "modified_at": lead.modified_at,
            "vouched": route.vouched,
            "metadata": pack_metadata(lead.metadata),
            "metadata_from": lead.metadata and route.referrer,
            **common,
        }
        for lead in {lead.id: lead for lead in leads}.values()
    ]
    connection.execute(new_url, rows)
    return set(named)


@functools.lru_cache(1)
def _inserts(connection: Connection) -> tuple[Executable, Executable]:
    new_url = upsert(connection, urls)
    new, old = new_url.excluded, urls.c
    # A date that has moved on since the last list, or that is later than the first visit.
    changed = (new.modified_at > func.coalesce(old.modified_at, old.visited_at)) & (
        old.state == State.DONE
    )
    pardoned = new.vouched & ~old.vouched & (old.state == State.CUT)
    raised = (new.priority > old.priority) & (old.state == State.QUEUED)
    # Only the page that first described a URL may change that, or two would take turns.
    may_describe = old.metadata.is_(None) | (old.metadata_from == new.metadata_from)
    described = (
        new.metadata.is_not(None) & new.metadata.is_distinct_from(old.metadata) & may_describe
    )
    changed |= described & (old.state == State.DONE)
    changes = {
        **{name: case((described, None), else_=old[name]) for name in NO_VALIDATORS},
        **{name: case((described, new[name]), else_=old[name]) for name in _DESCRIPTION},
        "state": case((changed | pardoned, State.QUEUED.value), else_=old.state),
        "priority": case((raised, new.priority), else_=old.priority),
        "vouched": new.vouched | old.vouched,
        "modified_at": func.coalesce(new.modified_at, old.modified_at),
    }
    matters = or_(raised, new.vouched & ~old.vouched, new.modified_at.is_not(None), described)
    return (
        upsert(connection, shapes).on_conflict_do_nothing(),
        new_url.on_conflict_do_update(
            index_elements=["id"], set_=changes, where=matters & (new.site == old.site)
        ),
    )


def rerank(connection: Connection, site: int, shape_ids: Iterable[int]) -> None:
    if rows := [{"shape_id": number} for number in shape_ids]:
        connection.execute(_RANK_SHAPE, rows)
    connection.execute(_RANK_SITE, {"site_id": site})


def lock_sites(connection: Connection, ids: Collection[int]) -> None:
    """In one order, so that crawlers rarely wait for each other in a ring."""
    ordered = select(sites.c.id).where(sites.c.id.in_(ids)).order_by(sites.c.id)
    connection.execute(ordered.with_for_update(key_share=True))


def requeue(connection: Connection, which: ColumnElement[bool], **values: object) -> None:
    """Put these URLs back in the queue."""
    found = connection.execute(select(urls.c.site, urls.c.shape).where(which).distinct())
    by_site: dict[int, list[int]] = {}
    for site, shape in found:
        by_site.setdefault(site, []).append(shape)
    back = update(urls).values(state=State.QUEUED, taken_by=None, due_at=None, **values)
    ids = sorted(by_site)
    for start in range(0, len(ids), _BATCH):
        lock_sites(connection, batch := ids[start : start + _BATCH])
        connection.execute(back.where(which, urls.c.site.in_(batch)))
    for site in ids:
        rerank(connection, site, by_site[site])


def give_back_all(connection: Connection, run: int) -> None:
    requeue(connection, urls.c.taken_by == run)
