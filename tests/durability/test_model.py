"""Any order of operations, against the index written the plain way."""

import shutil
import tempfile
from contextlib import ExitStack
from pathlib import Path

import hypothesis
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from gont.actions.backup import back_up, restore
from gont.actions.verify import faults_in
from indexer.access.opening import open_index
from indexer.contract import GateVerdict
from settings.load import load_settings
from tests.indexer.model import PlainIndex, fingerprints, holders
from tests.indexer.texts import prose, submission, words

seeds = st.integers(0, 12)


def quiet(*_):
    pass


def variant(seed, kept):
    """A text that shares its first `kept` of 200 words with the others of its seed."""
    return prose(words(seed)[:kept] + words(f"{seed} {kept}")[kept:])


class Operations(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.root, self.opened = Path(tempfile.mkdtemp()), ExitStack()
        self.plain, self.restores = PlainIndex(), 0
        self.settings = load_settings(self.root / "data")
        self.reopen(True)

    def teardown(self):
        assert list(faults_in(self.settings, quiet)) == []
        self.opened.close()
        shutil.rmtree(self.root)

    @rule(chosen=st.lists(st.tuples(seeds, st.sampled_from([0, 100, 170, 190, 200])), max_size=6))
    def add(self, chosen):
        texts = [variant(*each) for each in chosen]
        # Names differ, as a withdrawn document is refused under its own.
        sent = [submission(t, f"{self.index.version()}-{n}") for n, t in enumerate(texts)]
        for content, outcome in zip(texts, self.index.add(sent), strict=True):
            overlaps = self.plain.overlaps(content)
            if max(overlaps.values(), default=0) >= 0.9:
                assert outcome.verdict is GateVerdict.DUPLICATE
                assert overlaps[outcome.id] == outcome.overlap == max(overlaps.values())
            else:
                assert outcome.verdict is GateVerdict.ADDED
                self.plain.keep(outcome.id, content)

    @precondition(lambda self: self.plain.documents)
    @rule(data=st.data(), undo=st.booleans())
    def withdraw(self, data, undo):
        number = data.draw(st.sampled_from(sorted(self.plain.documents)))
        if undo:
            self.index.reinstate(number)
            self.plain.withdrawn.discard(number)
        else:
            self.index.withdraw(number, "asked to")
            self.plain.withdrawn.add(number)
        assert self.index.text(number) == (self.plain.documents[number].text if undo else None)

    @rule(finish_merges=st.booleans())
    def reopen(self, finish_merges):
        self.opened.close()
        self.index = self.opened.enter_context(open_index(self.settings, finish_merges))

    @rule(go_on_in_the_copy=st.booleans())
    def backup(self, go_on_in_the_copy):
        back_up(self.index, self.settings, self.root / "backup", quiet)
        if go_on_in_the_copy:
            self.restores += 1
            self.settings = load_settings(self.root / f"copy-{self.restores}")
            restore(self.root / "backup", self.settings, quiet)
            self.reopen(True)

    @rule(seed=seeds, data=st.data())
    def look_up_as_of(self, seed, data):
        version = data.draw(st.integers(0, self.index.version()))
        asked = sorted(fingerprints(variant(seed, 200)))
        assert holders(self.index, asked, version) == self.plain.holders(asked, version)

    @invariant()
    def counts_agree(self):
        status, hidden = self.index.status(), len(self.plain.withdrawn)
        assert (status.documents, status.withdrawn) == (len(self.plain.documents) - hidden, hidden)


def test_any_order_of_operations_agrees_with_the_plain_model(small_segments):
    limits = hypothesis.settings(max_examples=8, stateful_step_count=30)
    run_state_machine_as_test(Operations, settings=limits)
