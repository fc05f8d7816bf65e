"""The service's parts, started and stopped in order."""

import logging
import shutil
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import contextmanager

from sqlalchemy import select

from base.errors import GontError
from database.connect import open_database
from gont.scheduler import running_schedules
from gont.service.admission import Admission
from gont.service.background import BackgroundLoop
from gont.service.check_queue import DAY, CheckQueue
from gont.service.checking import Checker
from gont.service.dispatcher import Dispatcher
from gont.service.erasing import Eraser
from gont.service.metrics import Metrics
from gont.service.model import new_id
from gont.service.reports import Reports
from gont.service.revocations import apply_revocations
from gont.service.webhooks import Webhooks
from indexer.access.opening import open_index
from indexer.contract import Index
from settings.load import Settings

_SWEEP_SECONDS = 60
_TALLY_SECONDS = 2
_ERASING_SECONDS = 3
_PARTING_SECONDS = 2

logger = logging.getLogger(__name__)


class Service:
    def __init__(self, settings: Settings, index: Index) -> None:
        self.settings, self.index = settings, index
        self.engine = engine = open_database(settings)
        apply_revocations(engine)
        self._eraser, self._has_caught_up = Eraser(engine, index), False
        self.metrics = metrics = Metrics()
        self.admission = Admission(settings)
        self.checker = Checker(settings, engine, index)
        self.queue = CheckQueue(settings, engine, holder=new_id())
        self.reports = Reports(settings, engine, self.queue, self.checker)
        webhooks = Webhooks(settings, engine, metrics)
        self.dispatcher = Dispatcher(self.admission, self.checker, self.queue, webhooks, metrics)
        sweeps = min(_SWEEP_SECONDS, settings.service.retention_days * DAY)
        tally = BackgroundLoop(self.checker.note_matches, _TALLY_SECONDS)
        self._loops = [*self.dispatcher.loops, BackgroundLoop(self.queue.sweep, sweeps), tally]
        self._loops.append(BackgroundLoop(self._finish_erasures, _ERASING_SECONDS))
        self._warming: list[Future[None]] = []
        self._watch_figures()

    def require_ready(self) -> None:
        if not all(each.done() for each in self._warming):
            raise GontError("starting", "The workers are still loading their dictionaries.")
        if failed := [error for each in self._warming if (error := each.exception())]:
            logger.error("A trial check failed", exc_info=failed[0])
            self._warming = [self.admission.warm_worker()]
            raise GontError("starting", "A trial check failed. The log has the cause.")
        self.index.version()
        with self.engine.connect() as connection:
            connection.execute(select(1))

    def start(self) -> None:
        self._warming = [self.admission.warm_worker() for _ in range(self.settings.workers)]
        for loop in self._loops:
            loop.start()

    def stop(self) -> None:
        """Queued checks that are in hand go back to the queue."""
        for loop in self._loops:
            loop.stop()
        self.admission.close()
        for loop in self._loops:
            loop.join(_PARTING_SECONDS)
        self.checker.note_matches()

    def _finish_erasures(self) -> None:
        """First those that a crash or an old database has left; then what running checks undo."""
        self._eraser.clean_reports() if self._has_caught_up else self._eraser.finish()
        self._has_caught_up = True

    def _watch_figures(self) -> None:
        watch, admission, data = self.metrics.watch, self.admission, self.settings.data
        watch("gont_queued_checks", "Checks queued or running.", self.queue.waiting)
        watch("gont_small_requests", "Small requests in hand.", lambda: admission.small.in_hand)
        watch("gont_large_requests", "Places of large requests.", lambda: admission.large.in_hand)
        watch("gont_index_version", "Entries in the index's log.", self.index.version)
        watch("gont_disk_free_bytes", "At the data folder.", lambda: shutil.disk_usage(data).free)


@contextmanager
def run_service(settings: Settings) -> Iterator[Service]:
    with open_index(settings, finish_merges=False) as index:
        service = Service(settings, index)
        service.start()
        try:
            with running_schedules(settings):
                yield service
        finally:
            service.stop()
