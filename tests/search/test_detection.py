import random
from itertools import chain, zip_longest

import pytest
from hypothesis import given
from hypothesis import strategies as st

from base.errors import DocumentError
from documents.model import Document
from search.check import compare
from search.report.joining import edit_report
from search.report.model import Edit, Options
from settings.check import CheckSettings
from tests.search import texts
from tests.search.conftest import assert_sound
from tests.search.texts import prose, sentences

LANGUAGES = ("RUSSIAN", "ENGLISH", "CHINESE")
STOCK = (
    "Заказчик обязуется своевременно уведомлять подрядчика обо всех обнаруженных дефектах "
    "кровельного покрытия письменным заявлением установленного образца."
)
CLICHES = (
    "Актуальность темы исследования обусловлена следующими обстоятельствами",
    "Для достижения поставленной цели необходимо решить следующие задачи",
    "Работа состоит из введения, двух глав, заключения и списка использованной литературы",
)


def compared(text, source, **options):
    report = compare(
        Document("a", text), Document("b", source), Options(**options), CheckSettings()
    )
    assert_sound(report)
    return report


def places(report):
    return [(b.start, b.end, b.source_start, b.source_end) for b in report.blocks]


@pytest.mark.parametrize("language", LANGUAGES)
def test_a_short_answer_is_marked_if_copied_or_reworded_and_not_if_honest(library, language):
    source = library.add(getattr(texts, language))
    copied, reworded, honest = (
        library.check(getattr(texts, language + how)) for how in ("", "_REWORDED", "_HONEST")
    )
    assert (copied.borrowed, [b.closeness for b in copied.blocks]) == (1, ["verbatim"])
    assert reworded.borrowed > 0.9
    assert {block.source for block in reworded.blocks} == {source}
    assert "verbatim" not in {block.closeness for block in reworded.blocks}
    assert (honest.original, honest.sources) == (1, [])


@pytest.mark.parametrize("language", LANGUAGES)
def test_a_copy_inside_text_on_the_same_topic_has_exact_edges(language):
    copy, own = getattr(texts, language), getattr(texts, f"{language}_HONEST")
    report = compared(f"{own} {copy} {own}", f"{prose(1)}\n{copy}\n{prose(2)}")
    start, source_start = len(own) + 1, len(prose(1)) + 1
    assert places(report) == [(start, start + len(copy), source_start, source_start + len(copy))]


@given(st.integers(0, 100), st.integers(12, 100), st.integers(0, 50))
def test_a_copy_that_begins_and_ends_inside_sentences_has_exact_edges(first, size, seed):
    source, own = prose(seed, 20), prose(seed + 100, 4).replace(".", "").split()
    copy = " ".join(source.split()[first : first + size]).rstrip(".")
    text = " ".join((*own[:12], copy, *own[12:22])) + "."
    [(start, end, source_start, source_end)] = places(compared(text, source))
    assert text[start:end] == source[source_start:source_end] == copy


def shuffled(words, chance):
    return chance.sample(words, len(words))


def shortened(words, chance):
    return [word for word in words if chance.random() > 0.3]


def padded(words, chance):
    return [f"{w} {prose(w, 1).split()[1]}" if chance.random() < 0.3 else w for w in words]


def with_synonyms(words, chance):
    return [prose(word, 1).split()[1] if chance.random() < 0.25 else word for word in words]


def split(words, _):
    return [*words[:6], f"{words[6]}.", words[7].capitalize(), *words[8:]]


@pytest.mark.parametrize("change", [shuffled, shortened, padded, with_synonyms, split])
def test_changed_sentences_are_one_passage(library, change):
    library.add(prose(1, 30))
    chance = random.Random(0)
    words = (sentence.lower().rstrip(".").split() for sentence in sentences(1, 30)[10:16])
    changed = (" ".join(change(each, chance)) for each in words)
    taken = " ".join(f"{each[0].upper()}{each[1:]}." for each in changed)
    text = f"{prose(2)} {taken} {prose(3)}"
    [block] = library.check(text).blocks
    assert text[block.start : block.end] == taken


def test_joined_sentences_are_found():
    parts = [sentence.rstrip(".").split()[:8] for sentence in sentences(1, 12)]
    pairs = zip(parts[::2], parts[1::2], strict=True)
    text = " ".join(f"{' '.join(one)}, and {' '.join(other).lower()}." for one, other in pairs)
    assert compared(text, prose(1, 12)).borrowed > 0.95


def test_closeness_falls_as_the_text_is_changed():
    edited = texts.RUSSIAN.replace("Мастер", "Плотник").replace("Готовые", "Новые")
    edited = edited.replace("плотно ", "").replace("нередко", "часто")
    reports = [compared(text, texts.RUSSIAN) for text in (edited, texts.RUSSIAN_REWORDED)]
    assert [report.blocks[0].closeness for report in reports] == ["edited", "rewritten"]


def test_similarity_and_containment_count_shingles():
    part, whole = (len(prose(1, count).split()) - 2 for count in (5, 10))
    short, long = compared(prose(1, 5), prose(1, 10)), compared(prose(1, 10), prose(1, 5))
    assert short.containment == 1
    assert short.similarity == long.similarity == long.containment == round(part / whole, 6)


def test_one_sentence_from_each_of_150_sources(library):
    ids = library.add_all([Document(str(seed), prose(seed, 5)) for seed in range(150)])
    text = " ".join(f"{sentences(seed, 5)[2]} {prose(-seed - 1000, 1)}" for seed in range(150))
    report = library.check(text)
    assert [(block.source, text[block.start : block.end]) for block in report.blocks] == [
        (ids[seed], sentences(seed, 5)[2]) for seed in range(150)
    ]
    capped = library.check(text, settings={"most_sources": 20})
    assert (len(capped.sources), capped.capped, capped.complete) == (20, True, False)


def test_a_thesis_is_checked_to_its_end(library):
    source = library.add(texts.RUSSIAN)
    text = f"{prose(1, 17_000)} {texts.RUSSIAN_REWORDED}"
    assert len(text) > 2_000_000
    [block] = library.check(text).blocks
    assert (block.source, block.end) == (source, len(text))


@pytest.mark.parametrize("unit", ["roof ", "Oak roof tile. ", f"{prose(1, 1)} ", "木瓦屋顶"])
def test_repetitive_text_is_aligned_whole(library, unit):
    text = unit * (600_000 // len(unit))
    library.add(text)
    assert library.check(text).borrowed > 0.99


def test_cliches_are_not_marked_even_with_one_document_in_the_index(library):
    ours, theirs = (
        ". ".join(chain(*zip_longest(text.split(". "), CLICHES, fillvalue="")))
        for text in (texts.RUSSIAN_HONEST, texts.RUSSIAN)
    )
    library.add(theirs)
    assert library.check(ours).sources == []


@pytest.mark.parametrize("number", [0, 1, 3, 4])
def test_the_writers_own_sentence_is_not_marked_with_a_copied_neighbour(number):
    copy = f"{texts.RUSSIAN.split('. ')[number]}."
    text = f"{texts.RUSSIAN_HONEST} {copy} {prose(1)}"
    assert [text[b.start : b.end] for b in compared(text, texts.RUSSIAN).blocks] == [copy]


def test_a_phrase_becomes_stock_when_many_gated_documents_hold_it(library):
    essay = f"{prose(1)} {STOCK} {prose(2)}"
    library.add(f"{prose(10)} {STOCK}")
    library.collection("papers", "submitted")
    for seed in range(11, 20):
        library.add(f"{prose(seed)} {STOCK}", "papers")
    assert library.check(essay).borrowed > 0
    for seed in range(21, 25):
        library.add(f"{prose(seed)} {STOCK}")
    assert library.check(essay).sources == []


@pytest.mark.parametrize("kind", ["gated", "submitted"])
def test_a_long_passage_is_never_stock(library, kind):
    library.collection("many", kind)
    copies = [Document(str(seed), f"{prose(seed)} {texts.RUSSIAN}") for seed in range(150)]
    first, *_ = library.add_all(copies, "many")
    for text in (texts.RUSSIAN, texts.RUSSIAN_REWORDED):
        report = library.check(text)
        assert report.borrowed > 0.9
        assert report.sources[0].id == first


def test_a_cut_block_points_at_its_own_sentences_in_the_source(library):
    theirs = sentences(1, 12)
    order = [theirs[at] for at in (7, 6, 5, 4, 3, 2)]
    reworded = [" ".join(each.split()[:3] + each.split()[4:]) for each in order]
    loose = library.add(" ".join(theirs))
    report = library.check(" ".join(reworded))
    rest = Edit(loose, "off", len(" ".join(reworded[:2])), report.length)
    [block] = edit_report(report, [rest]).blocks
    assert " ".join(theirs)[block.source_start : block.source_end] == " ".join(theirs[6:8])


def test_small_matches_can_be_dropped():
    text = f"{prose(2)} {sentences(1, 5)[1]} {prose(3)}"
    assert [len(compared(text, prose(1), smallest_match=n).blocks) for n in (12, 19)] == [1, 0]


def test_either_text_may_be_too_short():
    for pair in (("Too short.", prose(1)), (prose(1), "Too short.")):
        with pytest.raises(DocumentError, match="at least 20 words"):
            compared(*pair)


@pytest.mark.parametrize("seed", range(2))
def test_any_jumble_gives_a_sound_report(seed):
    chance = random.Random(seed)
    marks = [*'.!?«»“”"()[]\n\r\f😀', "[1]", "(Ivanov, 2001)", "\nReferences\n", "\nСодержание\n"]
    bits = [*texts.RUSSIAN.split()[:30], *texts.CHINESE.split("，"), *sentences(1, 4), *marks]
    found = 0
    for _ in range(100):
        text, source = (" ".join(chance.choices(bits, k=chance.randint(60, 300))) for _ in "ab")
        for block in compared(text, source).blocks:
            assert block.source_end <= len(source)
            found += 1
    assert found > 50
