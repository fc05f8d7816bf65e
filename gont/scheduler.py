"""Running the stored schedules. Each job is a child process, which cannot stall a server."""

import contextlib
import json
import logging
import os
import subprocess
import sys
import tempfile
import threading
import time
import uuid
from collections.abc import Iterator
from typing import Any

from sqlalchemy.exc import SQLAlchemyError

from crawler.jobs import schedules
from crawler.jobs.schedules import Schedule
from database.connect import open_database, writing
from settings.load import Settings

logger = logging.getLogger(__name__)

POLL_SECONDS = 1
MOST_AT_ONCE = 4
"""Topics that one server crawls at a time. Each has workers of its own; the rest wait."""
PARTING_SECONDS = 10
EXPANSION_SHARE = 0.5
"""Of a schedule's time budget, the most that its expansion may use."""


@contextlib.contextmanager
def running_schedules(settings: Settings) -> Iterator[None]:
    """Jobs that the end of the block cuts short go on when a server next starts."""
    scheduler = _Scheduler(settings)
    thread = threading.Thread(target=scheduler.watch, daemon=True)
    thread.start()
    try:
        yield
    finally:
        scheduler.stopping.set()
        thread.join()


class _LetGo(Exception):
    """The server is stopping, or the schedule is no longer its own."""


class _Scheduler:
    def __init__(self, settings: Settings) -> None:
        self.stopping = threading.Event()
        self._settings, self._engine = settings, open_database(settings)

    def watch(self) -> None:
        jobs: list[threading.Thread] = []
        while not self.stopping.wait(POLL_SECONDS):
            jobs = [job for job in jobs if job.is_alive()]
            try:
                if len(jobs) < MOST_AT_ONCE and (job := self._take_due()):
                    job.start()
                    jobs.append(job)
            except Exception:
                logger.exception("The schedules could not be read, and will be tried again")
        for job in jobs:
            job.join()

    def _take_due(self) -> threading.Thread | None:
        with self._engine.connect() as connection:
            if not schedules.any_due(connection):
                return None
        holder = uuid.uuid4().hex
        with writing(self._engine) as connection:
            due = schedules.take_due(connection, holder, self._settings.crawl.lease_seconds)
        return threading.Thread(target=self._run, args=(due, holder), daemon=True) if due else None

    def _run(self, schedule: Schedule, holder: str) -> None:
        started, allowed, results = time.monotonic(), schedule.max_seconds, []
        try:
            if schedule.expand:
                share = None if allowed is None else allowed * EXPANSION_SHARE
                if failure := self._command(schedule, holder, ["expand"], share)[1]:
                    results.append(f"The expansion stopped: {failure}")
            left = None if allowed is None else f"{max(allowed + started - time.monotonic(), 0):f}"
            budget = {"pages": schedule.max_pages, "bytes": schedule.max_bytes, "time": left}
            options = [f"--max-{name}={most}" for name, most in budget.items() if most is not None]
            summary, failure = self._command(schedule, holder, ["crawl", *options], None)
            results.append(f"The crawl stopped: {failure}" if failure else summary["headline"])
        except _LetGo:
            self._keep_held(schedule, holder, 0)
            return
        except OSError as error:
            results.append(f"It could not be started: {error}")
        logger.info("Schedule %d: %s", schedule.id, " ".join(results))
        with writing(self._engine) as connection:
            schedules.finish(connection, schedule.id, holder, " ".join(results))

    def _command(
        self, schedule: Schedule, holder: str, arguments: list[str], seconds: float | None
    ) -> tuple[dict[str, Any], str | None]:
        """The command's last line, and why it failed if it did."""
        command = [sys.executable, "-P", "-m", "gont", *arguments, "--json", "--", schedule.topic]
        environment = os.environ | {"GONT_DATA": str(self._settings.data)}
        deadline = None if seconds is None else time.monotonic() + seconds
        with tempfile.TemporaryFile() as output:
            child = subprocess.Popen(
                command, stdin=subprocess.DEVNULL, stdout=output, env=environment
            )
            try:
                while not _has_ended(child, POLL_SECONDS):
                    lease = self._settings.crawl.lease_seconds
                    if self.stopping.is_set() or not self._keep_held(schedule, holder, lease):
                        raise _LetGo
                    if deadline and time.monotonic() > deadline:
                        return {}, "its share of the time is spent."
            finally:
                child.terminate()
                if not _has_ended(child, PARTING_SECONDS):
                    child.kill()
                    child.wait()
            output.seek(0)
            lines = output.read().splitlines()
        # Ctrl-C at a terminal reaches the child before the server has begun to stop.
        if child.returncode and self.stopping.wait(POLL_SECONDS):
            raise _LetGo
        last: dict[str, Any] = {}
        with contextlib.suppress(IndexError, ValueError):
            last = json.loads(lines[-1])
        if not child.returncode:
            return last, None
        return last, last.get("error", {}).get("message", f"exit status {child.returncode}.")

    def _keep_held(self, schedule: Schedule, holder: str, seconds: float) -> bool:
        try:
            with writing(self._engine) as connection:
                return schedules.keep_held(connection, schedule.id, holder, seconds)
        except SQLAlchemyError:
            logger.exception("Schedule %d is let go, to be taken up again", schedule.id)
            return False


def _has_ended(child: subprocess.Popen[bytes], seconds: float) -> bool:
    with contextlib.suppress(subprocess.TimeoutExpired):
        child.wait(seconds)
    return child.returncode is not None
