"""The application: which routers it has, and how it explains an error."""

from importlib.metadata import version

from fastapi import FastAPI, Request, Response, Security
from fastapi.exceptions import RequestValidationError
from fastapi.security import HTTPBearer
from starlette.exceptions import HTTPException

from gont.service.running import Service
from gont.web import openapi, probes
from gont.web.api import checks, documents, events, index_calls, library, reports, topics
from gont.web.api import operations as operations_api
from gont.web.middleware import CommonMiddleware, is_api
from gont.web.pages import check, curator, operations, report, sign_in, verify
from gont.web.pages import library as library_pages
from gont.web.pages.session import Session, page_above
from gont.web.problems import problem_response

API = (
    checks.router,
    reports.router,
    documents.router,
    library.router,
    index_calls.router,
    topics.router,
    operations_api.router,
)
ROUTERS = (
    *API,
    probes.router,
    sign_in.router,
    verify.router,
    check.router,
    library_pages.router,
    report.router,
    report.shared_router,
    curator.router,
    operations.router,
)
_KEY = Security(HTTPBearer(scheme_name="key", auto_error=False))
"""For the OpenAPI document. The middleware asks for the key, before any body is read."""


def build_app(service: Service) -> FastAPI:
    # The built-in documentation pages load their scripts from other hosts.
    app = FastAPI(
        title="Gont",
        version=version("gont"),
        summary="Which parts of a text are borrowed, and from where.",
        responses=openapi.ERRORS,
        webhooks=events.router,
        docs_url=None,
        redoc_url=None,
        redirect_slashes=False,
    )
    app.state.service = service
    for router in ROUTERS:
        app.include_router(router, dependencies=[_KEY] * (router in API))
    openapi.add_schemas(app)
    for kind in (HTTPException, RequestValidationError):
        app.add_exception_handler(kind, _explain)
    app.add_middleware(CommonMiddleware, service=service, explain=_explain)
    return app


def _explain(request: Request, error: Exception) -> Response:
    is_for_posts = isinstance(error, HTTPException) and error.status_code == 405
    if is_for_posts and request.method == "GET" and not is_api(request):
        return page_above(request)
    if not is_api(request) and "text/html" in request.headers.get("accept", ""):
        return Session(request).refusal(error)
    return problem_response(error)
