"""Running a spider inside Gont's own process, as `scrapy crawl` does in a checkout."""

import asyncio
import logging
import signal
import threading
from typing import Any, TypeVar

import uvloop
from scrapy import Spider
from scrapy.crawler import Crawler
from scrapy.settings import Settings as ScrapySettings

from base.errors import GontError
from crawler.job import job_of
from crawler.outcomes import Ending
from settings.load import Settings

AnySpider = TypeVar("AnySpider", bound=Spider)

_log_handler = logging.StreamHandler()
_log_handler.setLevel(logging.ERROR)
# Such an error ends the run, and is then shown without a traceback.
_log_handler.addFilter(lambda line: not isinstance((line.exc_info or [0, 0])[1], GontError))


def run_spider(kind: type[AnySpider], settings: Settings, **arguments: Any) -> AnySpider:
    """Run it to its end, and raise what made it fail. Ctrl-C and SIGTERM stop it cleanly."""
    scrapy = ScrapySettings()
    scrapy.setmodule("settings.scrapy", priority="project")
    # Scrapy's own extensions serve its command line: feeds, log lines and limits.
    scrapy.setdict({"GONT_SETTINGS": settings, "EXTENSIONS_BASE": {}}, priority="project")
    log = logging.getLogger("scrapy")
    log.addHandler(_log_handler)
    log.propagate = False
    crawler = Crawler(kind, scrapy)

    async def crawl() -> None:
        if threading.current_thread() is threading.main_thread():
            for number in (signal.SIGINT, signal.SIGTERM):
                asyncio.get_running_loop().add_signal_handler(
                    number, lambda: job_of(crawler).stop(Ending.INTERRUPTED)
                )
        await crawler.crawl_async(**arguments)

    uvloop.run(crawl())
    if failure := job_of(crawler).failure:
        raise failure
    assert isinstance(crawler.spider, kind)
    return crawler.spider
