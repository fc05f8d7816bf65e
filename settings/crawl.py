"""How sites are fetched."""

from pydantic import Field, FilePath, IPvAnyNetwork

from base.urls import site_of, typed_url
from settings.section import Section


class CrawlSettings(Section):
    """The `[crawl]` section."""

    contact: str = Field(default="", pattern=r"^[^\x00-\x1f\x7f]*$", max_length=200)
    """The operator's URL or e-mail address, sent in the user agent so webmasters can write.
    Without it, only loopback addresses are crawled."""

    delay: float = Field(default=1, ge=0, allow_inf_nan=False)
    """Least seconds between an answer and the next request to that site. With 0, only what the
    site itself asks for is left."""

    address_delay: float | None = Field(default=None, ge=0, allow_inf_nan=False)
    """Least seconds between requests to one IP address, which many sites may share. By default
    the same as `delay`."""

    longest_wait: float = Field(default=60, ge=0)
    """Seconds of pause that a run waits out. A site with a longer one is left to the next run."""

    allow_networks: tuple[IPvAnyNetwork, ...] = ()
    """Private ranges that may be crawled. None by default: any page can link to an intranet."""

    certificates: FilePath | None = None
    """A PEM file of authorities to trust besides the system's, such as a national one."""

    proxy: str = Field(default="", pattern=r"^(https?://\S+)?$", repr=False)
    """An HTTP proxy for every request, such as `http://user:password@proxy:3128`."""

    render_sites: tuple[str, ...] = ()
    """Hosts whose pages are run in a browser, with their subdomains. It costs seconds a page."""

    browser: str = "chromium"
    """The name or the path of the program that runs them."""

    accept_language: str = Field(default="ru, en;q=0.8, zh;q=0.6, *;q=0.3", pattern=r"^[ -~]+$")
    """The Accept-Language header, for sites that choose a translation by it."""

    connections: int = Field(default=100, ge=1)
    """Downloads at once, each from another site. Enough to keep the workers busy."""

    timeout: float = Field(default=30, gt=0)
    """Seconds that a server may stay silent. A whole answer may take four times as long."""

    largest_mib: float = Field(default=64, gt=0)
    """Largest answer after decompression. A dissertation with figures fits."""

    memory_mib: float = Field(default=128, gt=0)
    """Memory for all the answers that wait to be read. Large ones beyond it wait on disk."""

    robots_hours: float = Field(default=23, gt=0, le=24)
    """Age at which robots.txt is fetched again. RFC 9309 allows a day."""

    trap_pages: int = Field(default=40, ge=1)
    """Pages of one URL shape in a row that bring no new text, directly or through their links,
    before the shape is cut off as a trap."""

    revisit_hours: float = Field(default=24, ge=0)
    """Time to the first revisit of a seed, listing, feed or sitemap; a document waits seven times
    as long. It halves whenever the page has changed, and doubles whenever it has not."""

    revisit_least_hours: float = Field(default=1, ge=0)
    """Shortest time between visits, for pages that differ every time."""

    revisit_most_days: float = Field(default=180, gt=0)
    """Longest time between visits, so that a vanished page is noticed in the end."""

    lease_seconds: float = Field(default=30, ge=3)
    """Silence after which a crawler on another machine is taken for dead and loses its sites."""

    log_days: float = Field(default=30, gt=0)
    """How long requests and run summaries are kept. Complaints come within weeks."""

    def renders(self, site: str) -> bool:
        named = (site_of(typed_url(host)) for host in self.render_sites)
        spellings = f".{site}", f".{site.rpartition(':')[0]}"
        return any(spelling.endswith(f".{host}") for host in named for spelling in spellings)
