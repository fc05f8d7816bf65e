"""Stored bytes: what must never change unnoticed, and parsers that must survive any input."""

import contextlib
from dataclasses import fields

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from base.errors import GontError
from documents.text.tokeniser import split_words
from indexer.access import wire
from indexer.access.opening import open_index
from indexer.contract import IndexDamaged
from indexer.fingerprints import recipe
from indexer.log.records import pack_words, unpack_words
from indexer.log.texts import pack_text, unpack_text
from indexer.postings.manifest import read_manifest
from indexer.postings.segments import read_postings
from indexer.stores.store import seal, unseal
from tests.indexer.model import finds
from tests.indexer.texts import submission, text


def test_the_recipe_is_pinned():
    """If this fails, indexes must be rebuilt: raise `REVISION` and say so in the changelog."""
    assert recipe.current_recipe() == {
        "revision": "1",
        "pymorphy3": "2.0.6",
        "pymorphy3-dicts-ru": "2.4.417150.4580142",
        "pystemmer": "3.1.0",
        "rjieba": "0.2.2",
        "russian sample": "419c1a79a55cb9f0",
        "english sample": "d04e6bc215156c06",
        "chinese sample": "8c1708cc5dfd8e3f",
    }


def test_an_index_of_another_recipe_is_refused(small_segments, monkeypatch):
    with open_index(small_segments) as index:
        index.add([submission(text(1))])
    changed = {**recipe.current_recipe(), "russian sample": "0"}
    monkeypatch.setattr(recipe, "current_recipe", lambda: changed)
    with open_index(small_segments) as index:
        assert index.status().documents == 1
        for use in (lambda: finds(index, text(1)), lambda: index.add([submission(text(2))])):
            with pytest.raises(GontError, match=r"russian sample.*gont rebuild"):
                use()


@given(st.text(), st.integers(0, 70_000))
def test_words_and_text_come_back_as_they_were(content, gap):
    content = f"{content} слово{' ' * gap}word. 研究{content}\ud800"
    words = split_words(content)
    unpacked = unpack_words(pack_words(words))
    for field in fields(words):
        assert np.array_equal(getattr(words, field.name), getattr(unpacked, field.name))
    assert unpack_text(pack_text(content)) == content


@given(st.integers(0, 400), st.integers(0, 9), st.binary(max_size=9))
def test_mangled_words_are_refused_or_stay_inside_their_arrays(at, cut, junk):
    packed = pack_words(split_words(text(1, 40)))
    with contextlib.suppress(ValueError):
        words = unpack_words(packed[:at] + junk + packed[at + cut :])
        assert len(words.hashes) == len(words.starts) == words.sentence_bounds.max()


@given(st.binary(min_size=1), st.data())
def test_a_seal_notices_any_flipped_bit_and_any_other_key(value, data):
    key, sealed = seal(b"key", value)
    assert unseal(key, sealed, "it") == value
    bit = data.draw(st.integers(0, 8 * len(sealed) - 1))
    flipped = (int.from_bytes(sealed) ^ 1 << bit).to_bytes(len(sealed))
    for other_key, other in ((key, flipped), (key, sealed[:-1]), (b"kez", sealed), (key, None)):
        with pytest.raises(IndexDamaged):
            unseal(other_key, other, "it")


def test_a_mangled_block_is_always_noticed(index):
    index.add([submission(text(1, 600))])
    [run] = read_manifest(index).segments
    whole = range(1 << 46)

    @given(st.integers(0, 3), st.integers(0, 2000), st.integers(0, 40), st.binary(max_size=40))
    def mangle(block, at, cut, junk):
        class Mangled:
            def read(self, space, keys):
                values = index.read(space, keys)
                values[block] = values[block][:at] + junk + values[block][at + cut :]
                return values

        with contextlib.suppress(IndexDamaged):
            assert np.array_equal(
                read_postings(Mangled(), run, whole), read_postings(index, run, whole)
            )

    mangle()


def test_a_mangled_call_gets_an_answer_and_harms_nothing(index):
    call = wire.encode_call("add", ([submission(text(1, 30))], "main"))

    @given(st.integers(0, len(call)), st.integers(0, 9), st.binary(max_size=9))
    def mangle(at, cut, junk):
        reply = wire.answer(index, call[:at] + junk + call[at + cut :])
        try:
            wire.decode_answer("add", reply)
        except GontError as error:
            assert error.code in {"bad_call", "unknown_collection"}

    mangle()
    [outcome] = index.add([submission(text(2))])
    assert finds(index, text(2)) == [outcome.id]
