"""Scrapy's redirects, with the choice of which to follow left to the request."""

from scrapy import Request, Spider
from scrapy.downloadermiddlewares import redirect
from scrapy.exceptions import IgnoreRequest
from scrapy.http import Response

from crawler.middlewares.messages import answer_of
from crawler.outcomes import FetchError, Reason


class RedirectMiddleware(redirect.RedirectMiddleware):
    """`meta["follow"]` is a function of the `Answer`. What it declines goes to the callback."""

    def process_response(
        self, request: Request, response: Response, spider: Spider | None = None
    ) -> Request | Response:
        if not 300 <= response.status < 400:
            return response
        try:
            if "follow" not in request.meta:
                usual: Request | Response = super().process_response(request, response)
                return usual
            answer = answer_of(response)
            if answer.spelt_location is None or not request.meta["follow"](answer):
                return response
            following = self._redirect_request_using_get(request, response, answer.spelt_location)
            return self._redirect(following, request, response.status)
        except IgnoreRequest:
            detail = f"More than {self.max_redirect_times} redirects: they seem to go in a loop."
            if "Set-Cookie" in response.headers:
                detail += " The site keeps setting cookies, and may want one that a script makes."
            raise FetchError(Reason.BAD_REDIRECT, detail) from None
