"""For supervisors, load balancers and Prometheus. These need no key."""

from fastapi import APIRouter, Response
from fastapi.responses import PlainTextResponse
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

from gont.web.dependencies import Serving

router = APIRouter(tags=["probes"])


@router.get("/healthz")
async def health() -> dict[str, str]:
    return {"status": "ok"}


@router.get("/readyz")
def readiness(service: Serving) -> dict[str, str]:
    """503 until the workers are warm, and while the index or the database does not answer."""
    service.require_ready()
    return {"status": "ready"}


@router.get("/metrics", response_class=PlainTextResponse)
def metrics(service: Serving) -> Response:
    return Response(generate_latest(service.metrics.registry), media_type=CONTENT_TYPE_LATEST)
