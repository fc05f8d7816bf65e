"""A request that fails is never lost in silence, even if its spider has no errback."""

import logging

from scrapy import Request
from scrapy.exceptions import IgnoreRequest
from scrapy.http import Response
from scrapy.http.request import NO_CALLBACK
from sqlalchemy.exc import SQLAlchemyError

from base.errors import GontError
from base.urls import absolute_url
from crawler.frontier.record import record_outside
from crawler.frontier.visits import visit_without_answer
from crawler.job import Component, Interrupted
from crawler.middlewares.messages import fetch_error

logger = logging.getLogger(__name__)


class FailureMiddleware(Component):
    def process_exception(self, request: Request, exception: Exception) -> None:
        if isinstance(exception, GontError | SQLAlchemyError):
            self.job.fail(exception)
        error = fetch_error(exception)
        if error is None or request.errback or request.callback is NO_CALLBACK:
            return
        if not isinstance(error, Interrupted):
            logger.warning("%s was not fetched (%s): %s", request.url, error.reason, error)
            if url := absolute_url(request.url):
                self.run.sql.send(record_outside, self.run.id, url, visit_without_answer(error))
        raise IgnoreRequest(error.detail)


class InterruptionMiddleware:
    """A spider middleware. That the crawl was stopped in the middle of a callback is no error."""

    def process_spider_exception(
        self, response: Response, exception: Exception
    ) -> list[None] | None:
        return [] if isinstance(exception, Interrupted) else None
