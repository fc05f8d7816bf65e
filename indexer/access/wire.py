"""Calls to the owner as bytes: MessagePack, read back by the called method's own annotations."""

import functools
import inspect
import logging
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import Any, Protocol, get_type_hints

import msgspec
import numpy as np

from base.errors import GontError
from indexer.contract import Index, IndexDamaged
from indexer.stores.store import Readable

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
WRITES = frozenset({"add", "add_collection", "note_vanished", "withdraw", "reinstate"})
METHODS = frozenset(name for name in dir(OwnedIndex) if not name.startswith("_"))
_ARRAY_TYPES = (np.uint64, np.int64, np.int32)


class Forwarding(ABC):
    """Has the methods of `OwnedIndex`, and hands each call to `_call`."""

    def __getattr__(self, method: str) -> Callable[..., Any]:
        if method not in METHODS:
            raise AttributeError(method)

        def call(*args: object, **named: object) -> Any:
            if named:
                signature = inspect.signature(getattr(OwnedIndex, method))
                args = signature.bind(None, *args, **named).args[1:]
            return self._call(method, args)

        return call

    @abstractmethod
    def _call(self, method: str, args: tuple[object, ...]) -> Any: ...


def answer_seconds(method: str) -> float:
    """How long a caller waits for another process. Work on the whole index may take days."""
    return 20 * 24 * 3600 if method in ("rederive_postings", "adopt") else 900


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
