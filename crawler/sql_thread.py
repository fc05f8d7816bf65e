"""SQL for a running job: off the event loop and in order. Calls that wait share a commit."""

import asyncio
import itertools
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, NamedTuple, TypeVar

from sqlalchemy import Engine
from sqlalchemy.exc import OperationalError

Result = TypeVar("Result")

_DEADLOCK = "40P01"
_MOST_DEADLOCKS = 5
_MOST_IN_A_GROUP = 32
# These commits outlive the process but not a power cut. That only repeats the last few pages,
# since the index has synced a page before the frontier hears of it.
_UNSYNCED = {"sqlite": "PRAGMA synchronous=NORMAL", "postgresql": "SET synchronous_commit=off"}


class _Call(NamedTuple):
    function: Callable[..., Any]
    args: tuple[Any, ...]
    future: Future[Any]


class SqlThread:
    """Runs `function(connection, *args)`. It may be run again, so it must change only SQL."""

    def __init__(self, engine: Engine) -> None:
        self._thread = ThreadPoolExecutor(1, thread_name_prefix="sql")
        self._connection = engine.connect()
        self._connection.detach()
        self._connection.exec_driver_sql(_UNSYNCED[engine.dialect.name])
        self._connection.commit()
        self._is_sqlite = engine.dialect.name == "sqlite"
        self._waiting: deque[_Call] = deque()
        self._failure: BaseException | None = None

    async def call(self, function: Callable[..., Result], *args: Any) -> Result:
        if self._failure:
            raise self._failure
        result: Result = await asyncio.wrap_future(self._submit(function, args))
        return result

    def send(self, function: Callable[..., object], *args: Any) -> None:
        """Do not wait. A failure is raised by the next `call`."""
        self._submit(function, args).add_done_callback(self._keep_failure)

    def close(self) -> None:
        self._thread.shutdown()
        self._connection.close()

    def _submit(self, function: Callable[..., Any], args: tuple[Any, ...]) -> Future[Any]:
        self._waiting.append(call := _Call(function, args, Future()))
        self._thread.submit(self._run_waiting)
        return call.future

    def _keep_failure(self, done: Future[Any]) -> None:
        self._failure = self._failure or done.exception()

    def _run_waiting(self) -> None:
        # On PostgreSQL, a longer transaction would hold other crawlers' sites, and deadlock.
        count = min(len(self._waiting), _MOST_IN_A_GROUP if self._is_sqlite else 1)
        taken = (self._waiting.popleft() for _ in range(count))
        if calls := [call for call in taken if call.future.set_running_or_notify_cancel()]:
            self._run(calls)

    def _run(self, calls: list[_Call]) -> None:
        try:
            results = self._transact(calls)
        except Exception as error:
            if len(calls) == 1:
                calls[0].future.set_exception(error)
                return
            # Only the call that is at fault may fail.
            for call in calls:
                self._run([call])
            return
        for call, result in zip(calls, results, strict=True):
            call.future.set_result(result)

    def _transact(self, calls: list[_Call]) -> list[Any]:
        for attempt in itertools.count(1):
            try:
                with self._connection.begin():
                    if self._is_sqlite:
                        self._connection.exec_driver_sql("BEGIN IMMEDIATE")
                    return [call.function(self._connection, *call.args) for call in calls]
            except OperationalError as error:
                if getattr(error.orig, "sqlstate", "") != _DEADLOCK or attempt == _MOST_DEADLOCKS:
                    raise
        raise AssertionError
