"""Topics, their seeds and their sites. They fill `main`, so a curate key must have that."""

from typing import Annotated, Literal

from fastapi import APIRouter, Body, Path, Query
from pydantic import Field

from crawler.frontier.membership import Status
from crawler.reports import topics as overview
from crawler.seeds import seeds
from crawler.topics import review, tuning
from crawler.topics.definition import Change
from gont.actions.rights import Role
from gont.web.bodies import JsonBody
from gont.web.dependencies import Admitted, Serving, needs, needs_collection
from indexer.contract import MAIN

router = APIRouter(
    prefix="/v1/topics", tags=["topics"], dependencies=[needs(Role.CURATE), needs_collection(MAIN)]
)

Name = Annotated[str, Path(examples=["astronomy"])]
Addresses = Annotated[list[str], Field(min_length=1, max_length=1000)]


class Seeding(JsonBody):
    urls: Addresses
    catalog: Annotated[bool, Field(description="These pages list sites that become seeds.")] = False


class Decision(JsonBody):
    sites: Addresses
    status: Literal["accepted", "rejected"]


class Tuning(JsonBody):
    """A list that is left out stays as it is; an empty one is cleared."""

    keywords: list[str] | None = None
    negative_keywords: list[str] | None = None
    genres: list[str] | None = None
    languages: list[str] | None = None

    @property
    def change(self) -> Change:
        lists = (self.keywords, self.negative_keywords, self.genres, self.languages)
        return Change(*(None if each is None else ",".join(each) for each in lists))


_SEED = "https://example.org/papers/"


@router.get("")
def list_topics(service: Serving) -> list[overview.Topic]:
    return overview.list_topics(service.settings)


@router.post("/{topic:path}/seeds")
def add_seeds(
    topic: Name, service: Serving, body: Annotated[Seeding, Body(examples=[{"urls": [_SEED]}])]
) -> list[seeds.SeedRow]:
    """Makes the topic if it is new. Seeds are accepted sites at once."""
    return seeds.add_seeds(service.settings, topic, body.urls, body.catalog)


@router.delete("/{topic:path}/seeds", status_code=204)
def remove_seed(
    topic: Name, service: Serving, url: Annotated[str, Query(examples=[_SEED])]
) -> None:
    """Forget a seed or a catalog. Its documents stay in the index."""
    seeds.remove_seeds(service.settings, topic, [url])


@router.get("/{topic:path}/sites")
def list_sites(topic: Name, service: Serving, status: Status | None = None) -> list[review.Site]:
    """Best first. The review queue is `status=pending`."""
    return review.list_sites(service.settings, topic, status)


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
