"""Passes Gont's settings on to Scrapy."""

from typing import Self

from scrapy.crawler import Crawler
from scrapy.settings import Settings as ScrapySettings

from crawler.jobs.runs import user_agent
from settings import scrapy as project
from settings.load import Settings, load_settings
from settings.section import MIB

_ACCEPT = "text/html,application/xhtml+xml,application/pdf,application/xml;q=0.9,*/*;q=0.8"
_COMPONENT_LISTS = (
    *("EXTENSIONS", "DOWNLOADER_MIDDLEWARES", "DOWNLOAD_HANDLERS"),
    *("SPIDER_MIDDLEWARES", "ITEM_PIPELINES"),
)


class GontAddon:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler.settings.get("GONT_SETTINGS") or load_settings())

    def update_settings(self, scrapy: ScrapySettings) -> None:
        crawl = self.settings.crawl
        # Only with gzip can a stream that was cut short be told from a whole one.
        headers = {"Accept": _ACCEPT, "Accept-Encoding": "gzip"}
        defaults = {
            "DEFAULT_REQUEST_HEADERS": headers | {"Accept-Language": crawl.accept_language},
            "DOWNLOAD_TIMEOUT": 4 * crawl.timeout,
            "DOWNLOAD_MAXSIZE": max(int(crawl.largest_mib * MIB), 1),
            "RESPONSE_MAX_ACTIVE_SIZE": int(crawl.memory_mib * MIB),
            "HTTPPROXY_ENABLED": bool(crawl.proxy),
        }
        scrapy.setdict(defaults, priority="addon")
        scrapy.set("USER_AGENT", user_agent(crawl), priority="cmdline")
        # A spider's own list would replace ours, and with it the manners.
        for name in _COMPONENT_LISTS:
            scrapy[name].update(getattr(project, name), priority="cmdline")
