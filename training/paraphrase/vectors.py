"""A vector for each keyword, and each keyword's nearest neighbours."""

import numpy as np
import torch
from sklearn.preprocessing import normalize

from documents.text.normal_forms import normal_form
from training.encoder import encode
from training.paraphrase.inputs import cached, locate

WIDTH = 256
_BATCH, _GROUP = 512, 32


def whitened(vectors, width=WIDTH):
    """The main directions, nearly evened out: an encoder crowds single words into a narrow cone."""
    strengths, directions = np.linalg.eigh(vectors.T @ vectors)
    return normalize(vectors @ (directions[:, -width:] / strengths[-width:] ** 0.35))


def encoded(vocabularies, encoder):
    """Each language is centred by itself, which takes the language out of the meaning."""
    parts = [
        normalize(cached(encode, [keyword.spelling for keyword in keywords], encoder))
        for keywords in vocabularies
    ]
    return whitened(np.vstack([part - part.mean(0) for part in parts]))


def monolingual(language, keywords):
    """Vectors from the language's own text, if it has any. They know rare words best."""
    vectors = np.zeros((len(keywords), WIDTH), np.float32)
    if "vectors" in language:
        from navec import Navec

        table = Navec.load(locate(language["vectors"]))
        rows = {keyword.spelling.lower(): row for row, keyword in enumerate(keywords)}
        sums = np.zeros((len(keywords), table.pq.dim), np.float32)
        for word, vector in zip(table.vocab.words, table.pq.unpack(), strict=True):
            if (row := rows.get(normal_form(word))) is not None:
                sums[row] += vector
        known = sums.any(1)
        sums = normalize(sums[known])
        vectors[known] = whitened(sums - sums.mean(0))
    return vectors


def nearest(vectors, among, count):
    """For each vector, the rows of `among` that are closest, and the cosines, best first."""
    padded = np.pad(among, ((0, -len(among) % _GROUP), (0, 0)))
    targets, groups = torch.from_numpy(padded).bfloat16(), len(padded) // _GROUP
    rows, cosines = [], []
    for batch in torch.from_numpy(vectors).bfloat16().split(_BATCH):
        # Only the best groups of columns are sorted, which is many times quicker than all.
        likeness = batch @ targets.T
        best = likeness.view(len(batch), _GROUP, groups).amax(1).float().topk(count).indices
        columns = (best[:, None, :] + groups * torch.arange(_GROUP)[:, None]).flatten(1)
        top = likeness.gather(1, columns).float().topk(count)
        rows.append(columns.gather(1, top.indices).clamp(max=len(among) - 1))
        cosines.append(top.values)
    return torch.cat(rows).numpy().astype(np.int32), torch.cat(cosines).numpy()
