"""Translation probabilities from parallel text, by IBM Model 1."""

import lxml.html
import numpy as np

from documents.text.tokeniser import split_words
from training.paraphrase.inputs import locate

_LONGEST = 40
_ROUNDS = 5
_SMOOTHING = 2.0
"""Added to each word's count, so that a word that was seen once proves little."""


def _paragraphs(file):
    if file.suffix == ".txt":
        return file.read_text(encoding="utf-8-sig").splitlines()
    page = lxml.html.fromstring(file.read_bytes())
    return [each.text_content() for each in page.xpath("//p[@id] | //div[@class='para']")]


def _pairs(folders):
    """Files of one name are parallel, by lines or by paragraphs. Untranslated ones are left out."""
    ours, theirs = map(locate, folders)
    pairs = set()
    for file in sorted((*ours.rglob("*.html"), *ours.rglob("*.txt"))):
        if (other := theirs / file.relative_to(ours)).exists():
            sides = _paragraphs(file), _paragraphs(other)
            if len(sides[0]) == len(sides[1]):
                pairs.update(zip(*sides, strict=True))
    for pair in sorted(pairs):
        one, other = (np.unique(split_words(text).hashes) for text in pair)
        is_translated = 2 * len(np.intersect1d(one, other)) < min(len(one), len(other))
        if is_translated and max(len(one), len(other)) <= _LONGEST:
            yield one, other


def _model_one(pairs):
    given = np.concatenate([np.tile(np.append(one, 0), len(other)) for one, other in pairs])
    made = np.concatenate([np.repeat(other, len(one) + 1) for one, other in pairs])
    sizes = np.concatenate([np.full(len(other), len(one) + 1) for one, other in pairs])
    token = np.repeat(np.arange(len(sizes)), sizes)
    links, link = np.unique(given.astype(np.uint64) << 32 | made, return_inverse=True)
    word = np.unique(links >> 32, return_inverse=True)[1]
    chances = np.ones(len(links))
    for _ in range(_ROUNDS):
        shares = chances[link]
        counts = np.bincount(link, shares / np.bincount(token, shares)[token])
        chances = counts / (np.bincount(word, counts)[word] + _SMOOTHING)
    kept = chances > 0.02
    ends = zip((links[kept] >> 32).tolist(), (links[kept] & 0xFFFFFFFF).tolist(), strict=True)
    return dict(zip(ends, chances[kept].tolist(), strict=True))


def read_parallel(folders):
    """For pairs of keywords, in both directions: the chance that the second renders the first."""
    pairs = list(_pairs(folders))
    return _model_one(pairs) | _model_one([pair[::-1] for pair in pairs])
