"""The two things that a crawl asks of curation."""

import asyncio
from typing import TYPE_CHECKING

from crawler.expansion import catalogs
from crawler.topics import policy
from settings.load import Settings

if TYPE_CHECKING:
    from crawler.manners.fetcher import Fetcher
    from quality.judge import Policy

_LEARNING_SECONDS = 600


async def read_catalogs(fetcher: "Fetcher", topic: str | None) -> None:
    """Turn the unread catalogs of this topic, or of all, into seeds. Runs first in every crawl.

    Then the topics that have more to learn from are learnt again, as a site may be in any of them.
    """
    run = fetcher.run
    read = await catalogs.read_catalogs(fetcher, topic)
    run.note = " ".join(catalog.summary for catalog in read if catalog.trouble) or None
    for name in await run.ledger.call(policy.outdated_topics, run.settings):
        job = run.workers.submit(policy.relearn, run.settings, name, seconds=_LEARNING_SECONDS)
        await asyncio.wrap_future(job)


def topic_policy(settings: Settings, topic: str) -> "Policy":
    """Reads only what is stored, so any process may call it."""
    return policy.stored_policy(settings, topic)
