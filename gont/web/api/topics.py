"""Topics, their seeds and their sites. They fill `main`, so a curate key must have that."""

from typing import Annotated, Literal

from fastapi import APIRouter, Body, Path, Query
from pydantic import Base64Bytes, Field

from crawler.frontier.bounds import Bounds
from crawler.frontier.membership import Status
from crawler.jobs import on_demand
from crawler.jobs.queue import Job
from crawler.reports import topics as overview
from crawler.seeds import seeds
from crawler.seeds.patterns import change_patterns
from crawler.topics import lifecycle, review, tuning
from crawler.topics.definition import Change, Definition
from database.connect import writing
from gont.actions.rights import Role
from gont.web.bodies import JsonBody
from gont.web.dependencies import Admitted, Serving, needs, needs_collection
from indexer.contract import MAIN

router = APIRouter(
    prefix="/v1/topics", tags=["topics"], dependencies=[needs(Role.CURATE), needs_collection(MAIN)]
)

Name = Annotated[str, Path(examples=["astronomy"])]
Addresses = Annotated[list[str], Field(min_length=1, max_length=1000)]


class Patterns(JsonBody):
    include: list[str] = Field([], description="Crawl only addresses like these.")
    exclude: list[str] = Field([], description="Never crawl addresses like these.")


class Seeding(Patterns):
    urls: list[str] = Field([], max_length=1000)
    file: Annotated[
        Base64Bytes | None, Field(description="A list, CSV, xlsx or bookmarks, in base64.")
    ] = None
    catalog: Annotated[bool, Field(description="These pages list sites that become seeds.")] = False
    folder: Annotated[
        bool | None, Field(description="Crawl only each address's folder, or its whole site.")
    ] = None


class Naming(JsonBody):
    name: str


class Work(JsonBody):
    expand: Annotated[bool, Field(description="Find sites.")] = False
    crawl: bool = False


class SitePatterns(Patterns):
    site: str


class Undoing(JsonBody):
    sites: Addresses


class Decision(JsonBody):
    sites: Addresses
    status: Literal["accepted", "rejected"]


class Lists(JsonBody):
    keywords: list[str] | None = None
    negative_keywords: list[str] | None = None
    genres: list[str] | None = None
    languages: list[str] | None = None

    @property
    def lists(self) -> tuple[list[str] | None, ...]:
        return self.keywords, self.negative_keywords, self.genres, self.languages


class Tuning(Lists):
    """A list that is left out stays as it is; an empty one is cleared."""

    was: Annotated[
        Lists | None, Field(description="The lists as you read them. Others' later changes stay.")
    ] = None

    @property
    def change(self) -> Change:
        typed = (None if each is None else ",".join(each) for each in self.lists)
        was = Definition(*(tuple(each or ()) for each in self.was.lists)) if self.was else None
        return Change(*typed, was=was)


_SEED = "https://example.org/papers/"


@router.get("")
def list_topics(service: Serving) -> list[overview.Topic]:
    return overview.list_topics(service.settings)


@router.post("", status_code=201)
def create_topic(
    service: Serving, body: Annotated[Naming, Body(examples=[{"name": "astronomy"}])]
) -> overview.Topic:
    """Refuses a name that is taken, in any letter case."""
    with writing(service.engine) as connection:
        name = lifecycle.create_topic(connection, body.name)
    return overview.describe_topic(service.settings, name)


@router.post("/{topic:path}/rename")
def rename_topic(
    topic: Name, service: Serving, body: Annotated[Naming, Body(examples=[{"name": "sky"}])]
) -> overview.Topic:
    with writing(service.engine) as connection:
        name = lifecycle.rename_topic(connection, topic, body.name)
    return overview.describe_topic(service.settings, name)


@router.post("/{topic:path}/retirement", status_code=204)
def retire_topic(topic: Name, service: Serving) -> None:
    """It is no longer crawled. Its documents, decisions and schedules are kept."""
    with writing(service.engine) as connection:
        lifecycle.retire_topic(connection, topic)


@router.delete("/{topic:path}/retirement", status_code=204)
def bring_topic_back(topic: Name, service: Serving) -> None:
    with writing(service.engine) as connection:
        lifecycle.retire_topic(connection, topic, retired=False)


@router.post("/{topic:path}/job", status_code=202)
def start_job(
    topic: Name, service: Serving, body: Annotated[Work, Body(examples=[{"expand": True}])]
) -> Job:
    """Find sites, crawl, or both, within the operator's limits."""
    with writing(service.engine) as connection:
        return on_demand.start_job(connection, topic, body.expand, body.crawl)


@router.get("/{topic:path}/job")
def get_job(topic: Name, service: Serving) -> overview.Activity:
    """The topic's latest job and its runs, with their counts so far."""
    with service.engine.connect() as connection:
        return overview.activity_of(connection, topic)


@router.delete("/{topic:path}/job", status_code=204)
def stop_job(topic: Name, service: Serving) -> None:
    """Unless a schedule started it."""
    with writing(service.engine) as connection:
        on_demand.stop_job(connection, topic)


@router.post("/{topic:path}/seeds")
def add_seeds(
    topic: Name,
    service: Serving,
    ticket: Admitted,
    body: Annotated[Seeding, Body(examples=[{"urls": [_SEED]}])],
) -> list[seeds.SeedRow]:
    """Makes the topic if it is new. Seeds are accepted sites at once. Each row gets a verdict."""
    entries = ticket.run(seeds.entries_given, body.urls, [body.file] if body.file else [])
    options = seeds.SeedOptions(body.folder, body.include, body.exclude)
    return seeds.add_entries(service.settings, topic, entries, body.catalog, options)


@router.delete("/{topic:path}/seeds", status_code=204)
def remove_seed(
    topic: Name,
    service: Serving,
    url: Annotated[str, Query(examples=[_SEED])],
    catalog: Annotated[bool | None, Query(description="Which is meant, if it is both.")] = None,
) -> None:
    """Forget a seed or a catalog. Its documents stay in the index."""
    seeds.remove_seeds(service.settings, topic, [url], catalog)


@router.put("/{topic:path}/patterns")
def set_patterns(
    topic: Name,
    service: Serving,
    body: Annotated[SitePatterns, Body(examples=[{"site": "example.org", "exclude": ["/tag/*"]}])],
) -> Bounds:
    """Replace the patterns of an accepted site."""
    return change_patterns(service.settings, topic, body.site, body.include, body.exclude, True)


@router.get("/{topic:path}/sites")
def list_sites(
    topic: Name,
    service: Serving,
    status: Status | None = None,
    seed: bool | None = None,
    search: Annotated[str, Query(max_length=200)] = "",
    sort: review.Order = review.Order.SCORE,
    skip: Annotated[int, Query(ge=0)] = 0,
    limit: Annotated[int | None, Query(ge=1)] = None,
) -> list[review.Site]:
    """Best first. The review queue is `status=pending`."""
    found = review.list_sites(service.settings, topic, status)
    found = [site for site in found if seed in (None, site.seed)]
    return review.search_sites(found, search, sort)[skip:][:limit]


@router.post("/{topic:path}/sites/undo")
def undo_decisions(
    topic: Name,
    service: Serving,
    ticket: Admitted,
    body: Annotated[Undoing, Body(examples=[{"sites": ["example.org"]}])],
) -> list[review.Site]:
    """Take back the last decision on each site."""
    return ticket.run(review.undo, service.settings, topic, body.sites)


@router.post("/{topic:path}/sites")
def decide_on_sites(
    topic: Name,
    service: Serving,
    ticket: Admitted,
    body: Annotated[Decision, Body(examples=[{"sites": ["example.org"], "status": "accepted"}])],
) -> list[review.Site]:
    """Accept or reject sites. The decision lasts, and teaches the topic."""
    return ticket.run(review.decide, service.settings, topic, body.sites, body.status == "accepted")


@router.get("/{topic:path}")
def get_topic(topic: Name, service: Serving) -> overview.Topic:
    return overview.describe_topic(service.settings, topic)


@router.patch("/{topic:path}")
def change_topic(
    topic: Name,
    service: Serving,
    ticket: Admitted,
    body: Annotated[Tuning, Body(default_factory=Tuning, examples=[{"keywords": ["planet"]}])],
    preview: Annotated[bool, Query(description="Only say what would change.")] = False,
) -> tuning.Effect:
    """Set a topic's keywords, genres or languages. Makes the topic if it is new."""
    return ticket.run(tuning.change_topic, service.settings, topic, body.change, preview)
