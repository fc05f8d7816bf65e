"""Make the lexicon: `python -m training.lexicon`. Needs the `training` extra."""

from collections import Counter
from dataclasses import asdict

import numpy as np
from sklearn.decomposition import TruncatedSVD
from sklearn.preprocessing import normalize

from bench.corpus import records
from documents.text.normal_forms import normal_form
from documents.text.tokeniser import split_words
from quality.lexicon import LEXICON_FILE, Lexicon
from training.fields import Fields, in_levels

BACKGROUND = {
    "ru": (
        "reuse/paraplag-sources-1 reuse/paraplag-sources-2 text/ru-news text/ru-official "
        "genre/styles-ru genre/ftd-ru genre/ftd-ru-hard"
    ),
    "en": "genre/core-en genre/ftd-en text/en-news text/en-papers pages/page-types",
    "zh": "genre/core-zh genre/core-zh-translated text/zh-papers",
}
SIZES = {"ru": 26_000, "en": 14_000, "zh": 14_000}
LETTERS = {"ru": ("а", "я"), "en": ("a", "z"), "zh": ("\u3400", "\u9fff")}
MEANING_SIZE = 64
LEVELS = 7
TRANSLATIONS = 8


def common_words(language):
    """The commonest content words: their hashes, spellings, and the share of texts with each."""
    texts = [record["text"] for name in BACKGROUND[language].split() for record in records(name)]
    holders, spellings = Counter(), {}
    for text in texts:
        words = split_words(text[:8000])
        terms, firsts = np.unique(words.hashes, return_index=True)
        holders.update(terms.tolist())
        spans = zip(words.starts[firsts].tolist(), words.ends[firsts].tolist(), strict=True)
        for term, (start, end) in zip(terms.tolist(), spans, strict=True):
            if holders[term] < 30:
                spellings.setdefault(term, Counter())[text[start:end].lower()] += 1
    first, last = LETTERS[language]
    found = []
    for term, count in holders.most_common():
        spelling = spellings[term].most_common(1)[0][0]
        word = normal_form(spelling) if language == "ru" else spelling
        if word and all(first <= letter <= last for letter in word if letter != "-"):
            found.append((term, word, count / len(texts)))
            if len(found) == SIZES[language]:
                break
    return found


def translate(vectors, russian_vectors, fields):
    """Each foreign word takes the fields of the Russian words nearest in meaning."""
    parts = []
    for batch in np.array_split(vectors, 20):
        likeness = batch @ russian_vectors.T
        nearest = np.argpartition(-likeness, TRANSLATIONS)[:, :TRANSLATIONS]
        weights = normalize(np.exp(15 * np.take_along_axis(likeness, nearest, 1)), "l1")
        parts.append(np.einsum("wt,wts->ws", weights, fields[nearest]))
    return np.vstack(parts)


def centred(vectors, words):
    """Shifted so that a text on nothing in particular sums to zero."""
    shares = np.array([share for _, _, share in words])
    return vectors - np.average(vectors, 0, shares * (-np.log(shares)) ** 1.5).astype(np.float32)


def build(words, encoded):
    """`words` and their `encoded` vectors are by language."""
    vectors = {name: normalize(centred(normalize(encoded[name]), words[name])) for name in words}
    terms, _, shares = zip(*words["ru"], strict=True)
    russian = Fields(terms, -np.log(shares)).fit(records("text/ru-papers"))
    foreign = {
        name: centred(translate(vectors[name], vectors["ru"], russian), words[name])
        for name in words.keys() - {"ru"}
    }
    fields = np.vstack([foreign.get(name, russian) for name in words])
    analysis = TruncatedSVD(MEANING_SIZE, random_state=0)
    meanings = analysis.fit_transform(np.vstack(list(vectors.values())))
    meanings = normalize(meanings / analysis.explained_variance_**0.25) * MEANING_SIZE**0.5
    fields, scales = in_levels(fields)
    hashes, _, shares = zip(*(word for language in words for word in words[language]), strict=True)
    terms, rows = np.unique(np.array(hashes, np.uint32), return_index=True)
    rarities = -np.log(shares)

    def column(values, unknown, kind):
        return np.concatenate([values[rows], np.full_like(values[:1], unknown)]).astype(kind)

    return Lexicon(
        terms=terms,
        rarities=column(rarities, rarities.max(), np.float16),
        meanings=column(np.clip(np.rint(meanings * 2), -LEVELS, LEVELS), 0, np.int8),
        fields=column(fields, 0, np.int8),
        field_scales=column(scales, 0, np.float16),
    )


if __name__ == "__main__":
    from training.encoder import encode

    common = {language: common_words(language) for language in SIZES}
    made = build(common, {name: encode([word for _, word, _ in common[name]]) for name in common})
    np.savez_compressed(LEXICON_FILE, **asdict(made))
