"""Refuses hosts whose address is private. A stranger chooses the URL, so it could be ours."""

from scrapy import Request

from base.urls import host_of
from crawler.job import Component
from crawler.manners.contact import CONTACT_ADVICE, needs_contact
from crawler.middlewares.messages import web_url
from crawler.outcomes import FetchError, Reason


class AddressGuardMiddleware(Component):
    async def process_request(self, request: Request) -> None:
        async with self.job.until_stopped():
            address = (await self.job.resolver.addresses(host_of(web_url(request))))[0]
        if needs_contact(self.settings.crawl, address):
            raise FetchError(Reason.NO_CONTACT, CONTACT_ADVICE)
        request.meta["address"] = address
        # Neither a spider nor the environment may choose a way round the guard.
        request.meta["proxy"] = self.settings.crawl.proxy or None
