import pytest

from documents.model import Document
from documents.text.tokeniser import split_words
from indexer.access.opening import open_index
from indexer.contract import MAIN, CollectionKind
from indexer.submission import prepare
from search.check import check
from search.report.model import Options


class Library:
    """A real index, and checks against it."""

    def __init__(self, index, settings):
        self.index, self.settings = index, settings.check

    def collection(self, name, kind, keeps_text=True):
        self.index.add_collection(name, CollectionKind(kind), keeps_text)

    def add(self, text, collection=MAIN, name="source", **about):
        return self.add_all([Document(name, text, **about)], collection)[0]

    def add_all(self, documents, collection=MAIN):
        submissions = [prepare(each, split_words(each.text)) for each in documents]
        return [outcome.id for outcome in self.index.add(submissions, collection)]

    def check(self, text, index=None, settings=None, **options):
        document = text if isinstance(text, Document) else Document("essay", text)
        changed = self.settings.model_copy(update=settings)
        report = check(document, index or self.index, Options(**options), changed)
        assert_sound(report)
        return report


def assert_sound(report):
    """What holds of every report."""
    edges = [edge for block in report.blocks for edge in (block.start, block.end)]
    assert [0, *edges, report.length] == sorted([0, *edges, report.length])
    assert all(b.start < b.end and 0 <= b.source_start <= b.source_end for b in report.blocks)
    shares = [source.share_in_report for source in report.sources]
    assert shares == sorted(shares, reverse=True)
    assert sum(shares) == pytest.approx(report.borrowed + report.cited + report.own, abs=1e-3)
    assert sum(shares) + report.original == pytest.approx(1, abs=1e-3)
    assert all(each.share_in_report <= each.share_in_text for each in report.sources)


@pytest.fixture
def library(settings):
    with open_index(settings) as index:
        yield Library(index, settings)
