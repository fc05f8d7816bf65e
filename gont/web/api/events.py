"""Describes the webhooks in the OpenAPI document. `gont.service.webhooks` sends them."""

from typing import Annotated, Literal

from fastapi import APIRouter, Depends, Header
from pydantic import BaseModel, Field


def _signed(
    webhook_id: Annotated[str, Header(description="The same in each attempt at one event.")],
    webhook_timestamp: Annotated[int, Header()],
    webhook_signature: Annotated[str, Header(description="As Standard Webhooks describes.")],
) -> None: ...


router = APIRouter(dependencies=[Depends(_signed)])


class _Event(BaseModel):
    timestamp: str
    id: str
    location: str
    external_id: str | None
    group: str | None


class CheckFinished(_Event):
    type: Literal["check.finished"]
    status: Literal["done", "failed"]


class ReportNews(_Event):
    type: Literal["report.news"]
    document: Annotated[int, Field(description="The later paper's id in the index.")]


@router.post("check.finished")
def check_finished(event: CheckFinished) -> None:
    """Sent to a check's `webhook` until it answers 2xx."""


@router.post("report.news")
def report_news(event: ReportNews) -> None:
    """A paper that was stored later matches this report's. Refresh the report to see it."""
