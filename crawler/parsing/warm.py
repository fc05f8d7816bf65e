"""Starting workers early. This module is light, so a command can call it before its own imports."""

from base.workers import WorkerPool
from settings.reading import ReadingSettings


def warm_workers(pool: WorkerPool, settings: ReadingSettings, count: int) -> None:
    for _ in range(count):
        pool.submit(_warm_up, settings, seconds=settings.seconds)


def _warm_up(settings: ReadingSettings) -> None:
    from crawler.parsing.appraisal import warm_up

    warm_up(settings)
