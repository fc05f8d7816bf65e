"""Kill commands at random moments, and look for everything that they had acknowledged."""

import contextlib
import json
import random
import shutil
import subprocess
import tarfile
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from itertools import count

import httpx
import msgspec
import psutil

from database.connect import sqlite_engine
from gont.actions.verify import faults_in
from indexer.access.opening import open_index
from indexer.maintenance.export import exported
from settings.load import load_settings
from tests.command import Gont
from tests.durability.released import KEPT
from tests.indexer.model import fingerprints, holders
from tests.indexer.texts import text, write_corpus
from tests.service.server import Server
from tests.waiting import wait_for

SMALL_SEGMENTS = {"INDEX__TAIL_POSTINGS": 3000, "INDEX__MERGE_WIDTH": 3}
"""So that a flush or a merge is under way most of the time."""
CORPUS_SIZE = 3000


class Running:
    """A command, and the lines that it has printed so far."""

    def __init__(self, gont, *args):
        self.process = gont.start(*args, "--json", stdout=subprocess.PIPE, stdin=subprocess.PIPE)
        self.lines, self.spoke, self.started = [], threading.Event(), time.monotonic()
        self._reader = threading.Thread(target=self._read)
        self._reader.start()

    def kill(self):
        """Whether it was still running. Its workers must go with it."""
        workers = []
        with contextlib.suppress(psutil.NoSuchProcess):
            workers = psutil.Process(self.process.pid).children(recursive=True)
        self.process.kill()
        status = self.wait()
        deadline = time.monotonic() + 60
        while any(map(_is_alive, workers)):
            assert time.monotonic() < deadline, "a worker outlived its parent"
            time.sleep(0.02)
        assert status in (0, -9), self.lines[-1:]
        return status == -9

    def wait(self):
        self._reader.join(200)
        self.process.stdin.close()
        return self.process.wait(200)

    def _read(self):
        with self.process.stdout as output:
            for line in output:
                if line.endswith("\n"):
                    self.lines.append(json.loads(line))
                    self.spoke.set()
        self.spoke.set()


class Trial:
    """One data folder. Each `kill_…` is a round, and says whether its kill met unfinished work."""

    def __init__(self, folder, seed):
        self.folder, self.rng = folder, random.Random(seed)
        folder.mkdir(parents=True, exist_ok=True)
        self.gont = Gont(folder / "data", **SMALL_SEGMENTS)
        self.texts, self.acknowledged = {}, {}
        self._unsearched, self._numbers = [], count()

    def kill_adding(self):
        adding = self._start_adding()
        return self._kill_while_adding(adding)

    def kill_opening(self):
        """Before the first line: while the folder is made, or the last crash is recovered from."""
        adding = self._start_adding()
        adding.spoke.wait(self.rng.uniform(0.15, 1.0))
        killed = adding.kill()
        self._note(adding.lines)
        return killed and not adding.lines

    def kill_one_of_two(self):
        """Owner or client, the other carries on. Both send the same documents."""
        corpus = self._corpus()
        pair = [Running(self.gont, "add", corpus) for _ in range(2)]
        self.rng.shuffle(pair)
        killed = self._kill_while_adding(pair[0])
        self._finish(pair[1])
        return killed

    def kill_serve(self):
        """While it takes documents over HTTP from several clients."""
        name = f"key-{next(self._numbers)}"
        key = self.gont.json("keys", "add", name, "--role", "curate")[0]["key"]
        server, lines = Server(self.gont), []

        def send(names):
            with (
                httpx.Client(headers={"Authorization": f"Bearer {key}"}, trust_env=False) as http,
                contextlib.suppress(httpx.TransportError),
            ):
                for name in names:
                    body = {"name": name, "text": self.texts[name]}
                    answer = http.post(f"{server.url}/v1/documents", json=body, timeout=200)
                    lines.extend(answer.raise_for_status().json()["results"])

        with ThreadPoolExecutor(3) as clients:
            sent = [clients.submit(send, self._new_texts(200)) for _ in range(3)]
            try:
                wait_for(lambda: lines or all(each.done() for each in sent), seconds=200)
                time.sleep(self.rng.uniform(0, 0.6))
            finally:
                server.kill()
        assert [each.result() for each in sent] and lines
        self._note(lines)
        return len(lines) < 3 * 200

    def kill_backup(self):
        """An earlier backup still restores, and the next one goes on."""
        backup = self.folder / "backup"
        self.gont.run("backup", backup)
        promised = dict(self.acknowledged)
        self._finish(self._start_adding(1000))
        killed = self._kill_at_work(backup, self.gont, "backup", backup)
        self._check_restored(backup, promised)
        return killed

    def kill_restore(self):
        backup, copy = self.folder / "backup", Gont(self.folder / "copy", **SMALL_SEGMENTS)
        self._finish(self._start_adding(300))
        self.gont.run("backup", backup)
        killed = self._kill_at_work(copy.data / "RESTORING", copy, "restore", backup)
        unfinished = (copy.data / "RESTORING").exists()
        self._check_restored(backup, self.acknowledged, run=unfinished)
        return killed and unfinished

    def kill_rebuild(self):
        self._finish(self._start_adding(300))
        generation = int((self.gont.data / "index/GENERATION").read_text()) + 1
        sign = self.gont.data / f"index/{generation}/log"
        return self._kill_at_work(sign, self.gont, "rebuild", within=1.2)

    def kill_migration(self):
        fresh = Gont(self.folder / f"fresh-{next(self._numbers)}")
        state = fresh.data / "state.sqlite"
        killed = self._kill_at_work(state, fresh, "keys", "add", "first", within=0.4)
        sqlite_engine(state).dispose()
        assert fresh.json("keys", "add", "second")[0]["key"]
        shutil.rmtree(fresh.data)
        return killed

    def kill_upgrade(self):
        """While a folder of format 1 has its postings derived again."""
        old = Gont(self.folder / f"old-{next(self._numbers)}" / "data", INDEX__TAIL_POSTINGS=20)
        with tarfile.open(KEPT / "1.tar.xz") as kept:
            kept.extractall(old.data.parent, filter="data")
        essay = write_corpus(self.folder / "essay.jsonl", {"essay": text(1)})
        killed = self._kill_at_work(old.data / "index/1/runs", old, "check", essay, within=0.1)
        [report] = old.json("check", essay)
        assert (report["borrowed"], len(report["sources"][0]["urls"])) == (1, 2)
        assert list(faults_in(load_settings(old.data), lambda *_: None)) == []
        shutil.rmtree(old.data.parent)
        return killed

    def kill_erase(self):
        """The next run finishes it."""
        self.gont.run("collections", "add", "essays", "--kind", "submitted")
        papers = self._new_texts(40)
        corpus = write_corpus(self.folder / "papers.jsonl", papers)
        lines = self.gont.json("add", corpus, "--collection", "essays")
        self._note(lines[1:])
        erase = "erase", lines[0]["id"], "--yes"
        generation = (self.gont.data / "index/GENERATION").read_text().strip()
        sign = self.gont.data / "index" / generation / "acknowledged"
        killed = self._kill_at_work(sign, self.gont, *erase)
        self.gont.run(*erase)
        name = msgspec.msgpack.encode(lines[0]["name"])
        assert not any(name in file.read_bytes() for file in self.gont.data.glob("index/*/log/*"))
        return killed

    def check(self):
        self._check(self.gont.data, self.acknowledged, self._unsearched)
        self._unsearched = []

    def _check(self, data, promised, to_search):
        settings = load_settings(data)
        with open_index(settings) as index:
            assert list(faults_in(settings, lambda *_: None)) == []
            held = list(exported(index, None))
            twice = [name for name, n in Counter(each["id"] for each in held).items() if n > 1]
            assert not twice, f"indexed twice: {twice}"
            assert all(each["text"] == self.texts[each["id"]] for each in held)
            numbers = {each["id"]: each["document"] for each in held}
            lost = [name for name, number in promised.items() if numbers.get(name) != number]
            assert not lost, f"acknowledged and lost: {lost}"
            for name in to_search:
                asked = sorted(fingerprints(self.texts[name]))
                found = [row for row in holders(index, asked) if row[1] == promised[name]]
                assert len(found) == len(asked), f"{name} cannot be found"

    def _check_restored(self, backup, promised, run=True):
        copy = Gont(self.folder / "copy", **SMALL_SEGMENTS)
        if run:
            copy.run("restore", backup)
        self._check(copy.data, promised, list(promised)[-5:])
        shutil.rmtree(copy.data)

    def _new_texts(self, size):
        names = [f"document-{next(self._numbers)}" for _ in range(size)]
        texts = {name: text(self.rng.random(), self.rng.randint(25, 45), 3000) for name in names}
        self.texts |= texts
        return texts

    def _corpus(self, size=CORPUS_SIZE):
        """By default, enough for several commits."""
        return write_corpus(self.folder / "corpus.jsonl", self._new_texts(size))

    def _start_adding(self, size=CORPUS_SIZE):
        return Running(self.gont, "add", self._corpus(size))

    def _kill_while_adding(self, adding):
        adding.spoke.wait(200)
        time.sleep(self.rng.uniform(0, 0.2))
        killed = adding.kill()
        self._note(adding.lines)
        return killed and len(adding.lines) < CORPUS_SIZE

    def _kill_at_work(self, sign, gont, *args, within=0.15):
        """Kill soon after the command has touched `sign`, so not while it is still importing."""
        before = _changed(sign)
        running = Running(gont, *args)
        while _changed(sign) == before and running.process.poll() is None:
            time.sleep(0.002)
        running.spoke.wait(within * self.rng.random() ** 2)
        return running.kill() and not running.lines

    def _finish(self, adding):
        assert adding.wait() == 0, adding.lines[-1:]
        self._note(adding.lines)

    def _note(self, lines):
        for line in lines:
            number = line.get("id") or line["duplicate_of"]
            assert self.acknowledged.setdefault(line["name"], number) == number
        # `verify` compares every posting with the log; the last documents are looked up as well.
        self._unsearched += [line["name"] for line in lines[-20:]]


ROUNDS = [name for name in vars(Trial) if name.startswith("kill_")]


def _changed(path):
    with contextlib.suppress(FileNotFoundError):
        return path.stat().st_mtime_ns


def _is_alive(process):
    with contextlib.suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
