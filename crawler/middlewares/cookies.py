"""Scrapy's cookies, in a jar for each site. They are never stored, so they end with the run."""

from collections.abc import Iterable
from http.cookiejar import Cookie

from scrapy import Request, Spider
from scrapy.downloadermiddlewares.cookies import CookiesMiddleware
from scrapy.http import Response
from scrapy.http.cookies import CookieJar

from base.urls import site_of
from crawler.middlewares.messages import web_url

KEPT_JARS = 5000
MOST_COOKIES = 100
"""In one jar. A site that sets another with every page would make our requests ever longer."""


class SiteCookiesMiddleware(CookiesMiddleware):
    def process_request(
        self, request: Request, spider: Spider | None = None
    ) -> Request | Response | None:
        # A redirect keeps the key, so a detour through a sign-on host fills the first site's jar.
        key = request.meta.setdefault("cookiejar", site_of(web_url(request)))
        if key in self.jars:
            self.jars[key] = self.jars.pop(key)
        elif not request.cookies:
            return None
        result: Request | Response | None = super().process_request(request)
        return result

    def process_response(
        self, request: Request, response: Response, spider: Spider | None = None
    ) -> Request | Response:
        if "Set-Cookie" not in response.headers:
            return response
        if len(self.jars) > KEPT_JARS:
            del self.jars[next(iter(self.jars))]
        result: Request | Response = super().process_response(request, response)
        return result

    def _process_cookies(
        self, cookies: Iterable[Cookie], *, jar: CookieJar, request: Request
    ) -> None:
        """Scrapy's own would download the list of public suffixes, past all our manners."""
        if len(jar) > MOST_COOKIES:
            jar.clear()
        for cookie in cookies:
            jar.set_cookie_if_ok(cookie, request)
