"""Checks each text with a scorer that never saw it."""

import zlib
from unittest.mock import patch

import msgspec

from base.errors import DocumentError
from documents.model import Document
from indexer.access.opening import open_index
from search.check import check, compare
from search.report.model import Options
from settings.check import CheckSettings
from settings.load import load_settings
from training.alignment import examples, train


def fold_of(name, folds):
    return zlib.crc32(name.encode()) % folds


class CrossValidation:
    """Stands in for `bench.detection.Command`. A made-up text has the name of its origin."""

    def __init__(self, scorers):
        self.scorers = scorers

    @classmethod
    def trained(cls, folds):
        known = list(examples())
        others = ([e for e in known if fold_of(e.name, folds) != fold] for fold in range(folds))
        return cls(list(map(train, others)))

    def check(self, data, texts):
        with open_index(load_settings(data)) as index:
            return [self._run(check, Document(text["id"], text["text"]), index) for text in texts]

    def compare(self, pairs, texts):
        documents = {name: Document(name, text) for name, text in texts.items()}
        return [self._run(compare, documents[p["susp"]], documents[p["src"]]) for p in pairs]

    def _run(self, work, document, against):
        scorer = self.scorers[fold_of(document.name, len(self.scorers))]
        with patch("search.alignment.aligner.shipped_scorer", lambda: scorer):
            try:
                return msgspec.to_builtins(work(document, against, Options(), CheckSettings()))
            except DocumentError as error:
                return {"error": error.code}
