import io

import pypdfium2
import pytest
from PIL import Image

from base.errors import DocumentError
from documents.layout import rectangles
from documents.readers.pdf import page_sizes, render_page
from tests.documents import files
from tests.documents.essay import ESSAY, PARAGRAPHS
from tests.documents.files import drawn, needs_tesseract, read, scan_of


def lines(*texts):
    def draw(canvas):
        for at, text in enumerate(texts):
            canvas.drawString(60, 500 - 15 * at, text)

    return draw


def test_running_heads_and_page_numbers_do_not_cut_the_text():
    assert read(files.pdf(PARAGRAPHS, lines_a_page=4)).text.split() == ESSAY.split()


def test_broken_words_are_joined_across_lines_and_pages():
    first = lines("Любое заимство-", "вание кто-то заметит, и кто-", "то укажет источ-")
    text = read(drawn(first, lines("ник, а ﬁnal eﬀort останется."))).text
    assert (
        text
        == "Любое заимствование кто-то заметит, и кто-то укажет источник, а final effort останется."
    )


def test_footnotes_go_to_the_end_and_leave_a_mark():
    def first(canvas):
        text = canvas.beginText(60, 500)
        text.textOut("Мастера выбирали прямослойную осину")
        text.setFont(files.font(), 7)
        text.setRise(4)
        text.textOut("1")
        canvas.drawText(text)
        canvas.setFont(files.font(), 11)
        canvas.drawString(60, 485, "и раскалывали её чурбаки вдоль волокон, чтобы")
        canvas.setFont(files.font(), 8)
        canvas.drawString(60, 200, "1 Там же.")

    document = read(drawn(first, lines("дождевая вода скатывалась по гладкой поверхности.")))
    assert "чтобы\nдождевая" in document.text
    assert document.text.endswith("1 Там же.")
    assert document.note_marks == (document.text.index("1"),)


@pytest.mark.parametrize("rotation", [0, 90, 180, 270])
def test_a_span_is_covered_where_the_page_shows_it(rotation):
    pdf = pypdfium2.PdfDocument(drawn(lines("Первая страница"), lines("Искомое слово", "и хвост")))
    pdf[1].set_rotation(rotation)
    data = files.saved(pdf)
    document = read(data)
    boxes = rectangles(document.word_boxes, document.text.index("\n") + 1, len(document.text))
    assert {box.page for box in boxes} == {2}
    picture = Image.open(io.BytesIO(render_page(data, 2, width=600))).convert("L")
    width, height = picture.size
    assert width == 600
    assert height / width == pytest.approx(page_sizes(data)[1][1] / page_sizes(data)[1][0], 0.01)
    assert picture.getextrema()[0] < 128
    for _, left, top, right, bottom in boxes:
        assert (right - left) * (bottom - top) < 0.005
        corners = (left * width - 1, top * height - 1, right * width + 2, bottom * height + 2)
        picture.paste(255, tuple(map(int, corners)))
    assert picture.getextrema()[0] > 128


def test_a_line_is_one_rectangle():
    document = read(drawn(lines("раз два три", "четыре пять")))
    upper, lower = rectangles(document.word_boxes, 4, len("раз два три\nчетыре"))
    assert lower.left < upper.left < lower.right
    assert upper.top < lower.top


@pytest.mark.parametrize("number", [0, -1, 2])
def test_a_page_that_is_not_there(number):
    with pytest.raises(DocumentError) as refusal:
        render_page(drawn(lines("слово")), number)
    assert refusal.value.code == "not_found"


@needs_tesseract
def test_a_scan_is_recognised():
    document = read(drawn(scan_of(files.pdf(PARAGRAPHS[:1]))))
    files.assert_mostly_read(PARAGRAPHS[0], document)
    assert document.word_boxes


def test_without_tesseract_scanned_pages_are_named(gont, tmp_path, monkeypatch):
    scan = scan_of(files.pdf(PARAGRAPHS[:1]))
    (tmp_path / "part.pdf").write_bytes(drawn(lines(*ESSAY.split(" ")[:30]), scan))
    (tmp_path / "scan.pdf").write_bytes(drawn(scan))
    monkeypatch.setenv("PATH", str(tmp_path))
    part, scan = gont.json("text", tmp_path / "part.pdf", tmp_path / "scan.pdf", status=1)
    assert part["unread_pages"] == [2]
    assert scan["error"]["code"] == "picture_only"
    assert "tesseract-ocr-rus" in scan["error"]["message"]
