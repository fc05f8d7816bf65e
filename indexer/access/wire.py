"""Calls to the owner as bytes: MessagePack, read back by the called method's own annotations."""

import functools
import inspect
import logging
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import Any, Concatenate, ParamSpec, Protocol, TypeVar, get_type_hints

import msgspec
import numpy as np

from base.errors import GontError
from indexer.contract import Index, IndexDamaged, IndexIntake
from indexer.stores.store import Readable

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

logger = logging.getLogger(__name__)


class OwnedIndex(Index, Readable, Protocol):
    """The index, with what maintenance needs of its owner."""

    def rederive_postings(self) -> None:
        """Throw the postings away and derive them from the log again."""

    def adopt(self, generation: int) -> None:
        """Bring a rebuilt index up to date, and go on in it."""

    def greet(self, versions: dict[str, str]) -> None:
        """Refuse a client whose hashes would differ from the owner's."""


MEDIA_TYPE = "application/vnd.msgpack"
WRITES = frozenset(
    {"add", "add_collection", "note_vanished", "retire_place", "erase"}
    | {"withdraw", "reinstate", "discard", "withdraw_place", "reinstate_place"}
    | {"withdraw_place_of"}
)
METHODS = frozenset(name for name in dir(OwnedIndex) if not name.startswith("_"))
_ARRAY_TYPES = (np.uint64, np.int64, np.int32)


def _forwarded(
    declared: Callable[Concatenate[Any, Arguments], Result],
) -> Callable[Concatenate["ForwardingIntake", Arguments], Result]:
    """A method of the declared signature that hands its call to `_call`."""
    signature = inspect.signature(declared)

    def forward(
        self: "ForwardingIntake", /, *args: Arguments.args, **named: Arguments.kwargs
    ) -> Result:
        given: tuple[object, ...] = args
        if named:
            bound = signature.bind(self, *args, **named)
            bound.apply_defaults()
            given = bound.args[1:]
        result: Result = self._call(declared.__name__, given)
        return result

    return forward


class ForwardingIntake(ABC):
    """An `IndexIntake` whose calls are carried out elsewhere."""

    add = _forwarded(IndexIntake.add)
    note_vanished = _forwarded(IndexIntake.note_vanished)
    retire_place = _forwarded(IndexIntake.retire_place)
    version = _forwarded(IndexIntake.version)
    collections = _forwarded(IndexIntake.collections)

    @abstractmethod
    def _call(self, method: str, args: tuple[object, ...]) -> Any: ...


class ForwardingIndex(ForwardingIntake):
    """An `OwnedIndex` whose calls are carried out elsewhere."""

    add_collection = _forwarded(Index.add_collection)
    withdraw = _forwarded(Index.withdraw)
    reinstate = _forwarded(Index.reinstate)
    discard = _forwarded(Index.discard)
    withdraw_place = _forwarded(Index.withdraw_place)
    reinstate_place = _forwarded(Index.reinstate_place)
    withdraw_place_of = _forwarded(Index.withdraw_place_of)
    erase = _forwarded(Index.erase)
    erasures = _forwarded(Index.erasures)
    later_holders = _forwarded(Index.later_holders)
    documents_numbered = _forwarded(Index.documents_numbered)
    documents_in = _forwarded(Index.documents_in)
    withdrawn = _forwarded(Index.withdrawn)
    status = _forwarded(Index.status)
    holders = _forwarded(Index.holders)
    similar_windows = _forwarded(Index.similar_windows)
    library = _forwarded(Index.library)
    documents = _forwarded(Index.documents)
    documents_at = _forwarded(Index.documents_at)
    text = _forwarded(Index.text)
    read = _forwarded(OwnedIndex.read)
    rederive_postings = _forwarded(OwnedIndex.rederive_postings)
    adopt = _forwarded(OwnedIndex.adopt)
    greet = _forwarded(OwnedIndex.greet)


def answer_seconds(method: str) -> float:
    """How long a caller waits for another process. Work on the whole index may take days."""
    return 20 * 24 * 3600 if method in ("rederive_postings", "adopt", "erase") else 900


def encode_call(method: str, args: Sequence[object]) -> bytes:
    return _encode((method, args))


def answer(index: object, call: bytes, allowed: frozenset[str] = METHODS) -> bytes:
    """Run an encoded call, and encode its result or its error."""
    try:
        method, args = _decode_call(call, allowed)
        return _encode((getattr(index, method)(*args), None))
    except IndexDamaged as error:
        return _encode((None, (error.code, error.fault)))
    except GontError as error:
        return _encode((None, (error.code, error.message)))
    except Exception as error:
        logger.exception("A call to the index failed")
        return _encode((None, ("index_failed", f"The index's owner failed: {error!r}")))


def decode_answer(method: str, data: bytes) -> Any:
    result, error = _answer(data)
    if error is not None:
        raise IndexDamaged(error[1]) if error[0] == "index_damaged" else GontError(*error)
    return _decoders(method)[-1].decode(result)


def _decode_call(call: bytes, allowed: frozenset[str]) -> tuple[str, list[Any]]:
    try:
        method, args = _call(call)
        if method not in allowed:
            raise ValueError(f"no method {method}")
        return method, [d.decode(arg) for d, arg in zip(_decoders(method), args, strict=False)]
    except (ValueError, RecursionError) as error:
        raise GontError("bad_call", f"The index cannot read this call: {error}") from None


@functools.cache
def _decoders(method: str) -> list[msgspec.msgpack.Decoder[Any]]:
    """One for each argument, then one for the result."""
    hints = get_type_hints(getattr(OwnedIndex, method)).values()
    return [msgspec.msgpack.Decoder(hint, ext_hook=_array_from, dec_hook=_as_is) for hint in hints]


def _array_to(value: Any) -> object:
    if isinstance(value, np.ndarray):
        return msgspec.msgpack.Ext(
            _ARRAY_TYPES.index(value.dtype), np.ascontiguousarray(value).data
        )
    return value.item()


def _array_from(code: int, data: memoryview) -> np.ndarray:
    if not 0 <= code < len(_ARRAY_TYPES):
        raise ValueError(f"no array type {code}")
    return np.frombuffer(data, _ARRAY_TYPES[code]).copy()


def _as_is(_: type, value: object) -> object:
    return value


_encode = msgspec.msgpack.Encoder(enc_hook=_array_to).encode
_call = msgspec.msgpack.Decoder(tuple[str, list[msgspec.Raw]]).decode
_answer = msgspec.msgpack.Decoder(tuple[msgspec.Raw, tuple[str, str] | None]).decode
