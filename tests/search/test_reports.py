import random

import msgspec
import pytest

from base.errors import DocumentError, GontError
from documents.model import Document
from indexer.contract import IndexDamaged
from search.report.joining import edit_report, parse_report
from search.report.model import Edit
from tests.search import texts
from tests.search.conftest import assert_sound
from tests.search.texts import prose, sentences

QUOTED = texts.RUSSIAN.split(". ")[0]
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
        "«{}.» [12]",
        "„{}“ [Иванов 1998: 15].",
    ],
)
def test_a_quotation_with_its_reference_is_cited(library, form):
    library.add(texts.RUSSIAN)
    text = f"{prose(1)} {form.format(QUOTED)} {prose(2)}"
    report = library.check(text)
    [block] = report.blocks
    assert (block.kind, report.borrowed) == ("cited", 0)
    assert QUOTED in text[block.start : block.end]


def test_quotations_in_a_row_are_all_cited(library):
    library.add(texts.RUSSIAN)
    quoted = " ".join(f"«{each}» [1]." for each in texts.RUSSIAN.split(". ")[:5])
    report = library.check(f"{prose(1)} {quoted} {prose(2)}")
    assert ([block.kind for block in report.blocks], report.borrowed) == (["cited"] * 5, 0)


def test_a_quotation_needs_less_evidence_than_an_accusation(library):
    source = library.add(texts.RUSSIAN)
    words = "Мастер выбирал прямую осину без сучков, срубленную поздней"
    assert credits(library.check(f"{prose(1)} «{words}» [1].")) == [(source, "cited")]


def test_a_footnote_is_a_reference(library):
    source = library.add(texts.RUSSIAN)
    before = f"{prose(1)} «{QUOTED}»"
    text = f"{before}. {prose(2)}"
    assert credits(library.check(text)) == [(source, "borrowed")]
    noted = Document("essay", text, note_marks=(len(before),))
    assert credits(library.check(noted)) == [(source, "cited")]


def test_quotation_marks_around_half_a_paper_cite_nothing(library):
    library.add(prose(1, 12))
    report = library.check(f"{prose(2, 12)} «{prose(1, 12)}» [1].")
    assert report.cited == 0
    assert report.borrowed > 0.4


def test_a_quotation_copied_along_with_its_surroundings_is_borrowed(library):
    text = f"{prose(1, 3)} «{QUOTED}» [3, с. 15]. {prose(2, 3)}"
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
    assert credits(off) == [(2, "borrowed")]
    assert (cited.cited, cited.borrowed) == (covered.borrowed, 0)
    for wrong in (Edit(9, "off"), Edit(1, "off", 5, 5), Edit(1, "own", None, 5)):
        with pytest.raises(GontError):
            edit_report(covered, [wrong])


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
        assert parse_report(msgspec.json.encode(edited)) == edited


def test_a_mangled_report_is_edited_or_refused(library):
    library.add(texts.RUSSIAN)
    written = msgspec.json.encode(library.check(f"{texts.RUSSIAN_REWORDED} «{QUOTED}» [1]."))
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
