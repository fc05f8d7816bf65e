"""Takes checks in, and sees each through: at once, or by way of the durable queue."""

import dataclasses
import logging
import time
from collections.abc import Sequence

from sqlalchemy.exc import OperationalError

from base.errors import GontError
from gont.service.admission import Lane, Lanes, Outgrown, Turn
from gont.service.background import Chore
from gont.service.check_queue import Job, Ledger
from gont.service.checking import Checker
from gont.service.keys import Key
from gont.service.metrics import Metrics
from gont.service.model import Check, Order, Status, Upload, new_id
from gont.service.webhooks import Webhooks
from search.report.model import Problem

_MOST_ATTEMPTS = 10
_POLL_SECONDS = 1
"""How soon work is seen that another server queued."""
_FAULT_PAUSE = 5
_WEBHOOK_THREADS = 4

logger = logging.getLogger(__name__)


class Desk:
    def __init__(
        self, lanes: Lanes, checker: Checker, ledger: Ledger, webhooks: Webhooks, metrics: Metrics
    ) -> None:
        self._lanes, self._checker, self._ledger = lanes, checker, ledger
        self._webhooks, self._metrics = webhooks, metrics
        self._held: set[str] = set()
        self._runners = [self._runner(lanes.small), self._runner(lanes.large)]
        self._courier = Chore(webhooks.deliver_next, _POLL_SECONDS, _WEBHOOK_THREADS)
        renewal = Chore(self._renew_leases, lanes.settings.service.lease_seconds / 4)
        self.chores = [*self._runners, self._courier, renewal]

    def queue(
        self, turn: Turn, key: Key, order: Order, uploads: Sequence[Upload], idempotency: str | None
    ) -> str:
        """The id of a check that will be done, whatever happens to this process."""
        check = self._accept(key, order, uploads)
        self._checker.vet(key, order)
        number = self._ledger.enqueue(
            key, check, uploads, idempotency, large=turn.is_large, take=False
        )
        self._runners[turn.is_large].wake()
        return number

    def answer(
        self, turn: Turn, key: Key, order: Order, uploads: Sequence[Upload], idempotency: str | None
    ) -> Check:
        """The finished check. Only a repeated request may find its first still unfinished."""
        check = self._accept(key, order, uploads)
        if idempotency is None and order.store is None and order.webhook is None:
            return self._answer_now(turn, key, check, uploads)
        self._checker.vet(key, order)
        try:
            number = self._ledger.enqueue(
                key, check, uploads, idempotency, large=turn.is_large, take=True
            )
        except GontError as error:
            if error.code != "disk_full" or order.store or order.webhook:
                raise
            return self._answer_now(turn, key, check, uploads)
        if number == check.id:
            job = Job(check, key.id, key, 1)
            if fault := self._carry_out(turn, job, uploads):
                if idempotency is None:
                    # The client's next try cannot be matched with this one, so this must end.
                    self._ledger.delete(key, number)
                raise fault
        return self.awaited(key, number, self._lanes.settings.check.seconds)

    def awaited(self, key: Key, number: str, seconds: float) -> Check:
        deadline, pause = time.monotonic() + seconds, 0.01
        while (check := self._ledger.find(key, number)).status in (Status.QUEUED, Status.RUNNING):
            if time.monotonic() > deadline or self._lanes.is_closed:
                break
            time.sleep(pause := min(pause * 1.5, 0.5))
        return check

    def _accept(self, key: Key, order: Order, uploads: Sequence[Upload]) -> Check:
        if order.webhook is not None:
            self._webhooks.vet(order.webhook)
        name = ", ".join(upload.name for upload in uploads)[:1000]
        return Check(new_id(), name, order, time.time())

    def _answer_now(self, turn: Turn, key: Key, check: Check, uploads: Sequence[Upload]) -> Check:
        """A check that changes nothing is answered even if it cannot be kept."""
        check = self._checker.run(turn, key, check, uploads)
        self._metrics.checks.labels(check.status).inc()
        if check.status is Status.DONE:
            try:
                self._ledger.record(key, check)
                return check
            except (GontError, OperationalError) as error:
                logger.warning("A report was not kept: %s", getattr(error, "orig", error))
                self._metrics.unkept.inc()
        return dataclasses.replace(check, is_kept=False)

    def _runner(self, lane: Lane) -> Chore:
        def run_next() -> bool:
            if job := self._ledger.take(large=lane is self._lanes.large):
                self._carry_out(Turn(self._lanes, lane), job)
            return job is not None

        return Chore(run_next, _POLL_SECONDS, lane.pool.size)

    def _carry_out(self, turn: Turn, job: Job, uploads: Sequence[Upload] = ()) -> GontError | None:
        """Finish the check, or put it back in the queue and return the fault that stopped it."""
        self._held.add(job.check.id)
        try:
            check = self._finished(turn, job, uploads or self._ledger.uploads_of(job.check))
            self._ledger.finish(job, check)
            self._metrics.checks.labels(check.status).inc()
            self._courier.wake()
        except Outgrown:
            self._ledger.put_back(job, large=True)
            self._runners[True].wake()
        except GontError as error:
            self._ledger.put_back(job, 0 if error.code == "stopping" else _FAULT_PAUSE)
            return error
        finally:
            self._held.discard(job.check.id)
        return None

    def _finished(self, turn: Turn, job: Job, uploads: Sequence[Upload]) -> Check:
        try:
            if job.key is None:
                raise GontError("forbidden", "The key was revoked.")
            if job.attempt > _MOST_ATTEMPTS:
                raise GontError("crashed", f"The check was broken off {_MOST_ATTEMPTS} times.")
            return self._checker.run(turn, job.key, job.check, uploads)
        except GontError as error:
            if error.handling.try_again:
                raise
            problem = Problem(error.code, error.message)
            return dataclasses.replace(job.check, status=Status.FAILED, error=problem)

    def _renew_leases(self) -> None:
        if held := self._held.copy():
            self._ledger.renew(held)
