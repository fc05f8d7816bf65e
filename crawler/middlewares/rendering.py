"""Runs the scripts of the sites in `crawl.render_sites`, and passes on the page that they make."""

import asyncio

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.http import HtmlResponse, Response
from scrapy.http.request import NO_CALLBACK

from base.urls import site_of
from crawler.browser import Browser, BrowserRequest
from crawler.job import Component
from crawler.manners.answers import Answer
from crawler.middlewares.messages import answer_of, fetch_error, web_url

PAGES_AT_ONCE = 2


class RenderingMiddleware(Component):
    """The browser has no network. Each of its requests goes through all the middlewares."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        if not self.settings.crawl.render_sites:
            raise NotConfigured
        self._browser = Browser(self.settings.crawl, self.run.agent)
        self._places = asyncio.Semaphore(PAGES_AT_ONCE)
        crawler.signals.connect(self._browser.close, signals.spider_closed)

    async def process_response(self, request: Request, response: Response) -> Response:
        is_page = isinstance(response, HtmlResponse) and response.status == 200
        site = site_of(web_url(request))
        if not is_page or request.callback is NO_CALLBACK or not self.settings.crawl.renders(site):
            return response

        async def fetch(asked: BrowserRequest) -> Answer | None:
            meta = {"verbatim_url": True, "dont_retry": True, "dont_redirect": True}
            meta_of_page = {"follow": lambda _: True, "cookiejar": request.meta.get("cookiejar")}
            try:
                sent = Request(asked.url, NO_CALLBACK, *asked[1:], meta=meta | meta_of_page)
                return answer_of(await self.crawler.engine.download_async(sent))
            except Exception as error:
                if fetch_error(error) is None:
                    raise
                return None

        async with self.job.until_stopped(), self._places:
            markup = await self._browser.render(answer_of(response), fetch)
        # The shell's validators say nothing of the text that scripts bring.
        headers = response.headers.copy()
        for name in ("ETag", "Last-Modified"):
            headers.pop(name, None)
        headers["Content-Type"] = "text/html; charset=utf-8"
        return response.replace(body=markup.encode(errors="replace"), headers=headers)
