"""`scrapy crawl sites [-a topic=T] [-a max_pages=N]` does what `gont crawl` does."""

from scrapy.exceptions import CloseSpider

from base.errors import GontError
from crawler.jobs.budget import Budget
from crawler.jobs.crawl import start_crawl
from crawler.outcomes import Ending
from crawler.reports.runs import run_summary
from crawler.spiders.polite import PoliteSpider
from settings.load import load_settings


class SitesSpider(PoliteSpider):
    name = "sites"
    topic: str | None = None
    max_pages: str | None = None

    async def work(self) -> None:
        budget = Budget(pages=max(0, int(self.max_pages)) if self.max_pages else None)
        try:
            with start_crawl(load_settings(), self.topic, budget) as job:
                if job.run.ending != Ending.ALREADY_RUNNING:
                    await self.fetch_for(job.run, job)
        except GontError as error:
            self.logger.error(error.message)
            raise CloseSpider(error.code, error=True) from None
        with job.run.engine.connect() as connection:
            print(run_summary(connection, job.run.id).headline)
