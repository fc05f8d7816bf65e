"""Which keywords may stand for which, and what each source of knowledge says of each such link."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize

from base.jit import allocating_kernel
from training.paraphrase.dictionaries import read_dictionary
from training.paraphrase.parallel import read_parallel
from training.paraphrase.vectors import encoded, monolingual, nearest, whitened
from training.paraphrase.vocabulary import vocabulary_of

_NEIGHBOURS, _OWN_NEIGHBOURS = 20, 40
_CROWD = 5
"""A link counts for less if this many neighbours are as close: some words are near everything."""


class Links(NamedTuple):
    terms: np.ndarray
    languages: np.ndarray
    frequencies: np.ndarray
    is_name: np.ndarray
    vectors: np.ndarray
    """These five have a row for each keyword, and the next three for each link."""
    heads: np.ndarray
    tails: np.ndarray
    features: np.ndarray


def candidate_links(sources):
    dictionaries, spellings = [], {}
    for dictionary in sources["dictionaries"]:
        strengths, spelt = read_dictionary(dictionary)
        dictionaries.append(strengths)
        # A thesaurus is full of words that nobody uses.
        spellings |= spelt if len(set(dictionary["languages"])) > 1 else {}
    vocabularies = [vocabulary_of(each, spellings) for each in sources["languages"].values()]
    keywords = [keyword for each in vocabularies for keyword in each]
    terms, _, frequencies, is_name = map(np.array, zip(*keywords, strict=True))
    languages = np.repeat(np.arange(len(vocabularies)), list(map(len, vocabularies)))
    # Two languages may claim one hash. The commoner word keeps it.
    commonest = np.argsort(-frequencies, kind="stable")
    kept = np.sort(commonest[np.unique(terms[commonest], return_index=True)[1]])
    terms, frequencies, is_name, languages = (
        each[kept] for each in (terms, frequencies, is_name, languages)
    )
    rows = {term: row for row, term in enumerate(terms.tolist())}

    listed = _matrix(dictionaries, rows)
    listed = listed.maximum(listed.T)
    aligned = _matrix([read_parallel(each["folders"]) for each in sources["parallel"]], rows)
    # Among a word's equivalents, the common ones are the likely ones.
    likely = normalize(listed.multiply(frequencies**0.3).tocsr(), "l1")
    foreign = normalize(
        _where(likely + aligned, lambda a, b, _: languages[a] != languages[b]), "l1"
    )
    pivoted = _where(foreign @ foreign, lambda _a, _b, value: value > 0.01)

    spaces = [encoded(vocabularies, encoder)[kept] for encoder in sources["encoders"]]
    own = np.vstack(list(map(monolingual, sources["languages"].values(), vocabularies)))[kept]
    joint = whitened(np.hstack([space / (1 + rank / 2) for rank, space in enumerate(spaces)]))
    joint = normalize(joint + 0.6 * (foreign @ joint) + 0.3 * (likely @ joint)).astype(np.float32)

    near, crowding = _neighbours(joint, own, languages)
    heads, tails = (
        near + _where(likely + aligned + pivoted, lambda *link: link[2] > 0.015)
    ).nonzero()
    heads, tails = heads[heads != tails], tails[heads != tails]

    def of(matrix):
        return np.sqrt(np.asarray(matrix.tocsr()[heads, tails], np.float32).ravel())

    cosine, rarity = _cosines(joint, heads, tails), -np.log(frequencies) / 5 - 2
    is_listed = foreign.getnnz(1) > 0
    columns = [
        *(_cosines(space, heads, tails) for space in (*spaces, own)),
        cosine,
        3 * (cosine - crowding[heads, languages[tails]]),
        3 * (cosine - crowding[tails, languages[heads]]),
        *map(of, (listed, likely, likely.T, aligned, aligned.T, pivoted, pivoted.T)),
        *(each[end] for each in (rarity, is_name, is_listed) for end in (heads, tails)),
        own.any(1)[heads] & own.any(1)[tails],
        terms[heads] >> 16 == terms[tails] >> 16,
        languages[heads] == languages[tails],
    ]
    features = np.stack([column.astype(np.float16) for column in columns], 1)
    return Links(terms, languages, frequencies, is_name, joint, heads, tails, features)


def _matrix(tables, rows):
    """The strongest of the tables' values for each pair of known keywords."""
    total = sparse.csr_matrix((len(rows), len(rows)), dtype=np.float32)
    for table in tables:
        known = [
            (value, rows[a], rows[b]) for (a, b), value in table.items() if a in rows and b in rows
        ]
        values, heads, tails = zip(*known, strict=True)
        total = total.maximum(sparse.csr_matrix((values, (heads, tails)), total.shape, np.float32))
    return total


def _where(matrix, is_kept):
    cells = matrix.tocoo()
    kept = is_kept(cells.row, cells.col, cells.data)
    return sparse.csr_matrix((cells.data[kept], (cells.row[kept], cells.col[kept])), cells.shape)


def _neighbours(joint, own, languages):
    """Each keyword's neighbours in each language, and how close the closest of them are."""
    edges = np.searchsorted(languages, np.arange(languages.max() + 2))
    crowding, heads, tails = np.zeros((len(joint), len(edges) - 1), np.float32), [], []
    for language, (low, high) in enumerate(pairwise(edges)):
        found, cosines = nearest(joint, joint[low:high], _NEIGHBOURS)
        crowding[:, language] = cosines[:, 1 : 1 + _CROWD].mean(1)
        both = (
            np.hstack((joint[low:high], own[low:high])) if own[low:high].any() else joint[low:high]
        )
        synonyms = nearest(both, both, _OWN_NEIGHBOURS)[0]
        for first, table in ((0, found), (low, synonyms)):
            heads.append(np.repeat(np.arange(len(table)) + first, table.shape[1]))
            tails.append(table.ravel() + low)
    heads, tails = np.concatenate(heads), np.concatenate(tails)
    near = sparse.csr_matrix((np.ones(len(heads), np.float32), (heads, tails)), (len(joint),) * 2)
    return near + near.T, crowding


@allocating_kernel
def _cosines(vectors, heads, tails):
    cosines = np.empty(len(heads), np.float32)
    for link in range(len(heads)):
        cosines[link] = np.dot(vectors[heads[link]], vectors[tails[link]])
    return cosines
