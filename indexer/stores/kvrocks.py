"""The store on an Apache Kvrocks cluster.

Keys that are neighbours share one of `SHARDS` hash tags, so a batch is a few commands. Each shard
has a *fence*: the number of the only writer whose writes it takes.
"""

import time
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import count
from typing import Any

from redis.backoff import NoBackoff
from redis.cluster import RedisCluster
from redis.crc import REDIS_CLUSTER_HASH_SLOTS, key_slot
from redis.exceptions import RedisClusterException, RedisError, ResponseError
from redis.retry import Retry

from base.errors import GontError
from indexer.stores.store import (
    CATALOGUE_KEY,
    MANIFEST_KEY,
    WINDOWS_KEY,
    Items,
    Space,
    unreachable,
    write_failed,
)

SHARDS = 64
REPLACED = "writer_replaced"
_NEIGHBOURS = {Space.LOG: 5, Space.SEGMENTS: 7}
"""Keys that agree in this many bytes are 256 entries, or 256 blocks, in a row."""
_KEYS_A_COMMAND = 1000
_SECONDS = 20
_COMPACTION_SECONDS = 60
_DURABLE = {b"rocksdb.write_options.sync": b"yes", b"rocksdb.write_options.disable_wal": b"no"}

_FENCED = "if redis.call('GET', KEYS[1]) ~= ARGV[1] then return 0 end "
_PUT = (
    _FENCED + "local items = {} for i = 2, #KEYS do "
    "items[2 * i - 3] = KEYS[i] items[2 * i - 2] = ARGV[i] end "
    "redis.call('MSET', unpack(items)) return 1"
)
_DELETE = _FENCED + "redis.call('DEL', unpack(KEYS, 2)) return 1"
_RAISE_FENCE = (
    "if tonumber(redis.call('GET', KEYS[1]) or 0) >= tonumber(ARGV[1]) then return 0 end "
    "redis.call('SET', KEYS[1], ARGV[1]) return 1"
)


def _even_tags() -> list[bytes]:
    """The first tag to fall in each equal range of slots, so that equal nodes hold equal shares."""
    tags: dict[int, bytes] = {}
    for number in count():
        tag = b"{%d}" % number
        tags.setdefault(key_slot(tag) * SHARDS // REDIS_CLUSTER_HASH_SLOTS, tag)
        if len(tags) == SHARDS:
            break
    return [tags[shard] for shard in range(SHARDS)]


_TAGS = _even_tags()
_FENCES = [tag + b"fence" for tag in _TAGS]
_PREFIXES = {space: [tag + space.encode()[:1] for tag in _TAGS] for space in Space}


class KvrocksStore:
    """Reads at once; writes only between `raise_fence` and its first failure."""

    def __init__(self, url: str, witness: Callable[[int | None], int]) -> None:
        self._url, self._witness = url.replace("kvrocks", "redis", 1), witness
        self._connected: Any = None
        self._epoch: bytes | None = None

    def raise_fence(self) -> None:
        """Shut out every earlier writer, and every write of theirs that is still on its way."""
        with self._answering():
            self._require_sync()
            fences = self._send(("GET", fence) for fence in _FENCES)
            epoch = b"%d" % (max(int(fence or 0) for fence in fences) + 1)
            if not all(self._send(("EVAL", _RAISE_FENCE, 1, fence, epoch) for fence in _FENCES)):
                raise _replaced()
        self._epoch = epoch

    def holds_fence(self) -> bool:
        with self._answering():
            return self._epoch is not None and self._send([("GET", _FENCES[0])]) == [self._epoch]

    def read(self, space: str, keys: Sequence[bytes]) -> list[bytes | None]:
        batches = list(_batches(space, keys))
        with self._answering():
            answers = self._send(("MGET", *names) for _, _, names in batches)
        values: list[bytes | None] = [None] * len(keys)
        for (_, places, _), answer in zip(batches, answers, strict=True):
            for place, value in zip(places, answer, strict=True):
                values[place] = value
        return values

    def write(self, space: str, items: Items) -> None:
        # Writes across slots are not atomic, so the item that commits the others goes after them.
        with self._writing():
            self._require_sync()
            for part in (items[:-1], items[-1:]):
                self._change(_PUT, space, [key for key, _ in part], [value for _, value in part])

    def overwrite(self, space: str, items: Items) -> None:
        self.write(space, items)
        with self._answering():
            nodes = [self._cluster.get_redis_connection(n) for n in self._cluster.get_nodes()]
            if not _await_compactions(nodes):
                raise GontError("busy", "Kvrocks is compacting. Run this again when it is done.")
            for node in nodes:
                node.execute_command("COMPACT")
            # A large node goes on by itself.
            _await_compactions(nodes)

    def drop(self, space: str, batches: Iterable[Sequence[bytes]]) -> None:
        with self._writing():
            for keys in batches:
                self._change(_DELETE, space, keys)

    def clear_segments(self) -> None:
        self.drop(Space.SEGMENTS, [[WINDOWS_KEY], [CATALOGUE_KEY], [MANIFEST_KEY]])
        with self._writing():
            doomed = []
            for name in self._cluster.scan_iter(count=10_000):
                rest = name.partition(b"}")[2]
                if name.startswith(tuple(_PREFIXES[Space.SEGMENTS])):
                    doomed.append(rest[1:])
                if len(doomed) >= SHARDS * _KEYS_A_COMMAND:
                    self._change(_DELETE, Space.SEGMENTS, doomed)
                    doomed = []
            self._change(_DELETE, Space.SEGMENTS, doomed)

    def has_room(self, size: int) -> bool:
        """A node cannot say; one that is over its `max-db-size` refuses the write."""
        return True

    def witness(self, version: int | None = None) -> int:
        return self._witness(version)

    def reopen(self) -> None:
        """Connections mend themselves, and only a new fence lets writing go on."""

    def close(self) -> None:
        if cluster := self._connected:
            self._connected = None
            cluster.close()

    @property
    def _cluster(self) -> Any:
        self._connected = self._connected or RedisCluster.from_url(
            self._url,
            protocol=2,
            retry=Retry(NoBackoff(), 0),
            socket_timeout=_SECONDS,
            socket_connect_timeout=_SECONDS,
        )
        return self._connected

    def _send(self, commands: Iterable[tuple[Any, ...]]) -> list[Any]:
        """Commands of one slot each, pipelined to all their nodes at once."""
        cluster = self._cluster
        with cluster.pipeline() as pipeline:
            for command in commands:
                key = command[3 if command[0] == "EVAL" else 1]
                pipeline.execute_command(*command, target_nodes=cluster.get_node_from_key(key))
            return list(pipeline.execute())

    def _change(
        self, script: str, space: str, keys: Sequence[bytes], values: Sequence[bytes] = ()
    ) -> None:
        commands = (
            ("EVAL", script, len(names) + 1, _FENCES[shard], *names, self._epoch or b"")
            + (tuple(values[place] for place in places) if values else ())
            for shard, places, names in _batches(space, keys)
        )
        if not all(self._send(commands)):
            raise _replaced()

    def _require_sync(self) -> None:
        for node in self._cluster.get_primaries():
            found = self._cluster.get_redis_connection(node).config_get("rocksdb.write_options.*")
            for name, needed in _DURABLE.items():
                if found.get(name.decode()) != needed.decode():
                    raise GontError(
                        "not_durable",
                        f"Kvrocks at {node.name} could lose acknowledged documents. Put "
                        f"`{name.decode()} {needed.decode()}` in its kvrocks.conf and restart it.",
                    )

    @contextmanager
    def _answering(self) -> Iterator[None]:
        try:
            yield
        except (RedisError, RedisClusterException) as error:
            # The next call asks for the cluster's layout again: a replica may have taken over.
            self._connected = None
            raise unreachable(f"Kvrocks: {error}") from None

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            with self._answering():
                try:
                    yield
                except ResponseError as error:
                    raise write_failed(str(error)[-200:]) from None
        except BaseException:
            # A write that timed out may still arrive, and must not meet a later one.
            self._epoch = None
            raise


def _batches(space: str, keys: Sequence[bytes]) -> Iterator[tuple[int, list[int], list[bytes]]]:
    """For each command: its shard, its keys' places among `keys`, and their full names."""
    # A segment's keys begin with its number, so all segments can share one prefix.
    kind = Space(space.partition("/")[0])
    width, by_shard = _NEIGHBOURS[kind], defaultdict(list)
    for place, key in enumerate(keys):
        by_shard[zlib.crc32(key[:width]) % SHARDS].append(place)
    for shard, all_places in by_shard.items():
        prefix = _PREFIXES[kind][shard]
        for at in range(0, len(all_places), _KEYS_A_COMMAND):
            places = all_places[at : at + _KEYS_A_COMMAND]
            yield shard, places, [prefix + keys[place] for place in places]


def _await_compactions(nodes: Sequence[Any]) -> bool:
    deadline = time.monotonic() + _COMPACTION_SECONDS
    while any(node.info("rocksdb")["is_compacting"] == "yes" for node in nodes):
        if time.monotonic() > deadline:
            return False
        time.sleep(0.05)
    return True


def _replaced() -> GontError:
    return GontError(REPLACED, "Another process has become the index's writer. Try again.")
