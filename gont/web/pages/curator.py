"""Topics: their keywords and seeds, the review queue, and a picture of the community.

A topic is named in the query, as its name may hold any character.
"""

from collections import Counter
from typing import Annotated
from urllib.parse import urlencode

from fastapi import Query, Response

from base.errors import GontError
from crawler.frontier.membership import Status
from crawler.reports import exports
from crawler.reports.topics import describe_topic, list_topics
from crawler.seeds import seeds
from crawler.topics import policy, review, tuning
from crawler.topics.definition import Change
from gont.actions.rights import Role
from gont.service.admission import Ticket
from gont.service.running import Service
from gont.web.dependencies import Admitted, Serving, needs_collection
from gont.web.pages.charts import community
from gont.web.pages.session import InSession, Posted, PostedFiles, Session, go_to, pages_for
from indexer.contract import MAIN
from settings.quality import Genre

router = pages_for(Role.CURATE, "/topics")
router.dependencies.append(needs_collection(MAIN))

_LISTED = 50


@router.get("")
def topics_page(service: Serving, session: InSession) -> Response:
    return session.page("topics.html", topics=list_topics(service.settings), form={})


@router.post("")
def add_topic(service: Serving, session: InSession, form: Posted) -> Response:
    try:
        seeds.add_seeds(service.settings, form["name"], form["urls"].split(), bool(form["catalog"]))
    except GontError as error:
        topics = list_topics(service.settings)
        field = "name" if error.code == "bad_topic" else "urls"
        return session.refusal(error, "topics.html", topics=topics, form=form, field=field)
    return go_to(_address(form["name"]))


@router.get("/topic")
def topic_page(name: str, service: Serving, session: InSession, ticket: Admitted) -> Response:
    return session.page("topic.html", 200, **_values(service, ticket, name))


@router.get("/sites")
def sites_page(
    name: str,
    status: Status,
    service: Serving,
    session: InSession,
    skip: Annotated[int, Query(ge=0)] = 0,
) -> Response:
    found = review.list_sites(service.settings, name, status)
    more = skip + _LISTED if len(found) > skip + _LISTED else None
    topic, shown = describe_topic(service.settings, name), found[skip : skip + _LISTED]
    return session.page("topic_sites.html", topic=topic, listed=status, sites=shown, more=more)


@router.get("/queue.csv")
def queue_file(name: str, service: Serving) -> Response:
    queue = review.list_sites(service.settings, name, Status.PENDING)
    return _download(exports.sites_csv(queue), "text/csv", "queue.csv")


@router.get("/sites.graphml")
def graph_file(name: str, service: Serving) -> Response:
    graph = exports.graphml(review.site_graph(service.settings, name))
    return _download(graph, "application/graphml+xml", "sites.graphml")


@router.post("/keywords")
def change_keywords(
    name: str, service: Serving, session: InSession, ticket: Admitted, form: Posted
) -> Response:
    genres = ",".join(form.fields.getlist("genres"))
    change = Change(form["keywords"], form["negative_keywords"], genres, form["languages"])
    is_preview = bool(form["preview"])
    try:
        effect = ticket.run(tuning.change_topic, service.settings, name, change, is_preview)
    except GontError as error:
        return _refusal(service, session, ticket, name, error, typed=change)
    shown = {"effect": effect, "is_preview": is_preview, "typed": change}
    return session.page("topic.html", 200, **_values(service, ticket, name) | shown)


@router.post("/seeds")
def add_seeds(
    name: str, service: Serving, session: InSession, ticket: Admitted, form: PostedFiles
) -> Response:
    settings, is_catalog = service.settings, bool(form["catalog"])
    try:
        rows = seeds.add_seeds(settings, name, form["urls"].split(), is_catalog)
        for file in form.files:
            ticket.grow()
            rows += ticket.run(seeds.import_seeds, settings, name, file.data, is_catalog)
    except GontError as error:
        return _refusal(service, session, ticket, name, error, urls=form["urls"])
    odd = [row for row in rows if row.verdict in (seeds.Verdict.INVALID, seeds.Verdict.BLOCKED)]
    shown = {"verdicts": Counter(row.verdict for row in rows), "odd_rows": odd}
    return session.page("topic.html", 200, **_values(service, ticket, name) | shown)


@router.post("/seeds/remove")
def remove_seed(name: str, service: Serving, form: Posted) -> Response:
    seeds.remove_seeds(service.settings, name, [form["url"]])
    return go_to(f"{_address(name)}#seeds")


@router.post("/decisions")
def decide(
    name: str, service: Serving, session: InSession, ticket: Admitted, form: Posted
) -> Response:
    site = form["accept"] or form["reject"]
    ticket.run(review.decide, service.settings, name, [site], bool(form["accept"]))
    return go_to(session.address if session.address != "/" else _address(name))


def _address(name: str) -> str:
    return f"/topics/topic?{urlencode({'name': name})}"


def _download(content: bytes, media_type: str, name: str) -> Response:
    saving = {"Content-Disposition": f'attachment; filename="{name}"'}
    return Response(content, headers=saving, media_type=media_type)


def _refusal(
    service: Service, session: Session, ticket: Ticket, name: str, error: GontError, **typed: object
) -> Response:
    return session.refusal(error, "topic.html", **_values(service, ticket, name) | typed)


def _values(service: Service, ticket: Ticket, name: str) -> dict[str, object]:
    settings = service.settings
    topic, picture = describe_topic(settings, name), review.site_graph(settings, name)
    lists = (topic.keywords, topic.negative_keywords, topic.genres, topic.languages)
    return {
        "topic": topic,
        "typed": Change(*map(", ".join, lists)),
        "genres": list(Genre),
        "learnt": ticket.run(policy.learnt_keywords, settings, name),
        "queue": [site for site in picture.sites if site.status is Status.PENDING][:10],
        "seeds": [site for site in picture.sites if site.seed][:_LISTED],
        "community": community(picture),
    }
