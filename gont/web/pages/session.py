"""Who is looking at a page and in which language, and forms that only our own pages can post."""

import hmac
from dataclasses import dataclass
from typing import Annotated, Any
from urllib.parse import parse_qsl, urlsplit

from fastapi import APIRouter, Depends, Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import URL, ImmutableMultiDict

from base.errors import GontError
from documents.decoding import storable
from gont.actions.rights import Role
from gont.service.keys import Key
from gont.service.model import Upload
from gont.service.tokens import open_session
from gont.web.bodies import form_parts
from gont.web.dependencies import Admitted, Serving, needs
from gont.web.middleware import bearer_key
from gont.web.pages.i18n import LANGUAGES, preferred_language
from gont.web.pages.rendering import render
from gont.web.problems import problem_of

SESSION_COOKIE, LANGUAGE_COOKIE = "gont_session", "gont_language"
_YEAR = 365 * 86_400


@dataclass(frozen=True, slots=True)
class Session:
    request: Request

    @property
    def key(self) -> Key | None:
        return getattr(self.request.state, "key", None)

    @property
    def language(self) -> str:
        request = self.request
        for chosen in (request.query_params.get("lang"), request.cookies.get(LANGUAGE_COOKIE)):
            if chosen and chosen in LANGUAGES:
                return chosen
        return preferred_language(request.headers.get("accept-language", ""))

    @property
    def token(self) -> str:
        """For forms. Another site can make a browser send the cookie, but cannot read it."""
        cookie = self.request.cookies.get(SESSION_COOKIE, "")
        return hmac.new(cookie.encode(), b"form", "sha256").hexdigest()

    @property
    def address(self) -> str:
        """Where to come back to: this page or, after a post, the one that had the form."""
        request = self.request
        if self.is_post:
            url = urlsplit(getattr(request.state, "page", "") or request.headers.get("referer", ""))
        else:
            url = urlsplit(str(request.url))
        return local_address(url.path + f"?{url.query}" * bool(url.query))

    @property
    def is_post(self) -> bool:
        return self.request.method == "POST"

    def in_language(self, language: str) -> str:
        return str(URL(self.address).include_query_params(lang=language))

    def page(self, template: str, /, status: int = 200, **values: object) -> Response:
        response = HTMLResponse(render(self.language, template, session=self, **values), status)
        if "lang" in self.request.query_params:
            response.set_cookie(LANGUAGE_COOKIE, self.language, _YEAR, httponly=True)
        return response

    def refusal(self, error: Exception, template: str = "problem.html", **values: Any) -> Response:
        """With `field=NAME`, the message stands where the template has `parts.error(NAME)`."""
        problem, headers = problem_of(error)
        if problem.status == 401:
            has_ended = SESSION_COOKIE in self.request.cookies or self.is_post
            values = {"back": self.address, "has_ended": has_ended} | values
            template = "sign_in.html"
        response = self.page(template, problem.status, problem=problem, **values)
        response.headers.update(headers)
        return response


@dataclass(frozen=True, slots=True)
class Form:
    fields: ImmutableMultiDict[str, str]
    files: list[Upload]

    def __getitem__(self, name: str) -> str:
        return self.fields.get(name, "").strip()


NO_FORM = Form(ImmutableMultiDict(), [])


def local_address(address: str) -> str:
    """The address if it is on this server, else the first page."""
    is_local = address.startswith("/") and address[1:2] not in ("/", "\\") and address.isprintable()
    return address if is_local else "/"


def go_to(address: str) -> Response:
    return RedirectResponse(address, 303)


def page_above(request: Request) -> Response:
    """For a browser that opens an address which only takes posts: the page that has the form."""
    url = request.url
    return go_to(
        local_address(url.path.rpartition("/")[0] or "/") + f"?{url.query}" * bool(url.query)
    )


def require_same_site(request: Request) -> None:
    site, origin = request.headers.get("sec-fetch-site"), request.headers.get("origin")
    if site is not None:
        is_ours = site in ("same-origin", "none")
    else:
        is_ours = origin is None or origin.partition("://")[2] == request.headers.get("host")
    if not is_ours:
        raise _cross_site()


async def fields_posted(request: Request) -> ImmutableMultiDict[str, str]:
    require_same_site(request)
    pairs = parse_qsl((await request.body()).decode(errors="replace"))
    return ImmutableMultiDict([(name, storable(value)) for name, value in pairs])


async def _session(request: Request) -> Session:
    return Session(request)


async def _signed_in(request: Request, service: Serving) -> None:
    if "authorization" in request.headers:
        request.state.key = await bearer_key(service, request)
        return
    session = request.cookies.get(SESSION_COOKIE)
    if not (session and (key := await run_in_threadpool(open_session, service.engine, session))):
        raise GontError("unauthorized", "Sign in, or send `Authorization: Bearer KEY`.")
    request.state.key = key


def _vouched(request: Request, form: Form) -> Form:
    request.state.page = form["page"]
    is_ours = hmac.compare_digest(form["token"].encode(), Session(request).token.encode())
    if not (is_ours or "authorization" in request.headers):
        raise _cross_site()
    return form


async def _form(request: Request) -> Form:
    return _vouched(request, Form(await fields_posted(request), []))


async def _form_with_files(request: Request, _: Admitted) -> Form:
    require_same_site(request)
    if not request.headers.get("content-type", "").startswith("multipart/"):
        return await _form(request)
    pairs, files = await form_parts(request)
    return _vouched(request, Form(ImmutableMultiDict(pairs), files))


def _cross_site() -> GontError:
    return GontError("cross_site", "This form is stale, or from another site. Load the page again.")


InSession = Annotated[Session, Depends(_session)]
Posted = Annotated[Form, Depends(_form)]
PostedFiles = Annotated[Form, Depends(_form_with_files)]


def pages_for(role: Role, prefix: str = "") -> APIRouter:
    """A router behind a key. Each of its posts takes `Posted` or `PostedFiles`."""
    guards = [Depends(_signed_in), needs(role)]
    return APIRouter(prefix=prefix, dependencies=guards, include_in_schema=False)
