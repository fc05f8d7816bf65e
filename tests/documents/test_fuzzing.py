import pytest
from hypothesis import given
from hypothesis import strategies as st

from documents.dates import date_if_clear
from documents.model import Document
from documents.text.disguises import find_disguises
from tests.documents.fuzzing import attempt, read_whole, seeds


@pytest.mark.parametrize("kind", seeds())
def test_a_damaged_file_gives_a_sound_document_or_a_clear_failure(kind):
    for seed in range(10 if kind in ("rar", "djvu") else 40):
        attempt(seeds()[kind], seed)


@pytest.mark.parametrize("kind", ["doc", "rtf", "odt", "xml", "ppt"])
def test_so_does_one_with_cells_boxes_and_margins(converted, kind):
    for seed in range(20):
        attempt(converted[f"padded.{kind}"], seed)


@pytest.mark.parametrize("kind", seeds())
def test_the_files_that_are_damaged_are_sound_to_begin_with(kind):
    assert all(isinstance(result, Document) for result in read_whole(seeds()[kind]))


@given(st.text("0123456789-./: TD²٣марmay", max_size=24))
def test_any_date_is_in_iso_form_or_none(written):
    date = date_if_clear(written)
    assert date is None or (len(date) in (4, 7, 10) and date_if_clear(date) == date)


@given(st.lists(st.sampled_from([*"сo a\u200b\u0323\u00a0中\U0001d400", "слово", "cлoвa "])))
def test_flags_lie_inside_any_text(pieces):
    text = "".join(pieces * 3)
    assert all(0 <= f.start < f.end <= len(text) for f in find_disguises(Document("a", text)))
