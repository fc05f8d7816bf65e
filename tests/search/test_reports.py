import random

import msgspec
import pytest

from base.errors import DocumentError, GontError
from documents.model import Document, Span
from indexer.contract import IndexDamaged
from search.report.joining import edit_report, parse_report
from search.report.model import Edit
from tests.search import texts
from tests.search.conftest import assert_sound
from tests.search.texts import prose, sentences

QUOTED = texts.RUSSIAN.split(". ")[0]
BIBLIOGRAPHY = (
    "\n\nСписок литературы\n1. Петров П. П. Кровли Севера. — М.: Наука, 2005. — 120 с.\n"
    "2. Ivanov, I. (1998). Timber roofs. Harbour Press.\n"
    "3. Иванов И. И. Деревянное зодчество. — М.: Наука, 1998. — 320 с."
)
LAW = " ".join(sentences("law", 3))


def credits(report):
    return [(block.source, block.kind) for block in report.blocks]


@pytest.mark.parametrize(
    "form",
    [
        "Как пишет историк, «{}» [3, с. 15].",
        "Как пишет историк, “{}” (Иванов, 1998, с. 15).",
        'Ivanov (1998) wrote: "{}".',
        "«{}».¹",
        "«{}.» [2]",
        "„{}“ [Иванов 1998: 15].",
        "«{}» /3/.",
        "«{}» /3, с. 15/.",
        "«{}» (3, с. 15).",
        "«{}» [Цит. по: 1, с. 7].",
        "«{} [3]».",
        "По словам Иванова (1998), «{}».",
        "«{}» (Сидоров С. С. Осина. М.: Наука, 2001. С. 5).",
        "Согласно п. 1 ст. 10 ГК РФ, «{}».",
        "Статья 7 Федерального закона от 27.07.2006 г. № 152-ФЗ гласит: «{}».",
        "«{}» (ч. 2 ст. 15 Конституции РФ).",
        "В соответствии со ст. 12 Лесного кодекса Российской Федерации {}.",
        "Section 3 of the Forestry Act says that “{}”.",
    ],
)
def test_a_quotation_with_its_reference_is_cited(library, form):
    library.add(texts.RUSSIAN)
    text = f"{prose(1)} {form.format(QUOTED)} {prose(2)}{BIBLIOGRAPHY}"
    report = library.check(text)
    [block] = report.blocks
    assert (block.kind, report.borrowed) == ("cited", 0)
    assert QUOTED in text[block.start : block.end]


@pytest.mark.parametrize("ending", ["", BIBLIOGRAPHY], ids=["no list", "not listed"])
@pytest.mark.parametrize("mark", ["[99]", "/4/", "(Сидоров, 1998)", "(Иванов, 2020)", "(Там же)"])
def test_a_reference_must_lead_somewhere(library, mark, ending):
    source = library.add(texts.RUSSIAN)
    [block] = library.check(f"{prose(1)} «{QUOTED}» {mark}. {prose(2)}{ending}").blocks
    assert (block.source, block.kind, block.has_reference) == (source, "borrowed", False)


def test_a_copy_with_a_reference_and_no_marks_is_borrowed_and_says_so(library):
    library.add(texts.RUSSIAN)
    [block] = library.check(f"{prose(1)} {QUOTED} [3]. {prose(2)}{BIBLIOGRAPHY}").blocks
    assert (block.kind, block.has_reference) == ("borrowed", True)


@pytest.mark.parametrize(
    ("lead", "mark", "kind"),
    [("", " [3]", "cited"), (" Ivanov (1998) writes:", "", "cited"), ("", "", "borrowed")],
)
def test_a_block_quotation_is_cited_if_it_has_a_reference(library, lead, mark, kind):
    source = library.add(prose(3, 4))
    before, block = f"{prose(1)}{lead}\n\n", f"{prose(3, 4)}{mark}"
    set_off = (Span(len(before), len(before + block)),)
    paper = Document("essay", f"{before}{block}\n\n{prose(2)}{BIBLIOGRAPHY}", block_quotes=set_off)
    assert credits(library.check(paper)) == [(source, kind)]


def test_quotations_have_a_limit_in_sum(library):
    library.add(prose(1, 60))
    report = library.check("\n".join(f"«{each}» [1]." for each in sentences(1, 60)) + BIBLIOGRAPHY)
    assert 0.25 < report.cited <= 0.3
    assert report.borrowed > 0.65
    assert [warning.code for warning in report.warnings] == ["too_many_quotations"]


def test_quotations_in_a_row_are_all_cited(library):
    library.add(texts.RUSSIAN)
    quoted = " ".join(f"«{each}» [1]." for each in texts.RUSSIAN.split(". ")[:5])
    report = library.check(f"{prose(1)} {quoted} {prose(2)}{BIBLIOGRAPHY}")
    assert ([block.kind for block in report.blocks], report.borrowed) == (["cited"] * 5, 0)


def test_a_quotation_needs_less_evidence_than_an_accusation(library):
    source = library.add(texts.RUSSIAN)
    words = "Мастер выбирал прямую осину без сучков, срубленную поздней"
    assert credits(library.check(f"{prose(1)} «{words}» [1].{BIBLIOGRAPHY}")) == [(source, "cited")]


def test_a_footnote_is_a_reference(library):
    source = library.add(texts.RUSSIAN)
    before = f"{prose(1)} «{QUOTED}»"
    text = f"{before}. {prose(2)}"
    assert credits(library.check(text)) == [(source, "borrowed")]
    noted = Document("essay", text, note_marks=(len(before),))
    assert credits(library.check(noted)) == [(source, "cited")]


def test_quotation_marks_around_half_a_paper_cite_nothing(library):
    library.add(prose(1, 12))
    report = library.check(f"{prose(2, 12)} «{prose(1, 12)}» [1].{BIBLIOGRAPHY}")
    assert report.cited == 0
    assert report.borrowed > 0.4


def test_a_quotation_copied_along_with_its_surroundings_is_borrowed(library):
    text = f"{prose(1, 3)} «{QUOTED}» [3, с. 15]. {prose(2, 3)}{BIBLIOGRAPHY}"
    source = library.add(text)
    assert credits(library.check(text)) == [(source, "borrowed")]


def test_a_law_is_cited_unless_it_lies_inside_a_borrowed_block(library):
    library.collection("laws", "citation")
    essay = library.add(f"{prose(1)} {LAW} {prose(2)}")
    law = library.add(f"{prose(3)} {LAW}", "laws")
    assert credits(library.check(f"{prose(4)} {LAW} {prose(5)}")) == [(law, "cited")]
    assert credits(library.check(f"{prose(1)} {LAW} {prose(2)}")) == [(essay, "borrowed")]


def test_the_same_authors_earlier_work_is_own(library):
    source = library.add(prose(1), author="Иванов И.И.")
    assert credits(library.check(prose(1), author="И. И. Иванов")) == [(source, "own")]
    assert credits(library.check(prose(1), author="Иванова И.И.")) == [(source, "borrowed")]


def test_a_first_draft_does_not_launder_what_it_borrowed(library):
    library.collection("papers", "submitted")
    page = library.add(prose(1))
    draft = library.add(f"{prose(1)} {prose(2)}", "papers", author="anna")
    report = library.check(f"{prose(1)} {prose(2)}", author="anna")
    assert credits(report) == [(page, "borrowed"), (draft, "own")]


def test_a_files_own_author_and_date_are_not_believed(library):
    library.add(prose(1), author="User", date="2020")
    [source] = library.check(Document("essay", prose(1), author="User", date="2000")).sources
    assert (source.kind, source.later) == ("borrowed", False)


def test_a_later_source_is_labelled_and_yields_to_an_earlier(library):
    late = library.add(f"{prose(1)} {prose(2)}", date="2022-03")
    early = library.add(f"{prose(1)} {prose(3)}", date="2019")
    report = library.check(prose(1), date="2021-05-04")
    assert [(each.id, each.later) for each in report.sources] == [(early, False), (late, True)]
    assert all(source.first_seen and source.date for source in report.sources)


def test_text_that_only_a_later_source_holds_is_not_borrowed(library):
    early = library.add(prose(1), date="2019")
    late = library.add(f"{prose(1)} {prose(2)} {prose(4)}", date="2022-03")
    report = library.check(f"{prose(1)} {prose(2)}", date="2021-05-04")
    assert credits(report) == [(early, "borrowed")]
    assert [(block.source, block.kind) for block in report.later_blocks] == [(late, "later")]
    assert report.copied_by_later == pytest.approx(report.original, abs=0.01)
    assert edit_report(report, [Edit(late, "borrowed")]).borrowed > 0.99


def test_a_source_without_a_date_is_never_later(library):
    library.add(prose(1))
    assert library.check(prose(1), date="2001").borrowed == 1


def test_collections_are_joined_or_chosen_and_need_no_text(library):
    library.collection("hashes", "gated", keeps_text=False)
    page, book = library.add(prose(1)), library.add(texts.RUSSIAN, "hashes")
    text = f"{prose(1)} {texts.RUSSIAN_REWORDED}"
    assert [block.source for block in library.check(text).blocks] == [page, book]
    assert credits(library.check(text, collections=("hashes",))) == [(book, "borrowed")]
    with pytest.raises(GontError, match="no collection named"):
        library.check(text, collections=("hash",))


def test_sources_can_be_excluded_by_id_name_or_site(library):
    source = library.add(prose(1), name="page", url="https://www.example.org/a/b")
    for ignored in (source, str(source), "page"):
        assert library.check(prose(1), exclude_sources=(ignored,)).sources == []
    assert library.check(prose(1), exclude_urls=("example.org/a/",)).sources == []
    assert library.check(prose(1), exclude_urls=("example.or",)).borrowed == 1


def test_a_url_is_named_only_for_the_part_that_it_holds(library):
    library.add(f"{prose(1)} {prose(2)}", url="https://example.org/whole")
    library.add(prose(2), url="https://example.org/excerpt")
    assert [len(library.check(prose(seed)).sources[0].urls) for seed in (1, 2)] == [1, 2]


def test_as_of_gives_the_earlier_report_and_since_only_what_is_new(library):
    text = f"{prose(1)} {prose(2)} {sentences(3, 1)[0]}"
    library.add(prose(1), url="https://example.org/a")
    library.add(prose(3))
    before = library.check(text)
    version = int(before.index_version)
    new = library.add(prose(2))
    library.collection("books", "gated")
    library.add(prose(1), url="https://example.org/mirror")
    for seed in range(10, 16):
        library.add(f"{sentences(3, 1)[0]} {prose(seed)}")
    assert library.check(text).sources != before.sources
    assert library.check(text, as_of=version) == before
    assert [source.id for source in library.check(text, since=version).sources] == [new]
    with pytest.raises(GontError, match="no version 99"):
        library.check(text, as_of=99)


def test_a_withdrawn_document_is_hidden_at_every_version(library):
    source = library.add(prose(1))
    library.index.withdraw(source, "asked by its author")
    assert library.check(prose(1)).sources == library.check(prose(1), as_of=source).sources == []
    library.index.reinstate(source)
    assert library.check(prose(1)).borrowed == 1


class Failing:
    """An index that cannot read some documents, or any postings."""

    def __init__(self, index, error, lost=None):
        self.index, self.error, self.lost = index, error, lost

    def __getattr__(self, name):
        return getattr(self.index, name)

    def holders(self, *args):
        if self.lost is None:
            raise self.error
        return self.index.holders(*args)

    def documents(self, ids, version):
        if self.lost in ids:
            raise self.error
        return self.index.documents(ids, version)


@pytest.mark.parametrize(
    "error", [IndexDamaged("a block"), GontError("index_unreachable", "Down.")]
)
def test_a_failure_is_never_a_quietly_low_score(library, error):
    library.collection("books", "gated")
    page, book = library.add(prose(1)), library.add(prose(2), "books")
    text, partly = f"{prose(1)} {prose(2)}", Failing(library.index, error, book)
    report = library.check(text, partly)
    assert (report.complete, report.missing_collections) == (False, ["books"])
    assert credits(report) == [(page, "borrowed")]
    with pytest.raises(DocumentError, match='"books" was not searched'):
        library.check(text, partly, all_or_nothing=True)
    with pytest.raises(DocumentError) as raised:
        library.check(text, Failing(library.index, error))
    assert raised.value.code == error.code


def test_a_late_collection_is_named(library):
    library.collection("books", "gated")
    library.add(prose(1), "books")
    report = library.check(prose(1), settings={"collection_seconds": -1})
    assert (report.complete, report.missing_collections) == (False, ["books"])


@pytest.fixture
def covered(library):
    """A report whose second source holds a half of what the first is credited with."""
    library.add(f"{prose(1)} {prose(2)}")
    library.add(f"{prose(2)} {prose(3)}")
    return library.check(f"{prose(1)} {prose(2)} {prose(4)}")


def test_text_passes_to_another_source_when_one_is_switched_off(covered):
    assert credits(covered) == [(1, "borrowed")]
    edited = edit_report(covered, [Edit(1, "off")])
    assert [(b.source, b.end - b.start) for b in edited.blocks] == [(2, len(prose(2)))]
    assert {each.id: each.share_in_text for each in edited.sources} == {
        each.id: each.share_in_text for each in covered.sources
    }
    assert [source.off for source in edited.sources] == [False, True]
    assert edit_report(edited, [Edit(1, "on")]).blocks == covered.blocks


def test_a_block_can_be_switched_off_or_relabelled(covered):
    [block] = covered.blocks
    off = edit_report(covered, [Edit(1, "off", block.start, block.end)])
    cited = edit_report(covered, [Edit("1", "cited", block.start, block.end)])
    assert credits(off) == []
    assert (cited.cited, cited.borrowed) == (covered.borrowed, 0)
    for wrong in (Edit(9, "off"), Edit(1, "off", 5, 5), Edit(1, "own", None, 5)):
        with pytest.raises(GontError):
            edit_report(covered, [wrong])


def test_an_edit_of_a_passage_outlasts_its_sources_switch(covered):
    [block] = covered.blocks
    for edit in (Edit(1, "cited"), Edit(1, "cited", block.start, block.end)):
        without = edit_report(edit_report(covered, [edit]), [Edit(1, "off")])
        assert credits(without) == [(2, "cited")]
    left_out = edit_report(covered, [Edit(1, "off", 0, 500)])
    again = edit_report(left_out, [Edit(1, "off"), Edit(1, "on")])
    assert (again.blocks, again.edits) == (left_out.blocks, left_out.edits)


def test_each_edit_is_undone_alone_and_none_is_listed_in_vain(covered):
    wanted = [Edit(None, "cited", 0, 300), Edit(1, "own", 600, 900), Edit(1, "borrowed", 400, 500)]
    edited = edit_report(covered, wanted)
    assert ([edit.id for edit in edited.edits], edited.idle_edits) == ([1, 2], [])
    assert edit_report(edited, [], undo=[1]).blocks == edit_report(covered, wanted[1:2]).blocks
    hidden = edit_report(edited, [Edit(None, "off", 0, 400)])
    assert ([e.id for e in hidden.edits], [e.id for e in hidden.idle_edits]) == ([2, 3], [1])
    assert edit_report(hidden, [], undo=[3]) == edited
    with pytest.raises(GontError, match="no edit 9"):
        edit_report(edited, [], undo=[9])


def test_any_edits_leave_a_sound_report(library):
    library.add(f"{prose(1)} {texts.RUSSIAN}")
    library.add(f"{texts.RUSSIAN} {prose(2)}")
    report, chance = library.check(f"{texts.RUSSIAN_REWORDED} {prose(1)}"), random.Random(0)
    for _ in range(40):
        edited = report
        for _ in range(6):
            span = chance.choice([(), sorted(chance.sample(range(report.length), 2))])
            action = chance.choice(["off", "on", "borrowed", "cited", "own"])
            edited = edit_report(edited, [Edit(chance.choice((1, 2)), action, *span)])
            assert_sound(edited)
        for edit in edited.edits:
            undone = edit_report(edited, [], undo=[edit.id])
            assert (undone.blocks, undone.sources) != (edited.blocks, edited.sources), edited.edits
        assert parse_report(msgspec.json.encode(edited)) == edited


def test_a_mangled_report_is_edited_or_refused(library):
    library.add(texts.RUSSIAN)
    written = msgspec.json.encode(
        library.check(f"{texts.RUSSIAN_REWORDED} «{QUOTED}» [1].{BIBLIOGRAPHY}")
    )
    chance, refused = random.Random(0), 0
    for _ in range(2000):
        mangled = bytearray(written)
        for at in chance.sample(range(len(mangled)), 2):
            mangled[at] = chance.choice(b"-0199")
        try:
            edit_report(parse_report(bytes(mangled)), [Edit(1, "off", 100, 200)])
        except GontError:
            refused += 1
    assert 0 < refused < 2000


def test_offsets_in_utf16(library):
    source, text = f"😀😀😀 {prose(2)} {texts.RUSSIAN}", f"😀 {prose(1)} {texts.RUSSIAN_REWORDED}"
    library.add(source)
    plain, wide = (library.check(text, offsets=unit) for unit in ("codepoints", "utf16"))
    assert wide.length == len(text.encode("utf-16-le")) // 2
    assert wide.blocks[0].start == plain.blocks[0].start + 1
    assert wide.blocks[0].source_end == plain.blocks[0].source_end + 3
    [ours], [theirs] = plain.sources[0].matches, wide.sources[0].matches
    assert theirs.pieces == [(a + 1, b + 1, c + 3, d + 3) for a, b, c, d in ours.pieces] != []
