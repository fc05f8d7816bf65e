"""Which of a page's links the frontier hears of, and with what priority. It runs in a worker."""

from collections import Counter
from collections.abc import Sequence

from base.urls import may_be_text, origin_of, site_of, without_tokens
from crawler.frontier.priority import Lead, Link, lead_for, promise
from crawler.frontier.tool_links import is_tool
from crawler.manners.robots import Robots
from crawler.outcomes import Reason, Via
from quality.topic.model import TopicModel

KEPT_OFFERS = 500_000
FORBIDDEN_EXAMPLES = 20
"""Forbidden links of a site that are stored all the same, so that `gont why` can show a route."""
REPEAT_PRIORITY = 0.35
BETTER_LINK = 1.3
"""A link already offered to the frontier is offered again if it is this many times as promising."""

_offered: dict[int, float] = {}
"""Menus repeat on every page, and the frontier need not hear of their links each time."""
_dropped: set[int] = set()
_examples: Counter[str] = Counter()
_first_with_stem: dict[int, int] = {}


def choose_leads(
    links: Sequence[Link],
    page: str,
    site: str,
    depth: int,
    page_score: float | None,
    robots: Robots | None,
    models: Sequence[TopicModel],
) -> tuple[list[Lead], dict[tuple[str, str], int]]:
    """The leads, and how many links were dropped or folded, by reason and trap."""
    if len(_offered) + len(_dropped) > KEPT_OFFERS:
        for memory in (_offered, _dropped, _first_with_stem):
            memory.clear()
    counts = Counter(
        (Reason.TRAP.value, a.trap) for a in links if a.trap and site_of(a.url) == site
    )
    origin, wanted, leads = f"{origin_of(page)}/", [], []
    for link in links:
        if (key := hash(link.url)) in _dropped or not may_be_text(link.url):
            continue
        if robots and link.url.startswith(origin) and not robots.allows(link.url):
            reason = Reason.ROBOTS
            if _examples[site] < FORBIDDEN_EXAMPLES and site_of(link.url) == site:
                _examples[site] += 1
                _dropped.add(key)
                leads.append(lead_for(link, site, 0)._replace(is_forbidden=True))
                continue
        elif link.via != Via.FULL_TEXT and (link.is_tool or is_tool(link.url)):
            reason = Reason.TOOL_LINK
        else:
            wanted.append(link)
            continue
        _dropped.add(key)
        counts[reason, ""] += site_of(link.url) == site
    for place, (link, score) in enumerate(zip(wanted, _scores(wanted, models), strict=True)):
        # Of two equal links, the earlier on the page goes first.
        priority = promise(link, depth, score, page_score) - 1e-9 * place
        # A seed vouches for its links, and a list dates them, so those are always worth sending.
        is_plain = depth and link.via == Via.LINK and not link.metadata
        # Another site's offer is dropped if the target's own site was not accepted yet.
        key = hash((link.url, site_of(link.url) == site))
        if not is_plain or priority > _offered.get(key, 0) * BETTER_LINK:
            _offered[key] = priority
            priority *= REPEAT_PRIORITY if _may_repeat(link.url) and is_plain else 1
            leads.append(lead_for(link, site, priority))
    return leads, dict(+counts)


def _scores(links: Sequence[Link], models: Sequence[TopicModel]) -> Sequence[float | None]:
    if not (models and links):
        return [None] * len(links)
    described = [(link.anchor, link.url) for link in links]
    by_model = [model.score_links(described) for model in models]
    return [max(column) for column in zip(*by_model, strict=True)]


def _may_repeat(url: str) -> bool:
    """Whether it differs from an earlier link only by what may be a session id."""
    if (stem := without_tokens(url)) == url:
        return False
    return _first_with_stem.setdefault(hash(stem), hash(url)) != hash(url)
