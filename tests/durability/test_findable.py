"""Whatever happens to the index, any 40 words of a live text are found, at a live place."""

import random
from dataclasses import dataclass

import pytest

from documents.model import Document
from gont.actions.verify import faults_in
from indexer.access.opening import open_index
from indexer.contract import GateVerdict
from tests.indexer.texts import submission, word
from tests.search.conftest import Library

WINDOW, STEPS = 40, 45
SMALL_WORDS = ["the", "of", "and", "in", "with", "from"]


@dataclass
class Seen:
    """One accepted text at one place."""

    words: list
    url: str
    collection: str
    id: int
    work: int
    """The document that it was added as, or that it is a duplicate of, however remotely."""


class World:
    def __init__(self, index, settings, seed):
        self.index, self.library, self.rng = index, Library(index, settings), random.Random(seed)
        self.seen, self.made = [], 0
        self.withdrawn_urls, self.withdrawn_works, self.erased = set(), set(), set()
        self.library.collection("essays", "submitted")

    def fresh(self, count):
        """A third are stop words, as in real prose. A sentence ends now and then."""
        made = []
        for _ in range(count):
            self.made += 1
            is_small = self.made % 3 == 0
            made.append(self.rng.choice(SMALL_WORDS) if is_small else word(self.made))
            made[-1] += "." if not is_small and self.rng.random() < 0.1 else ""
        return made

    def send(self, words, url=None, collection="main"):
        url = url or f"http://site{len(self.seen)}-{self.made}.test/"
        [outcome] = self.index.add([submission(" ".join(words), url, url=url)], collection)
        if outcome.verdict is GateVerdict.REFUSED:
            at_url = {each.work for each in self.seen if each.url == url}
            assert url in self.withdrawn_urls or at_url & self.withdrawn_works
            return
        [stored] = self.index.documents([outcome.id], self.index.version())
        self.seen.append(Seen(words, url, collection, stored.id, stored.supplements or stored.id))

    def add(self):
        self.send(self.fresh(self.rng.choice([60, 400, 900])))

    def revise(self, old):
        words, at = old.words, self.rng.randrange(len(old.words))
        cut, new = self.rng.choice([0, 0, 15]), self.fresh(self.rng.choice([20, 25, 45, 200]))
        url = self.rng.choice([old.url, None]) if old.collection == "main" else None
        self.send(words[:at] + new + words[at + cut :], url)

    def mirror(self, old):
        self.send(old.words)

    def excerpt(self, old):
        self.send(self.window(old, 60))

    def digest(self, old):
        for _ in range(self.rng.choice([1, 6])):
            self.send(self.fresh(50) + self.window(old, 80) + self.fresh(50))

    def hand_in(self, old):
        self.send(self.window(old, 50) + self.fresh(60), collection="essays")

    def withdraw_place(self, old):
        if old.id not in self.erased:
            self.index.withdraw_place(old.url, "asked")
            self.withdrawn_urls.add(old.url)

    def withdraw_work(self, old):
        self.index.withdraw(old.work, "asked")
        self.withdrawn_works.add(old.work)

    def undo(self, _):
        if self.withdrawn_urls and self.rng.random() < 0.6:
            self.withdrawn_urls.remove(url := self.rng.choice(sorted(self.withdrawn_urls)))
            self.index.reinstate_place(url)
        elif self.withdrawn_works:
            work = self.rng.choice(sorted(self.withdrawn_works))
            if any(
                each.work == work == each.id and each.url not in self.withdrawn_urls
                for each in self.seen
            ):
                self.withdrawn_works.remove(work)
                self.index.reinstate(work)

    def retire(self, old):
        self.index.retire_place(old.url)

    def erase(self, _):
        if papers := [each.id for each in self.seen if each.collection == "essays"]:
            self.erased.add(paper := self.rng.choice(papers))
            self.index.erase([paper], "test")

    def step(self):
        if len(self.seen) < 2 or self.rng.random() < 0.1:
            return self.add()
        growing = [self.revise] * 4 + [self.mirror, self.excerpt, self.digest, self.hand_in] * 2
        marking = [self.withdraw_place, self.withdraw_work, self.undo, self.retire, self.erase]
        return self.rng.choice(growing + marking + marking[:1])(self.rng.choice(self.seen))

    def window(self, seen, size):
        at = self.rng.randrange(max(len(seen.words) - size, 0) + 1)
        return seen.words[at : at + size]

    def look(self):
        excluded = {each.url for each in self.seen if self.rng.random() < 0.2}
        dead, gone = self.withdrawn_urls | excluded, self.withdrawn_works | self.erased
        live = [each for each in self.seen if each.url not in dead and each.work not in gone]
        for seen in self.rng.sample(self.seen, min(len(self.seen), 5)):
            window = self.window(seen, WINDOW)
            essay = Document("essay", " ".join(window))
            report = self.library.check(essay, exclude_urls=tuple(excluded))
            assert report.complete
            holding = {
                each.url for each in live if {*each.words}.intersection(window) - {*SMALL_WORDS}
            }
            for source in report.sources:
                assert source.urls and {source.name, *source.urls} <= holding
            if seen in live:
                # Up to seven keywords at either end may belong to another text, and name nothing.
                assert report.borrowed > 0.5, (seen.url, essay.text)


@pytest.mark.parametrize("seed", range(4))
def test_any_forty_words_of_a_live_text_are_found_at_a_live_place(small_segments, seed):
    with open_index(small_segments) as index:
        world = World(index, small_segments, seed)
        for _ in range(STEPS):
            world.step()
            world.look()
    assert list(faults_in(small_segments, lambda *_: None)) == []
