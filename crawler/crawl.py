"""A crawl from start to end."""

from collections.abc import Callable

from base.workers import WorkerPool
from crawler.dispatch import CrawlProgress
from crawler.jobs.budget import Budget
from crawler.reports.runs import RunSummary, run_summary
from crawler.runner import run_spider
from crawler.spiders.sites import SitesSpider
from database.connect import open_database
from settings.load import Settings


def crawl(
    settings: Settings,
    topic: str | None = None,
    budget: Budget | None = None,
    revisit: bool = False,
    show: Callable[[CrawlProgress], None] | None = None,
    workers: WorkerPool | None = None,
) -> RunSummary:
    """Fetch what is due on the accepted sites of a topic, or of all. `revisit` makes all due."""
    options = {"budget": budget or Budget(), "revisit": revisit, "show": show, "workers": workers}
    spider = run_spider(SitesSpider, settings, topic=topic, **options)
    with open_database(settings).connect() as connection:
        return run_summary(connection, spider.job.run.id)
