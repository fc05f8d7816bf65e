"""What every request passes through: the API's key, limits, safe headers, errors and metrics."""

import time
from collections.abc import Callable

from fastapi import Request, Response
from starlette.concurrency import run_in_threadpool
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from base.errors import GontError
from gont.service.keys import Key, authenticate
from gont.service.running import Service
from gont.web.limits import limited

_POLICY = (
    "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self' data:; "
    "connect-src 'self'; form-action 'self'; base-uri 'none'; "
)
_NO_FRAMES = "frame-ancestors 'none'"
_HEADERS = {
    b"cache-control": b"no-store",
    b"content-security-policy": f"{_POLICY}{_NO_FRAMES}".encode(),
    b"referrer-policy": b"same-origin",
    b"x-content-type-options": b"nosniff",
}
_METHODS = ("GET", "HEAD", "POST", "PUT", "PATCH", "DELETE")


def is_api(request: Request) -> bool:
    return f"{request.scope['path']}/".startswith("/v1/")


def framing(service: Service) -> str:
    """The directive for a report's page. No other page may be framed."""
    sites = service.settings.service.frame_ancestors
    return (
        f"frame-ancestors {' '.join(site.rstrip('/') for site in sites)}" if sites else _NO_FRAMES
    )


def report_policy(service: Service) -> dict[str, str]:
    return {"Content-Security-Policy": _POLICY + framing(service)}


async def bearer_key(service: Service, request: Request) -> Key:
    scheme, _, secret = request.headers.get("authorization", "").partition(" ")
    if scheme.lower() == "bearer" and (
        key := await run_in_threadpool(authenticate, service.engine, secret.strip())
    ):
        return key
    raise GontError("unauthorized", "Send a valid key in the header `Authorization: Bearer KEY`.")


class CommonMiddleware:
    def __init__(
        self, app: ASGIApp, service: Service, explain: Callable[[Request, Exception], Response]
    ) -> None:
        self._app, self._service, self._explain = app, service, explain

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request, began, status = Request(scope), time.perf_counter(), 0

        async def send_safely(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                own = dict(message["headers"])
                usual = [header for header in _HEADERS.items() if header[0] not in own]
                message["headers"] = [*usual, *message["headers"]]
            await send(message)

        try:
            if is_api(request):
                # Before routing and before the body, so that a stranger costs next to nothing.
                request.state.key = await bearer_key(self._service, request)
            limits = self._service.settings.service
            await self._app(scope, limited(request, receive, limits), send_safely)
        except Exception as error:
            if status:
                raise
            await self._explain(request, error)(scope, receive, send_safely)
        finally:
            route = getattr(scope.get("route"), "path", "none")
            method = request.method if request.method in _METHODS else "other"
            self._service.metrics.requests.labels(method, route, status).inc()
            self._service.metrics.seconds.labels(route).observe(time.perf_counter() - began)
