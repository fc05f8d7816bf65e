"""Imitations of thorough rewrites and free retellings, made of real papers with the lexicon.

They are not prose. They show the scorer many faint, orderly matches amid a real subject's terms,
of which the written examples are too few.
"""

from itertools import pairwise

from bench.corpus import records
from bench.detection_samples import SOURCES
from bench.paraphrase_samples import PAPERS, Sample, hosted, library
from bench.paraphrase_split import is_held_out
from documents.text.tokeniser import split_words
from search.paraphrase.lexicon import CHANCE_BITS, language_codes, shipped_lexicon
from training.paraphrase.examples import Example

_COUNTS = {SOURCES[0]: ("ru", 250), PAPERS["ru"]: ("ru", 300), PAPERS["en"]: ("en", 300)}
_FOREIGN_SHARE = 0.25
_OTHER = {"ru": "en", "en": "ru"}


class _Imitator:
    def __init__(self, texts, chance):
        self._lexicon, self._chance = shipped_lexicon(), chance
        self._spellings, self._common = {}, {code: [] for code in language_codes()}
        for text in texts:
            words = split_words(text)
            rows = self._lexicon.rows_of(words.hashes).tolist()
            for row, start, end in zip(
                rows, words.starts.tolist(), words.ends.tolist(), strict=True
            ):
                self._spellings.setdefault(row, text[start:end].lower())
                if self._lexicon.frequencies[row] > 1e-4:
                    self._common[language_codes()[self._lexicon.languages[row]]].append(row)

    def rewrite(self, text, language, is_foreign):
        words, chance = split_words(text), self._chance
        rows, freedom = self._lexicon.rows_of(words.hashes).tolist(), chance.uniform(0.7, 1.3)
        sentences = []
        for first, last in pairwise(words.sentence_bounds):
            placed = []
            for at in range(first, last):
                is_name = self._lexicon.is_name[rows[at]]
                if chance.random() < (0.3 if is_name else 0 if is_foreign else 0.09 / freedom):
                    word = text[words.starts[at] : words.ends[at]]
                else:
                    word = self._spellings[self._instead_of(rows[at], language, freedom)]
                placed.append((at + chance.gauss(0, 3), word))
            kept = [word for _, word in sorted(placed) if chance.random() < 0.92]
            if len(kept) > 12 and chance.random() < 0.5:
                kept[len(kept) // 2] += "."
            sentences.append(" ".join(kept) + chance.choice(".....,"))
        return " ".join(sentences)[:-1] + "."

    def _instead_of(self, row, language, freedom):
        """An equivalent, an equivalent of that, and so on, or a common word with no link at all."""
        lexicon, chance, wanted = self._lexicon, self._chance, language_codes().index(language)
        if chance.random() < 0.38 * freedom:
            return chance.choice(self._common[language])
        for _ in range(chance.choice((1, 1, 2, 2, 3))):
            links = [
                (link >> CHANCE_BITS, link % (1 << CHANCE_BITS))
                for link in lexicon.links[
                    lexicon.link_starts[row] : lexicon.link_starts[row + 1]
                ].tolist()
                if lexicon.languages[link >> CHANCE_BITS] == wanted
                and link >> CHANCE_BITS in self._spellings
            ]
            if not links:
                return chance.choice(self._common[language])
            [row] = chance.choices(*zip(*links, strict=True))
        return row


def imitations(chance):
    indexed = library(held_out=False)
    sets = {
        name: [
            each for each in records(name) if each["id"] in indexed and not is_held_out(each["id"])
        ]
        for name in _COUNTS
    }
    imitator = _Imitator([each["text"] for own in sets.values() for each in own[:200]], chance)
    for name, (language, count) in _COUNTS.items():
        for record in chance.choices(
            [each for each in sets[name] if len(each["text"]) > 4000], k=count
        ):
            words, is_foreign = (
                split_words(text := record["text"]),
                chance.random() < _FOREIGN_SHARE,
            )
            start = int(
                chance.choice(words.sentence_starts[: len(words.sentence_starts) * 2 // 3 + 1])
            )
            end = int(
                words.sentence_ends[
                    min(words.sentence_ends.searchsorted(start + 520), len(words.sentence_ends) - 1)
                ]
            )
            if end - start < 1000:
                written = _OTHER[language] if is_foreign else language
                passage = imitator.rewrite(text[start:end], written, is_foreign)
                host = hosted(Sample("", written, passage, "", None, ""), False, chance)
                spans = [(case["start"], case["end"]) for case in host["cases"]]
                yield Example("imitation", record["id"], host["text"], spans, [text])
