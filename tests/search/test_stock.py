"""A stock phrase is short, and common among independent works."""

import random

import pytest

from documents.model import Document
from tests.indexer.texts import text

SOURCE = text("source", 360)
SENTENCES = [f"{each.strip()}." for each in SOURCE.split(".")[:-1]]
PHRASE = f"{SENTENCES[20][:-1]} {SENTENCES[21]}"
"""Eighteen words."""


def among_own_words(*sentences):
    return " ".join(f"{text(f'own {at}', 45)} {each}" for at, each in enumerate(sentences))


def holders(library, content, count=6, **about):
    made = (
        Document("page", f"{text(n, 90)} {content} {text(n + 1000, 90)}", **about)
        for n in range(count)
    )
    return library.add_all(made)


def test_a_phrase_of_independent_works_is_set_aside_and_shown(library):
    holders(library, PHRASE)
    essay = among_own_words(PHRASE)
    report = library.check(essay)
    assert report.sources == [] and [essay[a:b] for a, b in report.common_phrases] == [PHRASE]


@pytest.mark.parametrize("count", [6, 140])
def test_the_copies_of_one_work_make_no_sentence_of_it_stock(library, count):
    holders(library, SOURCE, count)
    report = library.check(among_own_words(SENTENCES[7]))
    assert len(report.blocks) == 1 and not report.common_phrases
    assert library.check(" ".join(random.Random(1).sample(SENTENCES, 20))).borrowed > 0.98


@pytest.mark.parametrize("about", [{"work": "one"}, {"url": "http://wiki.test/Roof"}])
def test_the_pages_or_revisions_of_one_work_are_one_holder(library, about):
    holders(library, PHRASE, **about)
    assert library.check(among_own_words(PHRASE)).borrowed > 0


def test_retired_listings_are_no_holders(library):
    for page in range(6):
        library.add(f"{text(page, 90)} {PHRASE}", url=f"http://blog.test/page/{page}")
        library.index.retire_place(f"http://blog.test/page/{page}")
    library.add(f"{PHRASE} {text('post', 90)}", name="post")
    assert [each.name for each in library.check(among_own_words(PHRASE)).sources] == ["post"]


def test_forty_words_are_never_stock(library):
    holders(library, passage := " ".join(f"{word} of" for word in SOURCE.split()[:20]))
    assert library.check(among_own_words(passage)).borrowed > 0.3


def test_enough_evidence_from_one_source_makes_all_its_matches_count(library):
    holders(library, PHRASE)
    library.add(f"{text('rare', 54)} {text('between', 90)} {PHRASE}", name="source")
    essay = among_own_words(text("rare", 54), PHRASE)
    report = library.check(essay)
    assert essay[report.blocks[-1].start :] == PHRASE and not report.common_phrases
