"""A crawl's workers. This module is light, so a command can start them before its own imports."""

from functools import partial

from base.workers import WorkerPool
from settings.load import Settings
from settings.reading import ReadingSettings


def warm_pool(settings: Settings) -> WorkerPool:
    return WorkerPool(settings.workers, partial(_warm_up, settings.reading))


def _warm_up(settings: ReadingSettings) -> None:
    from crawler.parsing.appraisal import warm_up

    warm_up(settings)
