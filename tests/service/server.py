"""`gont serve` on a free loopback port, for tests and benchmarks."""

import itertools
import json
import ssl
import subprocess
from contextlib import closing

import httpx

from database.connect import open_database
from gont.actions.rights import Role
from gont.service.keys import add_key
from indexer.access.client import Client
from indexer.contract import CollectionKind
from settings.database import DatabaseSettings
from settings.load import load_settings
from tests.waiting import wait_for

_NO_TLS = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
"""Loading the usual authorities would cost more than most tests do."""
_NUMBERS = itertools.count(1)


class Server:
    """Use as `with Server(gont) as server:`, where `gont` is a `tests.command.Gont`."""

    def __init__(self, gont, port=0, ready=True):
        self.gont = gont
        self._clients = []
        self.process = gont.start("serve", "--port", port, "--json", stdout=subprocess.PIPE)
        try:
            self.url = json.loads(self.process.stdout.readline())["url"]
            if ready:
                anyone = self.client()
                wait_for(lambda: "loading" not in anyone.get("/readyz").text, seconds=200)
                assert (answer := anyone.get("/readyz")).is_success, answer.text
        except BaseException:
            self.kill()
            raise

    def client(self, key=None):
        headers = {"Authorization": f"Bearer {key}"} if key else {}
        client = httpx.Client(
            base_url=self.url, headers=headers, timeout=120, trust_env=False, verify=_NO_TLS
        )
        self._clients.append(client)
        return client

    def new_key(self, name, *options):
        return self.gont.json("keys", "add", name, *options)[0]["key"]

    def key_to(self, *collections, role="check", shows_text=True):
        """As `new_key`, without waiting for a command to start."""
        name = f"key-{next(_NUMBERS)}"
        return add_key(self.engine, name, Role(role), collections, shows_text)[1]

    def new_collection(self, kind="gated", keeps_text=True):
        name = f"{kind}-{next(_NUMBERS)}"
        with self.index() as index:
            return index.add_collection(name, CollectionKind(kind), keeps_text).name

    def index(self):
        return closing(Client(self.gont.data))

    @property
    def engine(self):
        database = DatabaseSettings(url=self.gont.settings.get("DATABASE__URL", ""))
        return open_database(
            load_settings(self.gont.data).model_copy(update={"database": database})
        )

    def stop(self):
        """Sends SIGTERM, and returns the exit status."""
        self.process.terminate()
        try:
            return self.process.wait(60)
        finally:
            self.kill()

    def kill(self):
        self.process.kill()
        self.process.wait()
        self.process.stdout.close()
        for client in self._clients:
            client.close()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()
