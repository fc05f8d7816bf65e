"""The application: which routers it has, and how it explains an error."""

import functools

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException

from gont.service.running import Service
from gont.web import openapi, probes
from gont.web.api import checks, documents, index_calls, reports, topics
from gont.web.middleware import CommonMiddleware, is_api
from gont.web.pages import check, curator, operations, report, sign_in
from gont.web.pages.session import Session
from gont.web.problems import problem_response

ROUTERS = (
    checks.router,
    reports.router,
    documents.router,
    index_calls.router,
    topics.router,
    probes.router,
    sign_in.router,
    check.router,
    report.router,
    report.shared_router,
    curator.router,
    operations.router,
)


def build_app(service: Service) -> FastAPI:
    # The built-in documentation pages load their scripts from other hosts.
    app = FastAPI(docs_url=None, redoc_url=None, redirect_slashes=False)
    app.state.service = service
    for router in ROUTERS:
        app.include_router(router)
    app.openapi = functools.cache(lambda: openapi.describe(app))  # type: ignore[method-assign]
    for kind in (HTTPException, RequestValidationError):
        app.add_exception_handler(kind, _explain)
    app.add_middleware(CommonMiddleware, service=service, explain=_explain)
    return app


def _explain(request: Request, error: Exception) -> Response:
    if not is_api(request) and "text/html" in request.headers.get("accept", ""):
        return Session(request).refusal(error)
    return problem_response(error)
