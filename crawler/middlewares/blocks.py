"""Refuses hosts that the operator has blocked."""

from scrapy import Request

from base.urls import site_of
from crawler.job import Component
from crawler.manners.blocks import require_unblocked
from crawler.middlewares.messages import web_url


class BlockMiddleware(Component):
    async def process_request(self, request: Request) -> None:
        turn = request.meta.get("turn")
        # The frontier has just looked. A request that has to wait is looked at again afterwards.
        if not (turn and turn.just_leased):
            await self.run.sql.call(require_unblocked, site_of(web_url(request)))
