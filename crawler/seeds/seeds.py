"""A topic's seeds and catalogs, as a curator gives them."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import TYPE_CHECKING, Any

from sqlalchemy import Connection, delete, select, update

from base.errors import GontError
from base.times import spell_if_set
from base.urls import site_of, url_id
from crawler.frontier.bounds import WHOLE_SITE, folder_of
from crawler.frontier.membership import accept_site, ensure_topic, find_topic, is_banned
from crawler.manners.blocks import blocks_on
from crawler.manners.pacing import ensure_site
from crawler.seeds.addresses import require_address
from crawler.seeds.patterns import add_patterns, checked_pattern
from database.connect import open_database, upsert, writing
from database.tables.sites import sites
from database.tables.topics import catalogs, removed_seeds, seed_urls, topic_sites
from settings.load import Settings

if TYPE_CHECKING:
    from crawler.seeds.files import Entry

_ROWS_A_COMMIT = 200
"""A long list must not keep a running crawl from the database."""


class Verdict(StrEnum):
    ADDED = "added"
    KNOWN = "known"
    """It was a seed already, or an earlier row named it."""
    BLOCKED = "blocked"
    """It is added, but the operator has blocked its site."""
    REJECTED = "rejected"
    """A curator has rejected its site, and that stands until one accepts it."""
    HEADING = "heading"
    INVALID = "invalid"


@dataclass(frozen=True, slots=True)
class SeedRow:
    row: int
    text: str
    url: str | None
    verdict: Verdict


@dataclass(frozen=True, slots=True)
class Catalog:
    url: str
    read: str | None
    """When it was last read to the end."""
    listed: int
    trouble: str | None

    @property
    def summary(self) -> str:
        return f"The catalog {self.url} lists {self.listed} sites. {self.trouble or ''}".strip()


@dataclass(frozen=True, slots=True)
class SeedOptions:
    """Which part of each seed's site is crawled."""

    folder: bool | None = None
    """The seed's folder, or the whole site. With None, the address decides."""
    include: Sequence[str] = ()
    exclude: Sequence[str] = ()

    def require_valid(self, catalog: bool) -> None:
        if catalog and (self.folder is not None or self.include or self.exclude):
            raise GontError("bad_usage", "A folder and patterns are for seeds, not for catalogs.")
        for pattern in (*self.include, *self.exclude):
            checked_pattern(pattern)


_USUAL = SeedOptions()


def add_seeds(
    settings: Settings,
    topic: str,
    typed: Sequence[str],
    catalog: bool = False,
    options: SeedOptions = _USUAL,
) -> list[SeedRow]:
    """A verdict for each address. Makes the topic if it is new, unless none is an address."""
    return add_entries(settings, topic, entries_given(typed), catalog, options)


def import_seeds(
    settings: Settings,
    topic: str,
    file: bytes,
    catalog: bool = False,
    options: SeedOptions = _USUAL,
) -> list[SeedRow]:
    """A verdict for each row of a list, a CSV file, a workbook or a browser's bookmarks."""
    return add_entries(settings, topic, entries_given([], [file]), catalog, options)


def entries_given(typed: Sequence[str], files: Sequence[bytes] = ()) -> list["Entry"]:
    """The rows of all of them. At least one must be an address."""
    from crawler.seeds.files import read_entries, typed_entries

    entries = typed_entries(typed) + [entry for file in files for entry in read_entries(file)]
    if any(entry.url for entry in entries):
        return entries
    if files:
        raise GontError("no_seeds", "The file holds no web address like https://example.org/.")
    what = f"{entries[0].text[:200]!r} is not" if entries else "Give"
    raise GontError("bad_url", f"{what} a web address like https://example.org/.")


def add_entries(
    settings: Settings, topic: str, entries: list["Entry"], catalog: bool, options: SeedOptions
) -> list[SeedRow]:
    options.require_valid(catalog)
    rows: list[SeedRow] = []
    for start in range(0, len(entries), _ROWS_A_COMMIT):
        with writing(open_database(settings)) as connection:
            batch = entries[start : start + _ROWS_A_COMMIT]
            rows += _add_entries(
                connection, ensure_topic(connection, topic), batch, catalog, options
            )
    return rows


def remove_seeds(
    settings: Settings, topic: str, typed: Sequence[str], catalog: bool | None = None
) -> list[str]:
    """Forget these catalogs, or the seeds on these sites. Their documents stay indexed.

    Unless `catalog` says which is meant, a URL that is both loses its seed first.
    """
    removed = []
    with writing(open_database(settings)) as connection:
        number = find_topic(connection, topic)
        for url in map(require_address, typed):
            may_be_catalog = not is_seed(connection, number, url) if catalog is None else catalog
            listing = delete(catalogs).filter_by(topic=number, id=url_id(url))
            if may_be_catalog and connection.execute(listing).rowcount:
                removed.append(url)
            elif not catalog and _remove_seed(connection, number, site_of(url)):
                removed.append(site_of(url))
            else:
                raise GontError("unknown_seed", f"{url} is no seed or catalog of this topic.")
    return removed


def _remove_seed(connection: Connection, topic: int, name: str) -> bool:
    key = {"topic": topic, "site": connection.scalar(select(sites.c.id).filter_by(name=name))}
    if not connection.execute(delete(topic_sites).filter_by(seed=True, **key)).rowcount:
        return False
    connection.execute(delete(seed_urls).filter_by(**key))
    connection.execute(upsert(connection, removed_seeds).values(key).on_conflict_do_nothing())
    return True


def catalogs_of(connection: Connection, topic: int) -> list[Catalog]:
    rows = connection.execute(select(catalogs).filter_by(topic=topic).order_by(catalogs.c.url))
    return [catalog_of(row._asdict()) for row in rows]


def catalog_of(row: dict[str, Any]) -> Catalog:
    return Catalog(row["url"], spell_if_set(row["read_at"]), row["listed"], row["trouble"])


def is_seed(connection: Connection, topic: int, url: str) -> bool:
    known = select(seed_urls.c.id).filter_by(topic=topic, id=url_id(url))
    return connection.scalar(known) is not None


def _add_entries(
    connection: Connection,
    topic: int,
    entries: Iterable["Entry"],
    catalog: bool,
    options: SeedOptions,
) -> Iterator[SeedRow]:
    for entry in entries:
        if entry.url:
            verdict = _add(connection, topic, entry.url, catalog, options)
        else:
            verdict = Verdict.HEADING if entry.heading else Verdict.INVALID
        yield SeedRow(entry.row, entry.text, entry.url, verdict)


def _add(
    connection: Connection, topic: int, url: str, catalog: bool, options: SeedOptions
) -> Verdict:
    if catalog:
        key = {"topic": topic, "id": url_id(url)}
        known = connection.scalar(select(catalogs.c.id).filter_by(**key)) is not None
        unread = {"url": url, "read_at": None, "tries": 0, "trouble": None}
        new = upsert(connection, catalogs).values(key | unread)
        connection.execute(new.on_conflict_do_update(index_elements=list(key), set_=unread))
    else:
        site = ensure_site(connection, url)
        if is_banned(connection, topic, site):
            return Verdict.REJECTED
        connection.execute(delete(removed_seeds).filter_by(topic=topic, site=site))
        known = is_seed(connection, topic, url)
        folder = {None: None, True: folder_of(url), False: WHOLE_SITE}[options.folder]
        accept_site(connection, topic, url, folder=folder)
        if not known:
            member = update(topic_sites).filter_by(topic=topic, site=site)
            connection.execute(member.values(before=None))
        if options.include or options.exclude:
            add_patterns(connection, topic, site, options.include, options.exclude)
    if blocks_on(connection, site_of(url)):
        return Verdict.BLOCKED
    return Verdict.KNOWN if known else Verdict.ADDED
