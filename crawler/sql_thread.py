"""SQL for a running job: off the event loop, in order, and a transaction to each call."""

import asyncio
import itertools
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, TypeVar

from sqlalchemy import Engine
from sqlalchemy.exc import OperationalError

Result = TypeVar("Result")

_DEADLOCK = "40P01"
_MOST_DEADLOCKS = 5
# These commits outlive the process but not a power cut. That only repeats the last few pages,
# since the index has synced a page before the frontier hears of it.
_UNSYNCED = {"sqlite": "PRAGMA synchronous=NORMAL", "postgresql": "SET synchronous_commit=off"}


class SqlThread:
    """Runs `function(connection, *args)`. It may be run again, so it must change only SQL."""

    def __init__(self, engine: Engine) -> None:
        self._thread = ThreadPoolExecutor(1, thread_name_prefix="sql")
        self._connection = engine.connect()
        self._connection.detach()
        self._connection.exec_driver_sql(_UNSYNCED[engine.dialect.name])
        self._connection.commit()
        self._failure: BaseException | None = None

    async def call(self, function: Callable[..., Result], *args: Any) -> Result:
        if self._failure:
            raise self._failure
        return await asyncio.wrap_future(self._thread.submit(self._transact, function, args))

    def send(self, function: Callable[..., object], *args: Any) -> None:
        """Do not wait. A failure is raised by the next `call`."""
        self._thread.submit(self._transact, function, args).add_done_callback(self._keep_failure)

    def close(self) -> None:
        self._thread.shutdown()
        self._connection.close()

    def _keep_failure(self, done: Future[Any]) -> None:
        self._failure = self._failure or done.exception()

    def _transact(self, function: Callable[..., Result], args: tuple[Any, ...]) -> Result:
        for attempt in itertools.count(1):
            try:
                with self._connection.begin():
                    if self._connection.dialect.name == "sqlite":
                        self._connection.exec_driver_sql("BEGIN IMMEDIATE")
                    return function(self._connection, *args)
            except OperationalError as error:
                if getattr(error.orig, "sqlstate", "") != _DEADLOCK or attempt == _MOST_DEADLOCKS:
                    raise
        raise AssertionError
