"""Scrapy's settings. From top to bottom, they are a page's way from the frontier to the index.

What an operator may tune is in `settings/crawl.py`. The add-on passes it on to Scrapy.
"""

BOT_NAME = "gont"
SPIDER_MODULES = ["crawler.spiders"]
ADDONS = {"crawler.addon.GontAddon": 0}
EXTENSIONS = {"crawler.job.CrawlJob": 0}

SCHEDULER = "crawler.scheduler.FrontierScheduler"

# A request goes down this list, and its answer comes back up. Redirects, retries and requests for
# robots.txt start from the top again. Scrapy's other middlewares keep their usual places.
DOWNLOADER_MIDDLEWARES = {
    "crawler.middlewares.failures.FailureMiddleware": 10,
    "crawler.middlewares.blocks.BlockMiddleware": 100,
    "crawler.middlewares.robots.RobotsMiddleware": 150,
    "scrapy.downloadermiddlewares.retry.RetryMiddleware": 550,
    "crawler.middlewares.rendering.RenderingMiddleware": 585,
    "crawler.middlewares.compression.CompressionMiddleware": 590,
    "crawler.middlewares.redirects.RedirectMiddleware": 600,
    "crawler.middlewares.cookies.SiteCookiesMiddleware": 700,
    "crawler.middlewares.address_guard.AddressGuardMiddleware": 740,
    "scrapy.downloadermiddlewares.httpproxy.HttpProxyMiddleware": 750,
    "scrapy.downloadermiddlewares.stats.DownloaderStats": 850,
    "crawler.middlewares.pacing.PacingMiddleware": 950,
    "crawler.middlewares.bodies.BodyMiddleware": 960,
    # This one allows everything when robots.txt cannot be fetched.
    "scrapy.downloadermiddlewares.robotstxt.RobotsTxtMiddleware": None,
    # Ours above are subclasses of these.
    "scrapy.downloadermiddlewares.httpcompression.HttpCompressionMiddleware": None,
    "scrapy.downloadermiddlewares.redirect.RedirectMiddleware": None,
    "scrapy.downloadermiddlewares.cookies.CookiesMiddleware": None,
}
DOWNLOADER_MIDDLEWARE_RESPONSE_EXCEPTIONS = True

DOWNLOAD_HANDLERS = {
    "http": "crawler.downloader.GuardedDownloadHandler",
    "https": "crawler.downloader.GuardedDownloadHandler",
    **dict.fromkeys(("data", "file", "ftp", "ftps", "s3")),
}

SPIDER_MIDDLEWARES = {
    "crawler.middlewares.failures.InterruptionMiddleware": 10,
    "crawler.middlewares.items.PageItemMiddleware": 950,
}

ITEM_PIPELINES = {
    "crawler.pipelines.ReadPipeline": 100,
    "crawler.pipelines.JudgePipeline": 200,
    "crawler.pipelines.GatePipeline": 300,
    "crawler.pipelines.RecordPipeline": 400,
}

# The scheduler and the stored pacing decide when a request goes, so Scrapy must not hold it back.
CONCURRENT_REQUESTS = 0
CONCURRENT_REQUESTS_PER_DOMAIN = 10_000
DOWNLOAD_DELAY = 0
DOWNLOAD_DELAY_JITTER = 0
RESPONSE_ROUGH_SIZE = 0

REDIRECT_MAX_TIMES = 10
DOWNLOAD_WARNSIZE = 0
# The status of an error counts even if its body breaks off. `BodyMiddleware` refuses cut pages.
DOWNLOAD_FAIL_ON_DATALOSS = False
# Under the five seconds after which common servers hang up, so a reused connection is alive.
CONNECTION_KEEPALIVE_TIMEOUT = 4

# Both listeners run any Python that they are sent.
TELNETCONSOLE_ENABLED = False
REMOTE_CONTROL_ENABLED = False

TWISTED_REACTOR_ENABLED = False
LOG_LEVEL = "WARNING"
LOG_VERSIONS: list[str] = []
DEFAULT_DROPITEM_LOG_LEVEL = "DEBUG"
FEED_EXPORT_ENCODING = "utf-8"
