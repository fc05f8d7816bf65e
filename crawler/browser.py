"""Chromium without a network of its own, to run a page's scripts."""

import asyncio
import contextlib
import os
import shutil
from collections.abc import Awaitable, Callable
from importlib.util import find_spec
from typing import TYPE_CHECKING, NamedTuple

from base.errors import GontError
from crawler.manners.answers import Answer
from crawler.outcomes import FetchError, Reason
from settings.crawl import CrawlSettings

if TYPE_CHECKING:
    from playwright import async_api as playwright

MOST_REQUESTS = 60
"""For one page. Each waits for its site's pause."""
QUIET_SECONDS = 0.7
"""A page is ready when it has asked for nothing for this long."""
CACHED_BYTES = 64 << 20
_WANTED = ("script", "xhr", "fetch")
_PASSED_HEADERS = ("accept", "content-type", "authorization")
_DROPPED_HEADERS = ("content-length", "content-encoding", "transfer-encoding")
# Requests that escape interception, such as WebSockets and WebRTC, find no address to go to.
_ARGUMENTS = (
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--no-proxy-server",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-quic",
)


class BrowserRequest(NamedTuple):
    url: str
    method: str
    headers: dict[str, str]
    body: bytes | None


Fetch = Callable[[BrowserRequest], Awaitable[Answer | None]]


def find_browser(settings: CrawlSettings) -> str:
    """The program's path, or advice on what to install."""
    if not find_spec("playwright"):
        message = "crawl.render_sites needs the `render` extra: pip install '.[render]'."
        raise GontError("extra_missing", message)
    if (program := shutil.which(settings.browser)) is None:
        message = (
            f"There is no program {settings.browser!r}. Install Chromium, or set crawl.browser."
        )
        raise GontError("extra_missing", message)
    return program


class Browser:
    def __init__(self, settings: CrawlSettings, agent: str) -> None:
        self._settings, self._agent = settings, agent
        self._stack = contextlib.AsyncExitStack()
        self._starting = asyncio.Lock()
        self._chromium: playwright.Browser | None = None
        self._scripts: dict[str, Answer] = {}

    async def render(self, shell: Answer, fetch: Fetch) -> str:
        """The page's markup once its scripts are quiet. Raises `FetchError` if they never are."""
        from playwright.async_api import Error

        chromium = await self._start()
        try:
            context = await chromium.new_context(
                user_agent=self._agent, service_workers="block", accept_downloads=False
            )
            try:
                traffic = _Traffic(shell, fetch, self._scripts)
                await context.route("**/*", traffic.answer)
                page = await context.new_page()
                await page.goto(shell.url, wait_until="commit")
                await traffic.quiet()
                async with asyncio.timeout(self._settings.timeout):
                    return await page.content()
            finally:
                await asyncio.shield(context.close())
        except (Error, TimeoutError) as error:
            detail = f"The page's scripts did not finish in the browser. {error}"
            raise FetchError(Reason.TIMEOUT, detail) from None

    async def close(self) -> None:
        await self._stack.aclose()

    async def _start(self) -> "playwright.Browser":
        from playwright.async_api import Error, async_playwright

        async with self._starting:
            if not (self._chromium and self._chromium.is_connected()):
                driver = await self._stack.enter_async_context(async_playwright())
                program = find_browser(self._settings)
                try:
                    # Chromium refuses to start with its sandbox as root.
                    self._chromium = await driver.chromium.launch(
                        executable_path=program, args=_ARGUMENTS, chromium_sandbox=os.geteuid() != 0
                    )
                except Error as error:
                    raise GontError("extra_missing", f"{program} did not start: {error}") from None
                self._stack.push_async_callback(self._chromium.close)
        return self._chromium


class _Traffic:
    """The requests of one page."""

    def __init__(self, shell: Answer, fetch: Fetch, scripts: dict[str, Answer]) -> None:
        self._shell: Answer | None = shell
        self._fetch, self._scripts = fetch, scripts
        self._started = self._ended = 0

    async def answer(self, route: "playwright.Route") -> None:
        from playwright.async_api import Error

        with contextlib.suppress(Error):
            if (found := await self._find(route.request)) is None:
                # Unlike a failure, this leaves a page that tries to navigate where it is.
                await route.abort("aborted")
                return
            headers = {k: v for k, v in found.headers.items() if k not in _DROPPED_HEADERS}
            await route.fulfill(status=found.status, headers=headers, body=found.body)

    async def quiet(self) -> None:
        while True:
            before = self._started, self._ended
            await asyncio.sleep(QUIET_SECONDS)
            if before == (self._started, self._ended) and self._started == self._ended:
                return

    async def _find(self, request: "playwright.Request") -> Answer | None:
        if self._shell and request.is_navigation_request():
            shell, self._shell = self._shell, None
            return shell
        if request.resource_type not in _WANTED or self._started == MOST_REQUESTS:
            return None
        self._started += 1
        try:
            found = self._scripts.get(request.url) or await self._fetch(_described(request))
        finally:
            self._ended += 1
        # The browser would follow a redirect by itself.
        if found is None or 300 <= found.status < 400:
            return None
        if request.resource_type == "script" and found.status == 200:
            if sum(len(script.body) for script in self._scripts.values()) > CACHED_BYTES:
                self._scripts.clear()
            self._scripts[request.url] = found
        return found


def _described(request: "playwright.Request") -> BrowserRequest:
    headers = {
        name: value
        for name, value in request.headers.items()
        if name in _PASSED_HEADERS or name.startswith("x-")
    }
    return BrowserRequest(request.url, request.method, headers, request.post_data_buffer)
