"""Topics, their seeds and their sites. All of this needs the role curate."""

from typing import Annotated, Literal

from fastapi import APIRouter, Path, Query, Response
from msgspec import Meta, Struct

from crawler.frontier.membership import Status
from crawler.reports import topics as overview
from crawler.seeds import seeds
from crawler.topics import review, tuning
from crawler.topics.definition import Change
from gont.actions.rights import Role
from gont.web.bodies import json_body
from gont.web.dependencies import Admitted, Serving, needs
from gont.web.openapi import answer, documented

router = APIRouter(prefix="/v1/topics", tags=["topics"], dependencies=[needs(Role.CURATE)])

Name = Annotated[str, Path(examples=["astronomy"])]
Addresses = Annotated[list[str], Meta(min_length=1, max_length=1000)]


class Seeding(Struct, forbid_unknown_fields=True):
    urls: Addresses
    catalog: Annotated[bool, Meta(description="These pages list sites that become seeds.")] = False


class Decision(Struct, forbid_unknown_fields=True):
    sites: Addresses
    status: Literal["accepted", "rejected"]


class Tuning(Struct, forbid_unknown_fields=True):
    """A list that is left out stays as it is; an empty one is cleared."""

    keywords: list[str] | None = None
    negative_keywords: list[str] | None = None
    genres: list[str] | None = None
    languages: list[str] | None = None

    @property
    def change(self) -> Change:
        lists = (self.keywords, self.negative_keywords, self.genres, self.languages)
        return Change(*(None if each is None else ",".join(each) for each in lists))


@router.get("", **documented({200: ("By name.", list[overview.Topic])}))
def list_topics(service: Serving) -> Response:
    return answer(overview.list_topics(service.settings))


_SEEDING = {"urls": ["https://example.org/papers/"]}


@router.post(
    "/{topic:path}/seeds",
    **documented({200: ("One each.", list[seeds.SeedRow])}, Seeding, _SEEDING),
)
def add_seeds(
    topic: Name, service: Serving, given: Annotated[Seeding, json_body(Seeding)]
) -> Response:
    """Makes the topic if it is new. Seeds are accepted sites at once."""
    return answer(seeds.add_seeds(service.settings, topic, given.urls, given.catalog))


@router.delete("/{topic:path}/seeds", **documented({204: ("Removed.", None)}))
def remove_seed(
    topic: Name, service: Serving, url: Annotated[str, Query(examples=_SEEDING["urls"])]
) -> Response:
    """Forget a seed or a catalog. Its documents stay in the index."""
    seeds.remove_seeds(service.settings, topic, [url])
    return Response(status_code=204)


@router.get("/{topic:path}/sites", **documented({200: ("Best first.", list[review.Site])}))
def list_sites(topic: Name, service: Serving, status: Status | None = None) -> Response:
    """The review queue is `status=pending`."""
    return answer(review.list_sites(service.settings, topic, status))


_DECISION = {"sites": ["example.org"], "status": "accepted"}


@router.post(
    "/{topic:path}/sites", **documented({200: ("These.", list[review.Site])}, Decision, _DECISION)
)
def decide_on_sites(
    topic: Name, service: Serving, ticket: Admitted, given: Annotated[Decision, json_body(Decision)]
) -> Response:
    """Accept or reject sites. The decision lasts, and teaches the topic."""
    accept = given.status == "accepted"
    return answer(ticket.run(review.decide, service.settings, topic, given.sites, accept))


@router.get("/{topic:path}", **documented({200: ("The topic.", overview.Topic)}))
def get_topic(topic: Name, service: Serving) -> Response:
    return answer(overview.describe_topic(service.settings, topic))


_TUNING = {"keywords": ["planet", "solar system"], "negative_keywords": ["horoscope"]}


@router.patch(
    "/{topic:path}", **documented({200: ("What changes.", tuning.Effect)}, Tuning, _TUNING)
)
def change_topic(
    topic: Name,
    service: Serving,
    ticket: Admitted,
    given: Annotated[Tuning, json_body(Tuning)],
    preview: Annotated[bool, Query(description="Only say what would change.")] = False,
) -> Response:
    """Set a topic's keywords, genres or languages. Makes the topic if it is new."""
    return answer(ticket.run(tuning.change_topic, service.settings, topic, given.change, preview))
