"""Signing in and out, and the static files."""

import time

from fastapi import APIRouter, Request, Response
from starlette.concurrency import run_in_threadpool

from base.errors import GontError
from gont.service.keys import authenticate
from gont.service.tokens import end_session, issue_token
from gont.web.dependencies import Serving
from gont.web.pages.rendering import MEDIA_TYPES, asset
from gont.web.pages.session import (
    SESSION_COOKIE,
    InSession,
    fields_posted,
    go_to,
    local_address,
    require_same_site,
)

router = APIRouter(include_in_schema=False)


@router.get("/static/{name}")
async def static_file(name: str) -> Response:
    if name not in MEDIA_TYPES:
        raise GontError("not_found", "There is no such file.")
    # Pages put the file's digest in its address.
    lasting = {"Cache-Control": "max-age=31536000, immutable"}
    return Response(asset(name), headers=lasting, media_type=MEDIA_TYPES[name])


@router.get("/sign-in")
def sign_in_page(session: InSession) -> Response:
    return session.page("sign_in.html", back="/")


@router.post("/sign-in")
async def sign_in(request: Request, service: Serving, session: InSession) -> Response:
    fields = await fields_posted(request)
    back = request.state.page = local_address(fields.get("back", "/"))
    key = await run_in_threadpool(authenticate, service.engine, fields.get("key", "").strip())
    if key is None:
        return session.refusal(GontError("unauthorized", "Wrong key."), back=back, is_wrong=True)
    seconds = service.settings.service.session_hours * 3600
    token = await run_in_threadpool(issue_token, service.engine, key, time.time() + seconds)
    await run_in_threadpool(end_session, service.engine, request.cookies.get(SESSION_COOKIE, ""))
    # Behind a proxy that ends TLS, only the browser knows the scheme.
    is_secure = request.headers.get("origin", str(request.url)).startswith("https:")
    response = go_to(back)
    response.set_cookie(SESSION_COOKIE, token, secure=is_secure, httponly=True, samesite="lax")
    return response


@router.post("/sign-out")
def sign_out(request: Request, service: Serving) -> Response:
    # No token is asked for, since a tab that was opened before the last sign-in has an old one.
    require_same_site(request)
    end_session(service.engine, request.cookies.get(SESSION_COOKIE, ""))
    response = go_to("/sign-in")
    response.delete_cookie(SESSION_COOKIE)
    return response
