"""For supervisors, load balancers and Prometheus. These need no key."""

from fastapi import APIRouter, Response
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

from gont.web.dependencies import Serving
from gont.web.openapi import answer, documented

router = APIRouter(tags=["probes"])


@router.get("/healthz", **documented({200: ("The process answers.", dict[str, str])}))
async def health() -> Response:
    return answer({"status": "ok"})


@router.get("/readyz", **documented({200: ("Ready for checks.", dict[str, str])}))
def readiness(service: Serving) -> Response:
    """503 until the workers are warm, and while the index or the database does not answer."""
    service.require_ready()
    return answer({"status": "ready"})


@router.get("/metrics", **documented({200: ("In Prometheus's format.", "text/plain")}))
def metrics(service: Serving) -> Response:
    return Response(generate_latest(service.metrics.registry), media_type=CONTENT_TYPE_LATEST)
