"""How strongly each Russian word points to each field of knowledge."""

import tomllib
from pathlib import Path

import numpy as np
from scipy import sparse
from sklearn.linear_model import Ridge
from sklearn.preprocessing import normalize

from bench.corpus import records
from documents.text.tokeniser import split_words
from quality.topic.themes import FIELDS, RARITY_POWER

STARTING_WORDS = Path(__file__).with_name("written") / "fields.toml"
DISCIPLINES = {"it": "computing", "journalism": "media"}
"""The labels of `text/ru-papers` that are not the names of fields."""
ESSAYS_A_FIELD = 60
WORDS_WEIGHT, PAPER_WEIGHT = 10, 4
LEVELS = 7


class Fields:
    """A field's examples are the essays that hold most of its starting words."""

    def __init__(self, terms, rarities):
        self.columns = {term: column for column, term in enumerate(terms)}
        self.importance = np.asarray(rarities, np.float32) ** RARITY_POWER
        starting = tomllib.loads(STARTING_WORDS.read_text("utf-8"))
        named = normalize(self._rows(starting[field] for field in FIELDS).sign())
        sources = records("reuse/paraplag-sources-1") + records("reuse/paraplag-sources-2")
        essays = self._rows(record["text"][:20_000] for record in sources)
        scores = (essays @ named.T).toarray()
        chosen = [
            row
            for field, column in enumerate(scores.T)
            for row in [row for row in np.argsort(-column) if scores[row].argmax() == field][
                :ESSAYS_A_FIELD
            ]
        ]
        self.rows = sparse.vstack([named, essays[chosen]])
        self.fields = [*range(len(FIELDS)), *scores[chosen].argmax(1)]
        self.weights = [WORDS_WEIGHT] * len(FIELDS) + [1] * len(chosen)

    def fit(self, papers):
        """A row for each word. A paper's label names a family; its words choose the field in it."""
        plain = _regress(self.rows, self.fields, self.weights)
        if not papers:
            return plain
        rows = self._rows(paper["text"] for paper in papers)
        families = np.array(list(FIELDS.values()))
        fields = [
            np.where(families == FIELDS[DISCIPLINES.get(paper["label"], paper["label"])], row, -9)
            for paper, row in zip(papers, rows @ plain, strict=True)
        ]
        return _regress(
            sparse.vstack([self.rows, rows]),
            [*self.fields, *np.argmax(fields, 1)],
            self.weights + [PAPER_WEIGHT] * len(papers),
        )

    def _rows(self, texts):
        rows = []
        for text in texts:
            terms, counts = np.unique(split_words(text).hashes, return_counts=True)
            columns = np.array([self.columns.get(term, -1) for term in terms.tolist()], np.int32)
            counts, columns = counts[columns >= 0], columns[columns >= 0]
            weights = (1 + np.log(counts)) * self.importance[columns]
            shape = 1, len(self.columns)
            rows.append(sparse.csr_array((weights, columns, [0, len(columns)]), shape))
        return normalize(sparse.vstack(rows))


def _regress(rows, fields, weights):
    targets = np.eye(len(FIELDS))[fields]
    fitted = Ridge(2, solver="cholesky", fit_intercept=False).fit(rows, targets, np.array(weights))
    return fitted.coef_.T - fitted.coef_.mean(0)[:, None]


def in_levels(vectors):
    """Small integers, which compress well, and the scale of each row."""
    scales = np.abs(vectors).max(1) / LEVELS + 1e-9
    return np.rint(vectors / scales[:, None]), scales * 1000
