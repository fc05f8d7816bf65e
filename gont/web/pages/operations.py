"""The operator's pages: runs, schedules, the funnel, growth, sites in trouble, and why a URL."""

import shutil
from datetime import UTC, datetime
from typing import Annotated
from zoneinfo import ZoneInfo

from fastapi import Query, Response

from base.errors import GontError
from crawler.jobs import on_demand, queue, schedules
from crawler.jobs.budget import Budget
from crawler.jobs.schedules import Schedule
from crawler.manners import blocks
from crawler.reports.runs import UrlChoice, funnel, recent_runs, run_summary, urls_of_run
from crawler.reports.sites import sites_in_trouble
from crawler.reports.topics import list_topics
from crawler.reports.why import explain
from database.connect import writing
from gont.actions.rights import Role
from gont.service.keys import Key
from gont.service.running import Service
from gont.web.api.operations import Number, Skip
from gont.web.dependencies import Caller, Serving
from gont.web.pages.budgets import BadLimit, spelt_budget, typed_budget
from gont.web.pages.charts import growth
from gont.web.pages.session import Form, InSession, Posted, Session, go_to, pages_for

router = pages_for(Role.OPERATE, "/operations")

Before = Annotated[int | None, Query(ge=1, lt=2**31)]
_RUNS, _LISTED = 15, 100
_SCHEDULE_FIELDS = {"bad_cron": "cron", "schedule_exists": "cron", "bad_zone": "zone"}


@router.get("")
def operations_page(
    service: Serving,
    key: Caller,
    session: InSession,
    days: Annotated[int, Query(ge=1, le=9999)] = 7,
    before: Before = None,
    skip: Skip = 0,
) -> Response:
    return session.page("operations.html", 200, **_values(service, key, days, before, skip))


@router.get("/live")
def live_part(service: Serving, session: InSession) -> Response:
    return session.page("operations_live.html", 200, **_live_values(service))


@router.get("/runs/{number}")
def run_page(number: Number, service: Serving, session: InSession, skip: Skip = 0) -> Response:
    with service.engine.connect() as connection:
        run = run_summary(connection, number)
    return session.page("run.html", run=run, paging=(skip, _LISTED, len(run.sites)))


@router.get("/runs/{number}/urls")
def urls_page(
    number: Number,
    service: Serving,
    session: InSession,
    outcome: str = "",
    reason: str = "",
    site: str = "",
    skip: Skip = 0,
) -> Response:
    with service.engine.connect() as connection:
        choice, run = UrlChoice(outcome, reason, site), run_summary(connection, number)
        found, total = urls_of_run(connection, number, choice, skip, _LISTED)
    query, paging = {"outcome": outcome, "reason": reason, "site": site}, (skip, _LISTED, total)
    return session.page("run_urls.html", run=run, urls=found, query=query, paging=paging)


@router.post("/runs/{number}/stop")
def stop_run(number: Number, service: Serving, session: InSession, _: Posted) -> Response:
    with writing(service.engine) as connection:
        queue.stop_runs(connection, number)
    its_page = f"/operations/runs/{number}"
    return go_to(its_page if session.address.startswith(its_page) else "/operations")


@router.get("/why")
def why_page(service: Serving, key: Caller, session: InSession, url: str = "") -> Response:
    try:
        story = explain(service.settings, url, service.index, key.sees) if url.strip() else None
    except GontError as error:
        return session.refusal(error, "why.html", url=url, story=None, field="url")
    return session.page("why.html", url=url, story=story)


@router.post("/schedules")
def add_schedule(service: Serving, key: Caller, session: InSession, form: Posted) -> Response:
    try:
        with writing(service.engine) as connection:
            schedules.add_schedule(connection, form["topic"], *_plan(form))
    except GontError as error:
        return _refusal(service, key, session, error, _schedule_field(error), schedule_form=form)
    return go_to("/operations")


@router.get("/schedules/{number}")
def schedule_page(number: Number, service: Serving, session: InSession) -> Response:
    with service.engine.connect() as connection:
        found = schedules.find_schedule(connection, number)
    typed = {"cron": found.cron, "zone": found.zone, "expand": "on" * found.expand}
    typed |= spelt_budget(session.language, Budget.stored(found))
    return session.page("schedule.html", schedule=found, form=typed)


@router.post("/schedules/{number}")
def edit_schedule(number: Number, service: Serving, session: InSession, form: Posted) -> Response:
    with service.engine.connect() as connection:
        shown = {"schedule": schedules.find_schedule(connection, number), "form": form}
    try:
        with writing(service.engine) as connection:
            schedules.edit_schedule(connection, number, *_plan(form))
    except GontError as error:
        return session.refusal(error, "schedule.html", field=_schedule_field(error), **shown)
    return go_to("/operations#schedules")


@router.post("/schedules/{number}/actions")
def run_or_remove(number: Number, service: Serving, form: Posted) -> Response:
    with writing(service.engine) as connection:
        (schedules.remove_schedule if form["remove"] else schedules.run_now)(connection, number)
    return go_to("/operations")


@router.post("/limits")
def set_limits(service: Serving, key: Caller, session: InSession, form: Posted) -> Response:
    try:
        with writing(service.engine) as connection:
            on_demand.set_limits(connection, typed_budget(form))
    except BadLimit as error:
        return _refusal(service, key, session, error, error.field, limits_form=form)
    return session.page("operations.html", 200, **_values(service, key), limits_saved=True)


@router.post("/blocks")
def change_block(service: Serving, key: Caller, session: InSession, form: Posted) -> Response:
    try:
        with writing(service.engine) as connection:
            if form["unblock"]:
                blocks.unblock(connection, form["unblock"])
            else:
                is_confirmed = form["whole_zone"] == form["block"]
                blocks.block(connection, form["block"], form["reason"] or key.name, is_confirmed)
    except GontError as error:
        field = None if form["unblock"] else "block"
        return _refusal(service, key, session, error, field, block_form=form)
    return go_to("/operations#trouble")


def _plan(form: Form) -> tuple[str, str, Budget, bool]:
    return form["cron"], form["zone"] or "UTC", typed_budget(form), bool(form["expand"])


def _schedule_field(error: GontError) -> str | None:
    return error.field if isinstance(error, BadLimit) else _SCHEDULE_FIELDS.get(error.code)


def _refusal(
    service: Service, key: Key, session: Session, error: GontError, field: str | None, **typed: Form
) -> Response:
    return session.refusal(error, "operations.html", field=field, **_values(service, key), **typed)


def _in_its_zone(schedule: Schedule) -> datetime | None:
    if schedule.next is None:
        return None
    return datetime.fromisoformat(schedule.next).astimezone(ZoneInfo(schedule.zone))


def _live_values(service: Service, before: int | None = None) -> dict[str, object]:
    with service.engine.connect() as connection:
        runs, found = (
            recent_runs(connection, _RUNS + 1, before),
            schedules.list_schedules(connection),
        )
        is_busy = queue.any_work(connection)
    return {
        "runs": runs[:_RUNS],
        "before": before,
        "older": runs[_RUNS - 1].run if len(runs) > _RUNS else None,
        "schedules": [(each, _in_its_zone(each), Budget.stored(each)) for each in found],
        "is_live": is_busy and not before,
    }


def _values(
    service: Service, key: Key, days: int = 7, before: int | None = None, skip: int = 0
) -> dict[str, object]:
    status, live = service.index.status(), _live_values(service, before)
    with service.engine.connect() as connection:
        troubled = sites_in_trouble(connection)
        return live | {
            "index": status,
            "collections": [each for each in status.collections if key.sees(each.collection.name)],
            "growth": growth(status.added_by_day, datetime.now(UTC).date()),
            "free_bytes": shutil.disk_usage(service.settings.data).free,
            "waiting": service.queue.waiting(),
            "has_contact": bool(service.settings.crawl.contact.strip()),
            "days": days,
            "funnel": funnel(connection, days),
            "limits": on_demand.limits(connection),
            "topics": [topic for topic in list_topics(service.settings) if not topic.retired],
            "troubled": troubled[skip : skip + _LISTED],
            "paging": (skip, _LISTED, len(troubled)),
        }
