"""Reading a catalog: the sites that its pages list become seeds."""

import re
import time
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from itertools import count
from typing import Any

from sqlalchemy import Connection, Row, select, update

from base.urls import is_document, shape_of, site_of, url_id
from crawler.expansion.looks import PASSING_FAULTS, Look
from crawler.frontier.groups import RequestGroup, Step
from crawler.frontier.membership import Ground, accept_site, find_topic, is_banned
from crawler.frontier.services import is_service
from crawler.manners.pacing import ensure_site
from crawler.outcomes import Reason, Via
from crawler.parsing.link_noise import hidden_target, is_exit, is_paging
from crawler.seeds.seeds import Catalog, catalog_of, is_seed
from database.tables.topics import catalogs, is_active, removed_seeds, topic_sites

MOST_TRIES = 3
"""Runs in which a catalog is read before its missing pages are given up."""
_MOST_FAULTS = 3
_SITES_ON_A_CARD = 3
_MOST_MOVES = 3
_BARREN_PAGES = 60
"""Pages of one URL shape in a row that lead to no new site, after which it is left as a trap."""
_NAMES_AN_ENTRY = re.compile(r"\d|\.[a-z]{2,}/|/(sites?|info|view|details?|items?|cards?)\b").search
_PAGE_NUMBER = re.compile(
    r"(p|pg|page\w*|pagen_\d|start|offset|from|sort|order)=.*", re.I
).fullmatch


class Role(Enum):
    LISTING = auto()
    """A page of the catalog, or of the part of it that the curator named."""
    ASIDE = auto()
    """Another page of its site. It counts if it redirects, or is the card of one entry."""
    EXIT = auto()
    """A card's link, which counts only if it redirects."""


def reopen_catalogs(connection: Connection, topic: int, days: float) -> None:
    """Take for unread those that were read longer ago."""
    old = (
        update(catalogs)
        .filter_by(topic=topic)
        .where(catalogs.c.read_at < time.time() - days * 86400)
    )
    connection.execute(old.values(read_at=None, tries=0))


class Section:
    """The part of a site that a catalog's URL names: the rest of a directory has other subjects."""

    def __init__(self, url: str) -> None:
        path, _, query = url.split("/", 3)[3].partition("?")
        self._pairs = {pair for pair in query.split("&") if pair and not _PAGE_NUMBER(pair)}
        folder, _, leaf = f"/{path}".rpartition("/")
        is_folder = leaf and not re.search(r"\.\w{2,5}$|^(page[-_]?)?\d{1,2}$", leaf)
        self._folder = re.sub(r"/page$", "", f"{folder}/{leaf}" if is_folder else folder)

    def holds(self, url: str) -> bool:
        path, _, query = f"/{url.split('/', 3)[3]}".partition("?")
        inside = path == self._folder or path.startswith(f"{self._folder}/")
        return inside and self._pairs <= set(query.split("&"))

    def may_be_card(self, url: str) -> bool:
        """Whether it can be one entry's page, and not another section, going by its address."""
        path, _, query = (address := f"/{url.split('/', 3)[3]}").partition("?")
        if self._pairs:
            names = {pair.partition("=")[0] for pair in query.split("&") if not _PAGE_NUMBER(pair)}
            is_beside = names == {pair.partition("=")[0] for pair in self._pairs}
        else:
            parent = self._folder.rpartition("/")[0]
            is_beside = not query and path.rstrip("/").rpartition("/")[0] == parent
        return not is_beside and _NAMES_AN_ENTRY(address) is not None


@dataclass(frozen=True, slots=True)
class CatalogStep(Step):
    role: Role = Role.LISTING
    referrer: str = ""
    shapes: frozenset[str] = frozenset()
    """Of the pages on the way here, this one included. They share the credit for a new site."""


@dataclass(slots=True)
class Found:
    """What one page of a catalog brings."""

    steps: list[CatalogStep] = field(default_factory=list)
    seeds: list[str] = field(default_factory=list)
    listed_on: str = ""


class CatalogReader(RequestGroup):
    """Depth first, so that a listing's cards and "go" links soon show whether it is of use."""

    def __init__(self, row: Row[*tuple[Any, ...]], most_pages: int) -> None:
        super().__init__(CatalogStep(row.url))
        self.row, self._most_pages = row, most_pages
        self.listed: set[str] = set()
        self.trouble: str | None = None
        self.is_whole = True
        self._spent = self._faults = 0
        self._order = count(1)
        self._barren: Counter[str] = Counter()
        self._site, self._section = site_of(row.url), Section(row.url)

    def wants(self, step: Step) -> bool:
        if self._faults >= _MOST_FAULTS:
            return False
        if self._barren[shape := shape_of(step.url)] >= _BARREN_PAGES:
            self.trouble = self.trouble or f"Pages like {shape} listed nothing, and were left."
            return False
        if self._spent == self._most_pages:
            self.trouble = f"Reading stopped after {self._spent} pages, at expand.catalog_pages."
        return self._spent < self._most_pages

    def take(self, step: CatalogStep, seen: Look) -> Found:
        self._spent += seen.fault != Reason.ROBOTS
        self._barren[shape_of(step.url)] += seen.fault != Reason.ROBOTS
        self._faults = self._faults + 1 if seen.fault in PASSING_FAULTS else 0
        if self._faults or (seen.fault and not step.referrer):
            self.trouble, self.is_whole = seen.detail, False
        elif seen.fault == Reason.ROBOTS and (step.role == Role.LISTING or is_exit(step.url)):
            self.trouble = self.trouble or f"Some links were not followed: {seen.detail}"
        elif seen.moved_to and not step.referrer:
            return Found([CatalogStep(seen.moved_to)] * (self._spent < _MOST_MOVES))
        else:
            return self._take_page(step, seen)
        return Found()

    def end(self) -> None:
        if not self.listed:
            self.trouble = self.trouble or "Its pages have no links to other sites."
        super().end()

    def _take_page(self, step: CatalogStep, seen: Look) -> Found:
        self.seen.add(url_id(seen.url))
        if not step.referrer:
            self._site, self._section = site_of(seen.url), Section(seen.url)
        if seen.moved_to and site_of(seen.moved_to) == self._site:
            return Found(self._steps(step, step.referrer, {seen.moved_to: step.role}))
        if seen.moved_to:
            return Found([], self._new_seeds(step, [seen.moved_to]), step.referrer)
        return Found() if step.role == Role.EXIT else self._take_links(step, seen)

    def _take_links(self, step: CatalogStep, seen: Look) -> Found:
        anchors = {
            hidden_target(link.url) or link.url: link.anchor
            for link in seen.links
            if link.via == Via.LINK and not link.is_list
        }
        foreign = [url for url in anchors if site_of(url) != self._site]
        own = [url for url in anchors if site_of(url) == self._site and not is_document(url)]
        if step.role == Role.LISTING:
            roles = {url: self._role_of(url, anchors[url]) for url in own}
        else:
            roles = {url: Role.EXIT for url in own if is_exit(url)}
            entries = {*roles, *map(site_of, foreign)} - self.listed
            if len(entries) > _SITES_ON_A_CARD or not self._section.may_be_card(seen.url):
                return Found()
        return Found(self._steps(step, seen.url, roles), self._new_seeds(step, foreign), seen.url)

    def _role_of(self, url: str, anchor: str) -> Role:
        return Role.LISTING if self._section.holds(url) or is_paging(anchor) else Role.ASIDE

    def _steps(self, after: CatalogStep, page: str, roles: dict[str, Role]) -> list[CatalogStep]:
        """The latest step goes first: the page's "go" links, and further listings last."""
        in_order = sorted(roles, key=lambda url: (not is_exit(url), roles[url] == Role.LISTING))
        return [
            CatalogStep(url, next(self._order), roles[url], page, after.shapes | {shape_of(url)})
            for url in reversed(in_order)
            if url_id(url) not in self.seen
        ]

    def _new_seeds(self, step: CatalogStep, urls: Iterable[str]) -> list[str]:
        new = [url for url in urls if not is_service(url) and self.is_new(url)]
        self.listed.update(map(site_of, new))
        for shape in step.shapes if new else ():
            self._barren[shape] = 0
        return new


def unread_catalogs(connection: Connection, topic: str | None) -> Sequence[Row[*tuple[Any, ...]]]:
    unread = select(catalogs).where(catalogs.c.read_at.is_(None)).order_by(catalogs.c.url)
    unread = unread.where(is_active(catalogs.c.topic))
    if topic is not None:
        unread = unread.filter_by(topic=find_topic(connection, topic))
    return connection.execute(unread).all()


def make_seeds(connection: Connection, topic: int, urls: Sequence[str], page: str) -> None:
    """A catalog does not overrule a curator who rejected a site, or removed it."""
    for url in urls:
        key = {"topic": topic, "site": ensure_site(connection, url)}
        was_removed = connection.scalar(select(removed_seeds.c.site).filter_by(**key)) is not None
        if not (was_removed or is_banned(connection, **key) or is_seed(connection, topic, url)):
            accept_site(connection, topic, url, Ground.CATALOG)
            unlisted = update(topic_sites).filter_by(listed_on=None, **key)
            connection.execute(unlisted.values(listed_on=page))


def finish_catalog(connection: Connection, reader: CatalogReader) -> Catalog:
    """One that gave nothing at all stays unread, however often it has been tried."""
    row = reader.row
    is_done = reader.is_whole or (bool(reader.listed) and row.tries + 1 >= MOST_TRIES)
    trouble = reader.trouble if is_done else f"The next run reads it again: {reader.trouble}"
    values = {"read_at": time.time() if is_done else None, "tries": row.tries + 1}
    values |= {"listed": len(reader.listed), "trouble": trouble}
    connection.execute(update(catalogs).filter_by(topic=row.topic, id=row.id).values(values))
    return catalog_of(row._asdict() | values)
