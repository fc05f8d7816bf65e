"""Topics: their keywords, seeds and jobs, the review queue, and a picture of the community.

A topic is named in the query, as its name may hold any character.
"""

from collections import Counter
from dataclasses import fields
from typing import Annotated, Literal
from urllib.parse import urlencode

from fastapi import Query, Response
from starlette.datastructures import URL

from base.errors import GontError
from crawler.frontier.membership import Status, require_free_name, topic_like
from crawler.jobs import on_demand
from crawler.reports import exports
from crawler.reports.topics import activity_of, describe_topic, list_topics
from crawler.seeds import seeds
from crawler.seeds.files import Entry
from crawler.seeds.patterns import change_patterns
from crawler.topics import lifecycle, policy, review, tuning
from crawler.topics.definition import Change, Definition
from crawler.topics.review import Order
from database.connect import writing
from gont.actions.rights import Role
from gont.service.admission import Ticket
from gont.service.running import Service
from gont.web.dependencies import Admitted, Serving, needs_collection
from gont.web.pages.charts import community
from gont.web.pages.session import (
    NO_FORM,
    Form,
    InSession,
    Posted,
    PostedFiles,
    Session,
    go_to,
    pages_for,
)
from indexer.contract import MAIN
from settings.quality import Genre

router = pages_for(Role.CURATE, "/topics")
router.dependencies.append(needs_collection(MAIN))

_LISTED, _ON_OVERVIEW = 50, 10
_LISTS = [field.name for field in fields(Definition)]
_SEED_FIELDS = {
    **dict.fromkeys(("bad_topic", "topic_exists"), "name"),
    **dict.fromkeys(("bad_url", "topic_retired"), "urls"),
    "bad_usage": "catalog",
}


@router.get("")
def topics_page(service: Serving, session: InSession) -> Response:
    return session.page("topics.html", topics=list_topics(service.settings), form=NO_FORM)


@router.post("")
def add_topic(
    service: Serving, session: InSession, ticket: Admitted, form: PostedFiles
) -> Response:
    try:
        with service.engine.connect() as connection:
            taken = topic_like(connection, form["name"])
            require_free_name(connection, form["name"])
        entries = _entries(ticket, form) if form["urls"] or form.files else []
        with writing(service.engine) as connection:
            name = lifecycle.create_topic(connection, form["name"])
    except GontError as error:
        shown = {"topics": list_topics(service.settings), "form": form, "taken": taken}
        return session.refusal(error, "topics.html", field=_seed_field(error, form), **shown)
    session.request.state.page = _address(name)
    return _with_verdicts(service, session, ticket, name, form, entries)


@router.get("/topic")
def topic_page(name: str, service: Serving, session: InSession, ticket: Admitted) -> Response:
    return session.page("topic.html", 200, **_values(service, ticket, name))


@router.get("/activity")
def activity_part(name: str, service: Serving, session: InSession) -> Response:
    with service.engine.connect() as connection:
        activity = activity_of(connection, name)
    topic = describe_topic(service.settings, name)
    return session.page("activity.html", topic=topic, activity=activity)


@router.get("/sites")
def sites_page(
    name: str,
    status: Status | Literal["seeds"],
    service: Serving,
    session: InSession,
    search: Annotated[str, Query(max_length=200)] = "",
    sort: Order | None = None,
    skip: Annotated[int, Query(ge=0)] = 0,
) -> Response:
    only_seeds = status == "seeds"
    sort = sort or (Order.MATCHES if only_seeds else Order.SCORE)
    found = review.list_sites(service.settings, name, Status.ACCEPTED if only_seeds else status)
    found = review.search_sites([s for s in found if s.seed or not only_seeds], search, sort)
    # A decision may have emptied the last page.
    skip = min(skip, max(len(found) - 1, 0) // _LISTED * _LISTED)
    return session.page(
        "topic_sites.html",
        topic=describe_topic(service.settings, name),
        sites=found[skip : skip + _LISTED],
        query={"name": name, "status": status, "search": search, "sort": sort},
        orders=list(Order),
        paging=(skip, _LISTED, len(found)),
    )


@router.get("/queue.csv")
def queue_file(name: str, service: Serving) -> Response:
    queue = review.list_sites(service.settings, name, Status.PENDING)
    return _download(exports.sites_csv(queue), "text/csv", "queue.csv")


@router.get("/sites.graphml")
def graph_file(name: str, service: Serving) -> Response:
    graph = exports.graphml(review.site_graph(service.settings, name))
    return _download(graph, "application/graphml+xml", "sites.graphml")


@router.post("/topic/job")
def start_or_stop(name: str, service: Serving, form: Posted) -> Response:
    with writing(service.engine) as connection:
        if form["stop"]:
            on_demand.stop_job(connection, name)
        else:
            on_demand.start_job(connection, name, bool(form["expand"]), bool(form["crawl"]))
    return go_to(_address(name))


@router.post("/topic/keywords")
def change_keywords(
    name: str, service: Serving, session: InSession, ticket: Admitted, form: Posted
) -> Response:
    typed = {each: ", ".join(form.fields.getlist(each)) for each in _LISTS}
    was = Definition(*(tuple(form.fields.getlist(f"was_{each}")) for each in _LISTS))
    change, is_preview = Change(**typed, was=was), bool(form["preview"])
    try:
        effect = ticket.run(tuning.change_topic, service.settings, name, change, is_preview)
    except GontError as error:
        field = _faulty_list(typed) if error.code.startswith("bad_") else None
        return _refusal(service, session, ticket, name, error, field, typed=change)
    shown = {"effect": effect, "is_preview": is_preview} | ({"typed": change} if is_preview else {})
    return session.page("topic.html", 200, **_values(service, ticket, name) | shown)


@router.post("/topic/seeds")
def add_seeds(
    name: str, service: Serving, session: InSession, ticket: Admitted, form: PostedFiles
) -> Response:
    describe_topic(service.settings, name)  # A page of a renamed topic must not make it anew.
    try:
        return _with_verdicts(service, session, ticket, name, form, _entries(ticket, form))
    except GontError as error:
        return _refusal(service, session, ticket, name, error, _seed_field(error, form), form=form)


@router.post("/topic/removals")
def remove_seed(name: str, service: Serving, session: InSession, form: Posted) -> Response:
    url = form["catalog"] or form["seed"]
    seeds.remove_seeds(service.settings, name, [url], catalog=bool(form["catalog"]))
    return go_to(_back(session, name))


@router.post("/topic/patterns")
def set_patterns(name: str, service: Serving, session: InSession, form: Posted) -> Response:
    patterns = _lines(form["include"]), _lines(form["exclude"])
    try:
        change_patterns(service.settings, name, form["site"], *patterns, clear=True)
    except GontError as error:
        return session.refusal(error)
    return go_to(_back(session, name))


@router.post("/topic/decisions")
def decide(
    name: str, service: Serving, session: InSession, ticket: Admitted, form: Posted
) -> Response:
    if form["undo"]:
        ticket.run(review.undo, service.settings, name, [form["undo"]])
        return go_to(_back(session, name))
    verdict = "accept" if form["accept"] else "reject"
    [site] = ticket.run(review.decide, service.settings, name, [form[verdict]], verdict == "accept")
    return go_to(_back(session, name, **{site.status.value: site.site}))


@router.post("/topic/name")
def rename(
    name: str, service: Serving, session: InSession, ticket: Admitted, form: Posted
) -> Response:
    try:
        with writing(service.engine) as connection:
            return go_to(_address(lifecycle.rename_topic(connection, name, form["name"])))
    except GontError as error:
        return _refusal(service, session, ticket, name, error, "name", form=form)


@router.post("/topic/retirement")
def retire(name: str, service: Serving, form: Posted) -> Response:
    with writing(service.engine) as connection:
        lifecycle.retire_topic(connection, name, retired=not form["undo"])
    return go_to(_address(name))


def _address(name: str) -> str:
    return f"/topics/topic?{urlencode({'name': name})}"


def _back(session: Session, name: str, **decided: str) -> str:
    """The page that had the form. A site in its query can be taken back with Undo."""
    page = URL(session.address if session.address.startswith("/topics/") else _address(name))
    return str(page.remove_query_params(list(Status)).include_query_params(**decided))


def _download(content: bytes, media_type: str, name: str) -> Response:
    saving = {"Content-Disposition": f'attachment; filename="{name}"'}
    return Response(content, headers=saving, media_type=media_type)


def _lines(typed: str) -> list[str]:
    return [line for line in typed.splitlines() if line.strip()]


def _options(form: Form) -> seeds.SeedOptions:
    folder = {"folder": True, "site": False}.get(form["part"])
    return seeds.SeedOptions(folder, _lines(form["include"]), _lines(form["exclude"]))


def _entries(ticket: Ticket, form: Form) -> list[Entry]:
    _options(form).require_valid(bool(form["catalog"]))
    typed = form.fields.get("urls", "").splitlines()
    return ticket.run(seeds.entries_given, typed, [file.data for file in form.files])


def _seed_field(error: GontError, form: Form) -> str | None:
    if error.code == "bad_pattern":
        try:
            seeds.SeedOptions(include=_lines(form["include"])).require_valid(catalog=False)
        except GontError:
            return "include"
        return "exclude"
    return _SEED_FIELDS.get(error.code, "file" if form.files else None)


def _faulty_list(typed: dict[str, str]) -> str | None:
    """The first that is refused, together with those before it."""
    definition = Definition()
    for name, items in typed.items():
        try:
            definition = definition.after(Change(**{name: items}, was=None))
        except GontError:
            return name
    return None


def _with_verdicts(
    service: Service, session: Session, ticket: Ticket, name: str, form: Form, entries: list[Entry]
) -> Response:
    rows = seeds.add_entries(service.settings, name, entries, bool(form["catalog"]), _options(form))
    fine = (seeds.Verdict.ADDED, seeds.Verdict.KNOWN)
    rows.sort(key=lambda row: row.verdict in fine)
    shown = {"verdicts": Counter(row.verdict for row in rows), "rows": rows}
    return session.page("topic.html", 200, **_values(service, ticket, name) | shown)


def _refusal(
    service: Service,
    session: Session,
    ticket: Ticket,
    name: str,
    error: GontError,
    field: str | None,
    **typed: object,
) -> Response:
    values = _values(service, ticket, name) | typed
    return session.refusal(error, "topic.html", field=field, **values)


def _values(service: Service, ticket: Ticket, name: str) -> dict[str, object]:
    settings = service.settings
    topic, picture = describe_topic(settings, name), review.site_graph(settings, name)
    seed_sites = review.search_sites([s for s in picture.sites if s.seed], order=Order.ADDED)
    with service.engine.connect() as connection:
        activity = activity_of(connection, topic.name)
    return {
        "topic": topic,
        "activity": activity,
        "has_contact": bool(settings.crawl.contact.strip()),
        "form": NO_FORM,
        "rows": [],
        "lists": _LISTS,
        "typed": Change(*(", ".join(getattr(topic, each)) for each in _LISTS), was=topic),
        "genres": list(Genre),
        "learnt": ticket.run(policy.learnt_keywords, settings, name),
        "queue": [site for site in picture.sites if site.status is Status.PENDING][:_ON_OVERVIEW],
        "seeds": review.search_sites(seed_sites, order=Order.MATCHES)[:_ON_OVERVIEW],
        "community": community(picture),
    }
