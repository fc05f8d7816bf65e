"""Tells a client of a finished check or a report's news, signed as Standard Webhooks says."""

import asyncio
import base64
import hmac
import json
import time
from dataclasses import dataclass

import httpx
from sqlalchemy import Connection, Engine, select

from base.address_guard import AddressGuard
from base.errors import GontError
from base.times import spell_time
from base.tls import trusted_authorities
from base.urls import absolute_url, host_of
from database.connect import upsert, writing
from database.tables.service import webhooks
from gont.service.keys import Key, live_key
from gont.service.metrics import Metrics
from gont.service.model import CheckOptions
from settings.load import Settings

_LONGEST_PAUSE = 3600


def announce(
    connection: Connection,
    number: str,
    check: str,
    key: int,
    order: CheckOptions,
    event: dict[str, object],
) -> None:
    """In the transaction that makes the event, so that no crash can come between them."""
    event = event | {"timestamp": spell_time(time.time())}
    event |= {"external_id": order.external_id, "group": order.group}
    row = {"id": number, "check_id": check, "api_key": key, "due_at": time.time()}
    row |= {"url": absolute_url(order.webhook or ""), "body": json.dumps(event)}
    connection.execute(upsert(connection, webhooks).values(row).on_conflict_do_nothing())


def signature(secret: str, number: str, timestamp: int, body: str) -> str:
    signed = f"{number}.{timestamp}.{body}".encode()
    digest = hmac.digest(base64.b64decode(secret.removeprefix("whsec_")), signed, "sha256")
    return "v1," + base64.b64encode(digest).decode()


@dataclass(frozen=True, slots=True)
class Webhooks:
    settings: Settings
    engine: Engine
    metrics: Metrics

    def vet(self, address: str) -> None:
        if not self.settings.service.webhooks:
            raise GontError("bad_webhook", "Webhooks are switched off on this server.")
        if (url := absolute_url(address)) is None or "@" in address.split("/", 3)[2]:
            message = "A webhook is an http or https URL without a user name and password."
            raise GontError("bad_webhook", message)
        try:
            self._addresses(url)
        except GontError as error:
            # A name that fails to resolve now is tried again later. What an inner name
            # resolves to is not the client's to know.
            if error.code == "private_address":
                message = "A webhook needs a public address, or one in crawl.allow_networks."
                raise GontError("bad_webhook", message) from None

    def deliver_next(self) -> bool:
        """Make one attempt that is due, if there is any."""
        limits = self.settings.service
        due = select(webhooks).where(webhooks.c.due_at <= time.time())
        due = due.order_by(webhooks.c.due_at).limit(1)
        with self.engine.connect() as connection:
            if connection.execute(due).first() is None:
                return False
        with writing(self.engine) as connection:
            if (row := connection.execute(due.with_for_update(skip_locked=True)).first()) is None:
                return False
            update = webhooks.update().where(webhooks.c.id == row.id)
            lease = time.time() + limits.webhook_seconds + limits.lease_seconds
            connection.execute(update.values(due_at=lease, attempts=row.attempts + 1))
            key = live_key(connection, row.api_key)
        fault = self._attempt(key, row.id, row.url, row.body) if key else "revoked key"
        is_over = fault is None or key is None or row.attempts + 1 >= limits.webhook_attempts
        pause = min(limits.webhook_pause * 2 ** min(row.attempts, 30), _LONGEST_PAUSE)
        with writing(self.engine) as connection:
            due_at = None if is_over else time.time() + pause
            connection.execute(update.values(due_at=due_at, last_result=fault or "delivered"))
        outcome = "delivered" if fault is None else "abandoned" if is_over else "retried"
        self.metrics.webhooks.labels(outcome).inc()
        return True

    def _addresses(self, url: str) -> list[str]:
        return AddressGuard(self.settings.crawl.allow_networks).resolve(host_of(url))

    def _attempt(self, key: Key, number: str, url: str, body: str) -> str | None:
        """What went wrong, if anything."""
        now = int(time.time())
        headers = {
            "Content-Type": "application/json",
            "User-Agent": "gont",
            "Host": url.split("/", 3)[2],
            "webhook-id": number,
            "webhook-timestamp": str(now),
            "webhook-signature": signature(key.webhook_secret, number, now, body),
        }
        try:
            status = asyncio.run(self._post(url, self._addresses(url), headers, body))
        except (GontError, httpx.HTTPError, httpx.InvalidURL, TimeoutError) as error:
            return repr(error)[:500]
        return None if 200 <= status < 300 else f"status {status}"

    async def _post(self, url: str, hosts: list[str], headers: dict[str, str], body: str) -> int:
        """Connects to the addresses that the guard saw, and follows no redirect."""
        seconds = self.settings.service.webhook_seconds
        patience = httpx.Timeout(seconds, connect=seconds / min(len(hosts), 3))
        trust = trusted_authorities(self.settings.crawl.certificates)
        async with (
            asyncio.timeout(seconds),
            httpx.AsyncClient(verify=trust, trust_env=False, timeout=patience) as client,
        ):
            for host in hosts:
                try:
                    async with client.stream(
                        "POST",
                        httpx.URL(url).copy_with(host=host),
                        headers=headers,
                        content=body,
                        extensions={"sni_hostname": host_of(url)},
                    ) as response:
                        return response.status_code
                except (httpx.ConnectError, httpx.ConnectTimeout):
                    continue
        raise httpx.ConnectError("No address took the connection")
