"""A spider middleware that lets any spider yield a page by its URL alone."""

from typing import Any

from scrapy.http import Response
from scrapy.spidermiddlewares.base import BaseSpiderMiddleware

from crawler.items import PageItem
from crawler.middlewares.messages import answer_of


class PageItemMiddleware(BaseSpiderMiddleware):
    """Gives an item the answer that it came from, for the pipelines to read."""

    def get_processed_item(self, item: Any, response: Response | None) -> Any:
        if (
            isinstance(item, PageItem)
            and isinstance(response, Response)
            and item.url == response.url
        ):
            item.trail.answer = answer_of(response)
        return item
