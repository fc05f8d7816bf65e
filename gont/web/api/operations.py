"""Runs, schedules, sites in trouble, blocks, and why a URL is or is not in the index."""

from typing import Annotated

from fastapi import APIRouter, Body, Path, Query
from pydantic import Field

from crawler.jobs import on_demand, queue, schedules
from crawler.jobs.budget import Budget
from crawler.manners import blocks
from crawler.reports import runs, sites, why
from database.connect import writing
from gont.actions.rights import Role
from gont.web.bodies import JsonBody
from gont.web.dependencies import Caller, Serving, needs

router = APIRouter(prefix="/v1", tags=["operations"], dependencies=[needs(Role.OPERATE)])

Number = Annotated[int, Path(ge=1, lt=2**31)]
Skip = Annotated[int, Query(ge=0, lt=2**31)]
Limit = Annotated[int, Query(ge=1, le=1000)]


class Limits(JsonBody):
    """One that is null is no limit."""

    max_pages: Annotated[int, Field(le=10**15, ge=0)] | None = None
    max_seconds: Annotated[float, Field(le=10**9, ge=0)] | None = None
    max_bytes: Annotated[int, Field(le=10**18, ge=0)] | None = None


class NewSchedule(Limits):
    topic: str
    cron: str
    zone: str = "UTC"
    expand: Annotated[bool, Field(description="Look for new sites before each crawl.")] = True


class ScheduleChange(Limits):
    """What is left out stays as it is."""

    cron: str | None = None
    zone: str | None = None
    expand: bool | None = None


class Block(JsonBody):
    host: str
    reason: str = ""
    whole_zone: Annotated[bool, Field(description="Needed to block a zone such as ru.")] = False


_NIGHTLY = {"topic": "astronomy", "cron": "30 2 * * *", "zone": "Europe/Moscow", "max_pages": 5000}


@router.get("/runs")
def list_runs(
    service: Serving,
    before: Annotated[int | None, Query(ge=1, lt=2**31, description="A run's number.")] = None,
    limit: Limit = 20,
) -> list[runs.RunSummary]:
    """Newest first."""
    with service.engine.connect() as connection:
        return runs.recent_runs(connection, limit, before)


@router.post("/runs/stop")
def stop_every_run(service: Serving) -> list[int]:
    """Gives the numbers of the runs that now stop. The schedules stay."""
    with writing(service.engine) as connection:
        return queue.stop_runs(connection)


@router.get("/runs/{number}")
def get_run(number: Number, service: Serving) -> runs.RunSummary:
    with service.engine.connect() as connection:
        return runs.run_summary(connection, number)


@router.post("/runs/{number}/stop")
def stop_run(number: Number, service: Serving) -> runs.RunSummary:
    """It ends within seconds, whoever started it. Its schedule stays."""
    with writing(service.engine) as connection:
        queue.stop_runs(connection, number)
        return runs.run_summary(connection, number)


@router.get("/runs/{number}/urls")
def list_urls_of_run(
    number: Number,
    service: Serving,
    outcome: str | None = None,
    reason: str | None = None,
    site: str | None = None,
    skip: Skip = 0,
    limit: Limit = 100,
) -> list[runs.RunUrl]:
    """The URLs behind a count. `outcome` may also be `fetched`."""
    choice = runs.UrlChoice(outcome, reason, site)
    with service.engine.connect() as connection:
        return runs.urls_of_run(connection, number, choice, skip, limit)[0]


@router.get("/schedules")
def list_schedules(service: Serving) -> list[schedules.Schedule]:
    with service.engine.connect() as connection:
        return schedules.list_schedules(connection)


@router.post("/schedules", status_code=201)
def add_schedule(
    service: Serving, body: Annotated[NewSchedule, Body(examples=[_NIGHTLY])]
) -> schedules.Schedule:
    with writing(service.engine) as connection:
        plan = body.cron, body.zone, Budget.stored(body), body.expand
        return schedules.add_schedule(connection, body.topic, *plan)


@router.patch("/schedules/{number}")
def edit_schedule(
    number: Number,
    service: Serving,
    body: Annotated[ScheduleChange, Body(examples=[{"max_pages": 100}])],
) -> schedules.Schedule:
    with writing(service.engine) as connection:
        old = schedules.find_schedule(connection, number)
        named = body.model_dump(include=set(Limits.model_fields), exclude_unset=True)
        budget = Budget(*(Budget.stored(old).columns | named).values())
        when = body.cron or old.cron, body.zone or old.zone
        expand = old.expand if body.expand is None else body.expand
        return schedules.edit_schedule(connection, number, *when, budget, expand)


@router.delete("/schedules/{number}", status_code=204)
def remove_schedule(number: Number, service: Serving) -> None:
    """Stops its run, if there is one."""
    with writing(service.engine) as connection:
        schedules.remove_schedule(connection, number)


@router.post("/schedules/{number}/run", status_code=202)
def run_schedule_now(number: Number, service: Serving) -> queue.Job:
    with writing(service.engine) as connection:
        return schedules.run_now(connection, number)


@router.get("/curator-limits")
def get_curator_limits(service: Serving) -> Limits:
    with service.engine.connect() as connection:
        return Limits(**on_demand.limits(connection).columns)


@router.put("/curator-limits")
def set_curator_limits(
    service: Serving, body: Annotated[Limits, Body(examples=[{"max_pages": 1000}])]
) -> Limits:
    """The limits of each job that is started from a topic."""
    with writing(service.engine) as connection:
        return Limits(**on_demand.set_limits(connection, Budget.stored(body)).columns)


@router.get("/sites")
def list_known_sites(service: Serving, trouble: bool = False) -> list[sites.SiteState]:
    """The accepted and the blocked sites, or only those in trouble."""
    with service.engine.connect() as connection:
        return (sites.sites_in_trouble if trouble else sites.known_sites)(connection)


@router.post("/blocks", status_code=204)
def block_site(
    service: Serving, key: Caller, body: Annotated[Block, Body(examples=[{"host": "example.org"}])]
) -> None:
    with writing(service.engine) as connection:
        blocks.block(connection, body.host, body.reason or key.name, body.whole_zone)


@router.delete("/blocks", status_code=204)
def unblock_site(service: Serving, host: Annotated[str, Query(examples=["example.org"])]) -> None:
    with writing(service.engine) as connection:
        blocks.unblock(connection, host)


@router.get("/why")
def why_this_url(
    service: Serving, key: Caller, url: Annotated[str, Query(examples=["https://example.org/"])]
) -> why.Story:
    """How the URL was found, what became of it, and what the index holds from it."""
    return why.explain(service.settings, url, service.index, key.sees)
