"""The operator's pages: runs, schedules, the funnel, growth, sites in trouble, and why a URL."""

import re
import shutil
from datetime import UTC, datetime
from typing import Annotated

from fastapi import Path, Query, Response

from base.errors import GontError
from crawler.jobs import schedules
from crawler.jobs.budget import Budget
from crawler.manners import blocks
from crawler.reports.runs import funnel, recent_runs, run_summary
from crawler.reports.sites import sites_in_trouble
from crawler.reports.topics import list_topics
from crawler.reports.why import explain
from database.connect import writing
from gont.actions.rights import Role
from gont.service.keys import Key
from gont.service.running import Service
from gont.web.dependencies import Caller, Serving
from gont.web.pages.charts import growth
from gont.web.pages.session import InSession, Posted, go_to, pages_for

router = pages_for(Role.OPERATE, "/operations")

Number = Annotated[int, Path(ge=1, lt=2**31)]
_RUNS, _SITES = 15, 100


@router.get("")
def operations_page(
    service: Serving,
    key: Caller,
    session: InSession,
    days: Annotated[int, Query(ge=1, le=9999)] = 7,
) -> Response:
    return session.page("operations.html", 200, **_values(service, key, days))


@router.get("/runs/{number}")
def run_page(number: Number, service: Serving, session: InSession) -> Response:
    with service.engine.connect() as connection:
        return session.page("run.html", run=run_summary(connection, number), most=_SITES)


@router.get("/why")
def why_page(service: Serving, session: InSession, url: str = "") -> Response:
    try:
        story = explain(service.settings, url) if url.strip() else None
    except GontError as error:
        return session.refusal(error, "why.html", url=url, story=None)
    return session.page("why.html", url=url, story=story)


@router.post("/schedules")
def add_schedule(service: Serving, key: Caller, session: InSession, form: Posted) -> Response:
    try:
        if not re.fullmatch(r"[0-9]{0,15}", form["pages"]):
            raise GontError("bad_budget", f"{form['pages']!r} is not a number of pages.")
        pages = int(form["pages"]) if form["pages"] else None
        budget = Budget.typed(pages, form["time"] or None, form["bytes"] or None)
        when = form["cron"], form["zone"] or "UTC"
        with writing(service.engine) as connection:
            schedules.add_schedule(connection, form["topic"], *when, budget, bool(form["expand"]))
    except GontError as error:
        return session.refusal(error, "operations.html", **_values(service, key) | {"form": form})
    return go_to("/operations#schedules")


@router.post("/schedules/{number}")
def change_schedule(number: Number, service: Serving, form: Posted) -> Response:
    with writing(service.engine) as connection:
        (schedules.remove_schedule if form["remove"] else schedules.run_now)(connection, number)
    return go_to("/operations#schedules")


@router.post("/blocks")
def change_block(service: Serving, key: Caller, form: Posted) -> Response:
    with writing(service.engine) as connection:
        if form["unblock"]:
            blocks.unblock(connection, form["unblock"])
        else:
            blocks.block(connection, form["block"], form["reason"] or key.name)
    return go_to("/operations#trouble")


def _values(service: Service, key: Key, days: int = 7) -> dict[str, object]:
    status = service.index.status()
    with service.engine.connect() as connection:
        return {
            "index": status,
            "collections": [each for each in status.collections if key.sees(each.collection.name)],
            "growth": growth(status.added_by_day, datetime.now(UTC).date()),
            "free_bytes": shutil.disk_usage(service.settings.data).free,
            "waiting": service.queue.waiting(),
            "days": days,
            "funnel": funnel(connection, days),
            "runs": recent_runs(connection, _RUNS),
            "schedules": schedules.list_schedules(connection),
            "topics": list_topics(service.settings),
            "troubled": sites_in_trouble(connection),
            "most": _SITES,
            "form": {},
        }
