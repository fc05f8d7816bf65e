"""`scrapy crawl expand -a topic=T` does what `gont expand` does."""

from scrapy.exceptions import CloseSpider

from base.errors import GontError
from crawler.jobs.expand import start_expansion
from crawler.spiders.polite import PoliteSpider
from settings.load import load_settings


class ExpandSpider(PoliteSpider):
    name = "expand"
    topic = ""

    async def work(self) -> None:
        try:
            with start_expansion(load_settings(), self.topic) as job:
                await self.fetch_for(job.run, job)
        except GontError as error:
            self.logger.error(error.message)
            raise CloseSpider(error.code, error=True) from None
        print(job.result.headline)
