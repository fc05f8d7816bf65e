"""Turns what is known of each link into a chance, and writes the lexicon.

A small network learns from aligned sentences how often a link is the one that a writer took.
It sees no word, only the links' features, so it serves words and languages that those lack.
"""

import json
from itertools import pairwise, permutations

import numpy as np
import torch
from scipy import sparse
from sklearn.preprocessing import normalize

from bench.detection_samples import sentences_of
from bench.paraphrase_samples import library, samples
from bench.paraphrase_split import essays, translations
from documents.text.tokeniser import split_words
from search.paraphrase.lexicon import CHANCE_BITS, MODEL, Lexicon
from training.paraphrase.links import Links

_LEAST_CHANCE, _MOST_LINKS = 0.01, 24
"""Links that are kept: the chance that each must have, and how many into one language."""
_SYNONYMS = 3
"""Multiplies a synonym's odds. Each is unlikely, as there are many, but any of them is evidence."""
_UNKNOWN_FREQUENCY = 3e-7
_KEPT_NEGATIVES, _FREE_WEIGHT = 0.15, 5


def _aligned_texts():
    """Whether the wording is free, and (rewritten, original) pieces that follow each other."""
    for record in translations(held_out=False):
        versions = {"/original": record["lines"], **record["versions"]}
        chosen = [name for name in versions if name.endswith(("original", "human", "-B"))]
        for one, other in permutations(chosen, 2):
            yield False, list(zip(versions[one], versions[other], strict=True))
    texts = library(held_out=False)
    for essay in essays(held_out=False):
        cases = [case for case in essay["cases"] if case["source"] in texts]
        ours = [essay["text"][case["start"] : case["end"]] for case in cases]
        theirs = [
            texts[case["source"]][case["source_start"] : case["source_end"]] for case in cases
        ]
        yield False, list(zip(ours, theirs, strict=True))
    for sample in samples(held_out=False):
        if sample.span and not sample.kind.startswith("translated by"):
            (start, end), source = sample.span, texts[sample.source]
            ours, theirs = sentences_of(sample.text), sentences_of(source[start:end])
            if len(ours) != len(theirs):
                ours, theirs = [sample.text, ""], [source[start:end], source[end : 2 * end - start]]
            yield (
                sample.kind.startswith(("rewritten", "retold")),
                list(zip(ours, theirs, strict=True)),
            )


def _trials(links: Links):
    """For links from a changed word: whether the original has the other end, and whether the
    piece after it has, which shows how often that happens by subject alone."""
    rows = {term: row for row, term in enumerate(links.terms.tolist())}
    starts = np.searchsorted(links.heads, np.arange(len(rows) + 1))
    trials = []

    def known(text):
        return {rows[term] for term in split_words(text).hashes.tolist() if term in rows}

    for is_free, pieces in _aligned_texts():
        sets = [tuple(map(known, each)) for each in pieces]
        for (ours, theirs), (_, beside) in pairwise([*sets, *sets[:1]]):
            if len(sets) < 2 or not theirs or not (changed := ours - theirs):
                continue
            tried = np.concatenate([np.arange(starts[row], starts[row + 1]) for row in changed])
            tails = links.tails[tried]
            language = np.bincount(links.languages[list(theirs)]).argmax()
            kept = (links.languages[tails] == language) & ~np.isin(tails, list(ours))
            for is_aligned, other in enumerate((beside, theirs)):
                is_there = np.isin(tails[kept], list(other))
                parts = tried[kept], is_there, is_aligned, len(other) + 1, is_free
                trial = np.stack(np.broadcast_arrays(*parts), 1).astype(np.int32)
                trials += [trial] * (_FREE_WEIGHT if is_free else 1)
    return np.vstack(trials)


def _network(*widths):
    layers = [
        each for pair in pairwise(widths) for each in (torch.nn.Linear(*pair), torch.nn.SiLU())
    ]
    return torch.nn.Sequential(*layers[:-1])


def link_chances(links: Links):
    trials, chance = _trials(links), np.random.default_rng(0)
    trials = trials[(trials[:, 1] == 1) | (chance.random(len(trials)) < _KEPT_NEGATIVES)]
    is_there, is_aligned, size, is_free = torch.from_numpy(trials[:, 1:]).float().T
    features = torch.column_stack((torch.from_numpy(links.features[trials[:, 0]]), is_free))
    weights = is_there + (1 - is_there) / _KEPT_NEGATIVES
    torch.manual_seed(0)
    network = _network(features.shape[1], 48, 16, 2)
    optimiser = torch.optim.AdamW(network.parameters(), 0.01, weight_decay=0.02)
    steps = 4000
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 0.01, total_steps=steps)
    for _ in range(steps):
        batch = torch.randint(len(features), (2048,))
        taken, by_subject = (network(features[batch]) - 5).T
        absent = torch.nn.functional.logsigmoid(-taken) * is_aligned[batch]
        absent = absent - by_subject.exp() * size[batch] / 12
        losses = torch.where(is_there[batch] > 0, -(-absent.expm1() + 1e-9).log(), -absent)
        optimiser.zero_grad()
        (losses * weights[batch]).mean().backward()
        optimiser.step()
        schedule.step()
    with torch.inference_mode():
        # Synonyms are wanted for free rewrites; translations are as often close as free.
        freedom = np.where(links.languages[links.heads] == links.languages[links.tails], 1, 0.5)
        parts = (torch.from_numpy(each).split(1 << 14) for each in (links.features, freedom))
        batches = (torch.column_stack(pair).float() for pair in zip(*parts, strict=True))
        return torch.cat([(network(each)[:, 0] - 5).sigmoid() for each in batches]).numpy()


def _packed_vectors(links, chances):
    """Each word is drawn towards its equivalents, and the directions are evened out."""
    linked = sparse.csr_matrix((chances, (links.heads, links.tails)), (len(links.terms),) * 2)
    vectors = normalize(links.vectors + normalize(linked @ links.vectors))
    weights = links.frequencies[:, None].astype(np.float32) ** 0.25
    vectors -= np.average(vectors, 0, weights[:, 0] ** 2)
    strengths, directions = np.linalg.eigh((vectors * weights).T @ (vectors * weights))
    vectors = normalize(vectors @ (directions / strengths**0.5)) * vectors.shape[1] ** 0.5
    quarters = np.split((np.clip(np.floor(vectors), -2, 1) + 2).astype(np.uint8), 4, 1)
    return sum(quarter << 2 * at for at, quarter in enumerate(quarters))


def lexicon_of(links: Links, chances):
    is_synonym = links.languages[links.heads] == links.languages[links.tails]
    chances = np.where(is_synonym, _SYNONYMS * chances / (1 + (_SYNONYMS - 1) * chances), chances)
    # A link to a word that most sentences have anyway is no evidence.
    kept = np.flatnonzero(chances > _LEAST_CHANCE + 10 * links.frequencies[links.tails])
    groups = links.heads[kept].astype(np.int64) << 8 | links.languages[links.tails[kept]]
    order = np.lexsort((-chances[kept], groups))
    kept, groups = kept[order], groups[order]
    kept = kept[np.arange(len(kept)) - np.searchsorted(groups, groups) < _MOST_LINKS]

    by_term = np.argsort(links.terms)
    rows = np.argsort(by_term) + 1
    heads, tails = rows[links.heads[kept]], rows[links.tails[kept]]
    levels = np.rint(np.sqrt(chances[kept]) * ((1 << CHANCE_BITS) - 1)).astype(np.int64)
    order = np.lexsort((-levels, heads))

    def column(values, unknown, kind):
        return np.concatenate([np.full_like(values[:1], unknown), values[by_term]]).astype(kind)

    terms = column(links.terms, 0, np.uint32)
    return Lexicon(
        terms=terms,
        frequencies=column(links.frequencies, _UNKNOWN_FREQUENCY, np.float32),
        languages=column(links.languages, -1, np.int8),
        is_name=column(links.is_name, True, np.bool_),
        vectors=column(_packed_vectors(links, chances), 0, np.uint8),
        link_starts=np.searchsorted(heads[order], np.arange(len(terms) + 1)).astype(np.int32),
        links=(tails << CHANCE_BITS | levels)[order].astype(np.uint32),
        buckets=np.searchsorted(terms >> 16, np.arange((1 << 16) + 1)).astype(np.int32),
    )


def write_lexicon(lexicon, codes):
    for name, array in lexicon._asdict().items():
        np.save(MODEL / f"{name}.npy", array)
    (MODEL / "languages.json").write_text(json.dumps(codes) + "\n")
