"""Takes checks in, and sees each through: at once, or by way of the durable queue."""

import dataclasses
import logging
import time
from collections.abc import Sequence

from sqlalchemy.exc import OperationalError

from base.errors import GontError
from gont.service.admission import Admission, Outgrown, Ticket, Tier
from gont.service.background import BackgroundLoop
from gont.service.check_queue import CheckQueue, Job
from gont.service.checking import Checker
from gont.service.keys import Key
from gont.service.metrics import Metrics
from gont.service.model import Check, CheckOptions, Status, Upload, new_id
from gont.service.webhooks import Webhooks
from search.report.model import Problem

_MOST_ATTEMPTS = 10
_POLL_SECONDS = 1
"""How soon work is seen that another server queued."""
_FAULT_PAUSE = 5
_WEBHOOK_THREADS = 4

logger = logging.getLogger(__name__)


class Dispatcher:
    def __init__(
        self,
        admission: Admission,
        checker: Checker,
        queue: CheckQueue,
        webhooks: Webhooks,
        metrics: Metrics,
    ) -> None:
        self._admission, self._checker, self._queue = admission, checker, queue
        self._webhooks, self._metrics = webhooks, metrics
        self._held: set[str] = set()
        self._runners = [self._runner(admission.small), self._runner(admission.large)]
        self._deliveries = BackgroundLoop(webhooks.deliver_next, _POLL_SECONDS, _WEBHOOK_THREADS)
        renewal = BackgroundLoop(self._renew_leases, admission.settings.service.lease_seconds / 4)
        self.loops = [*self._runners, self._deliveries, renewal]

    def enqueue(
        self,
        ticket: Ticket,
        key: Key,
        order: CheckOptions,
        uploads: Sequence[Upload],
        idempotency: str | None,
    ) -> str:
        """The id of a check that will be done, whatever happens to this process."""
        check = self._accept(key, order, uploads)
        self._checker.vet(key, order)
        number = self._queue.enqueue(
            key, check, uploads, idempotency, large=ticket.is_large, take=False
        )
        self._runners[ticket.is_large].wake()
        return number

    def answer(
        self,
        ticket: Ticket,
        key: Key,
        order: CheckOptions,
        uploads: Sequence[Upload],
        idempotency: str | None,
    ) -> Check:
        """The finished check. Only a repeated request may find its first still unfinished."""
        check = self._accept(key, order, uploads)
        if idempotency is None and order.store is None and order.webhook is None:
            return self._answer_now(ticket, key, check, uploads)
        self._checker.vet(key, order)
        try:
            number = self._queue.enqueue(
                key, check, uploads, idempotency, large=ticket.is_large, take=True
            )
        except GontError as error:
            if error.code != "disk_full" or order.store or order.webhook:
                raise
            return self._answer_now(ticket, key, check, uploads)
        if number == check.id:
            job = Job(check, key.id, key, 1)
            if fault := self._carry_out(ticket, job, uploads):
                if idempotency is None:
                    # The client's next try cannot be matched with this one, so this must end.
                    self._queue.delete(key, number)
                raise fault
        return self.awaited(key, number, self._admission.settings.check.seconds)

    def awaited(self, key: Key, number: str, seconds: float) -> Check:
        deadline, pause = time.monotonic() + seconds, 0.01
        while (check := self._queue.find(key, number)).status in (Status.QUEUED, Status.RUNNING):
            if time.monotonic() > deadline or self._admission.is_closed:
                break
            time.sleep(pause := min(pause * 1.5, 0.5))
        return check

    def _accept(self, key: Key, order: CheckOptions, uploads: Sequence[Upload]) -> Check:
        if order.webhook is not None:
            self._webhooks.vet(order.webhook)
        name = ", ".join(upload.name for upload in uploads)[:1000]
        return Check(new_id(), name, order, time.time())

    def _answer_now(
        self, ticket: Ticket, key: Key, check: Check, uploads: Sequence[Upload]
    ) -> Check:
        """A check that changes nothing is answered even if it cannot be kept."""
        check = self._checker.run(ticket, key, check, uploads)
        self._metrics.checks.labels(check.status).inc()
        if check.status is Status.DONE:
            try:
                self._queue.record(key, check)
                return check
            except (GontError, OperationalError) as error:
                logger.warning("A report was not kept: %s", getattr(error, "orig", error))
                self._metrics.unkept.inc()
        return dataclasses.replace(check, is_kept=False)

    def _runner(self, tier: Tier) -> BackgroundLoop:
        def run_next() -> bool:
            if job := self._queue.take(large=tier is self._admission.large):
                self._carry_out(Ticket(self._admission, tier), job)
            return job is not None

        return BackgroundLoop(run_next, _POLL_SECONDS, tier.pool.size)

    def _carry_out(
        self, ticket: Ticket, job: Job, uploads: Sequence[Upload] = ()
    ) -> GontError | None:
        """Finish the check, or put it back in the queue and return the fault that stopped it."""
        self._held.add(job.check.id)
        try:
            check = self._finished(ticket, job, uploads or self._queue.uploads_of(job.check))
            self._queue.finish(job, check)
            self._metrics.checks.labels(check.status).inc()
            self._deliveries.wake()
        except Outgrown:
            self._queue.put_back(job, large=True)
            self._runners[True].wake()
        except GontError as error:
            self._queue.put_back(job, 0 if error.code == "stopping" else _FAULT_PAUSE)
            return error
        finally:
            self._held.discard(job.check.id)
        return None

    def _finished(self, ticket: Ticket, job: Job, uploads: Sequence[Upload]) -> Check:
        try:
            if job.key is None:
                raise GontError("forbidden", "The key was revoked.")
            if job.attempt > _MOST_ATTEMPTS:
                raise GontError("crashed", f"The check was broken off {_MOST_ATTEMPTS} times.")
            return self._checker.run(ticket, job.key, job.check, uploads)
        except GontError as error:
            if error.handling.try_again:
                raise
            problem = Problem(error.code, error.message)
            return dataclasses.replace(job.check, status=Status.FAILED, error=problem)

    def _renew_leases(self) -> None:
        if held := self._held.copy():
            self._queue.renew(held)
