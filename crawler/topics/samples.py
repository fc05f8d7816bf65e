"""The few pages of each site that stand for it."""

import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import asdict, dataclass, field

from sqlalchemy import Connection, delete, insert, select

from crawler.manners.pacing import ensure_site
from crawler.outcomes import clipped
from database.connect import open_database, upsert
from database.tables.frontier import urls
from database.tables.topics import sample_pages, samplings
from settings.load import Settings

PIECES = 4
PIECE_CHARACTERS = 4000
LONGEST_TITLE = 200


@dataclass(frozen=True, slots=True)
class SamplePage:
    url: str
    title: str
    text: str
    link_density: float = 0.0


@dataclass(frozen=True, slots=True)
class PageScore:
    url: str
    title: str
    score: float
    refusal: str | None = None
    """Why the crawl would drop it, whatever its subject."""


@dataclass(slots=True)
class Sample:
    """What one visit to a site brought."""

    url: str
    """The first that answered, or else the first that was tried."""
    pages: list[SamplePage] = field(default_factory=list)
    moved_to: str | None = None
    trouble: str | None = None


def sample_page(url: str, title: str | None, text: str, link_density: float = 0.0) -> SamplePage:
    """A long text is cut down to pieces at even steps."""
    if len(text) > PIECES * PIECE_CHARACTERS:
        starts = (piece * (len(text) // PIECES) for piece in range(PIECES))
        text = "\n".join(text[start : start + PIECE_CHARACTERS] for start in starts)
    title = " ".join((title or text[:LONGEST_TITLE].strip().partition("\n")[0]).split())
    return SamplePage(url, clipped(title, LONGEST_TITLE), clipped(text, len(text)), link_density)


def store_sample(connection: Connection, sample: Sample) -> int:
    """Gives the site's id. A site that is down keeps the pages that it had."""
    site = ensure_site(connection, sample.url)
    visit = {"sampled_at": time.time(), "trouble": sample.trouble}
    new = upsert(connection, samplings).values(site=site, **visit)
    connection.execute(new.on_conflict_do_update(index_elements=["site"], set_=visit))
    if sample.pages:
        connection.execute(delete(sample_pages).filter_by(site=site))
        rows = [{"site": site, "place": n, **asdict(page)} for n, page in enumerate(sample.pages)]
        connection.execute(insert(sample_pages), rows)
    return site


def pages_of(settings: Settings, sites: Iterable[int]) -> Iterator[list[SamplePage]]:
    """Each site's sample. One that was crawled but never sampled is read from the index.

    A crawler on another machine cannot read the index, so there such a site has no pages.
    """
    most = 0 if settings.index.is_remote else settings.expand.seed_pages
    with ExitStack() as stack:
        connection, index = stack.enter_context(open_database(settings).connect()), None
        for site in sites:
            pages = _sampled(connection, site)
            for url, document in () if pages else _crawled(connection, site, most):
                from indexer.access.opening import open_index

                index = index or stack.enter_context(open_index(settings, finish_merges=False))
                if text := index.text(document):
                    pages.append(sample_page(url, None, text))
            yield pages


def _sampled(connection: Connection, site: int) -> list[SamplePage]:
    rows = select(sample_pages).filter_by(site=site).order_by(sample_pages.c.place)
    return [
        SamplePage(row.url, row.title, row.text, row.link_density)
        for row in connection.execute(rows)
    ]


def _crawled(connection: Connection, site: int, most: int) -> Sequence[tuple[str, int]]:
    # Every indexed page has a gist, and the index on it spares a scan of the frontier.
    indexed = urls.c.site == site, urls.c.gist.is_not(None), urls.c.document.is_not(None)
    first = select(urls.c.url, urls.c.document).where(*indexed).order_by(urls.c.gist).limit(most)
    return connection.execute(first).all()
