"""Link thinning: a page's hundredth link into a site says little that its first did not."""

import math
from collections import defaultdict
from collections.abc import Iterable

from base.urls import hash_id, site_of


def thin(page: str, urls: Iterable[str], limit: int) -> list[str]:
    """At most `limit + ln(n)` of the page's `n` links into each site, so at least one.

    The choice is random with the page as its seed: the same on every run.
    """
    by_site: dict[str, list[str]] = defaultdict(list)
    for url in dict.fromkeys(urls):
        by_site[site_of(url)].append(url)
    kept = []
    for group in by_site.values():
        group.sort(key=lambda url: hash_id(f"{page} {url}"))
        kept += group[: limit + int(math.log(len(group)))]
    return kept
