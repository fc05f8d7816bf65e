"""Headings, block quotations and notes, and files as an office program saves them."""

import io
import re

import pypdfium2
import pytest
from reportlab.lib.utils import simpleSplit

from documents.readers.scans import ocr
from settings.reading import ReadingSettings
from tests.documents import files
from tests.documents.essay import PARAGRAPHS
from tests.documents.files import docx_of, needs_tesseract, read, run
from tests.documents.office_samples import HEADINGS, NOTES, QUOTATIONS, SHOWN

TEXTS = ["docx", "doc", "rtf", "odt", "fodt", "xml", "pdf"]
SLIDES = ["pptx", "ppt", "odp", "slides.pdf"]


def texts(document, spans):
    """Without the numbers of notes, which only a PDF prints."""
    found = (document.text[span.start : span.end] for span in spans)
    return [re.sub(r"^\d |(?<=\.)\d$", "", " ".join(text.split())) for text in found]


def assert_is_the_thesis(document):
    assert texts(document, document.headings) == HEADINGS
    assert texts(document, document.block_quotes) == QUOTATIONS
    assert texts(document, document.notes) == NOTES
    before = [document.text[note.mark - 6 : note.mark] for note in document.notes]
    assert before == [PARAGRAPHS[0][-6:], QUOTATIONS[0][-6:]]
    assert not document.flags


@pytest.mark.parametrize("kind", TEXTS)
def test_a_thesis_has_one_structure_in_every_format(converted, kind):
    assert_is_the_thesis(read(converted[f"thesis.{kind}"]))


def test_a_thesis_as_a_web_page():
    page = (
        f"<style>.small {{font-size: 85%}}</style><h1>{HEADINGS[0]}</h1>"
        f'<p>{PARAGRAPHS[0]}<a href="#a">1</a></p>'
        f'<blockquote><p>{QUOTATIONS[0]}<a href="#b"></a><a href="#b">2</a></p></blockquote>'
        f"<p>{PARAGRAPHS[2]}<p><b>{HEADINGS[1]}</b><p class=small>{QUOTATIONS[1]}"
        f'<p>{PARAGRAPHS[4]}<ol><li id="a">{NOTES[0]}</ol><p><a name="b"></a>{NOTES[1]}'
    )
    document = read(re.sub(r">\d</a>", "><sup>*</sup></a>", page).encode())
    assert texts(document, document.headings) == HEADINGS
    assert [text.rstrip("*") for text in texts(document, document.block_quotes)] == QUOTATIONS
    assert texts(document, document.notes) == NOTES
    assert [document.text[note.mark] for note in document.notes] == ["*", "*"]


@pytest.mark.parametrize(
    ("setting", "is_quotation"),
    [
        ('<w:pStyle w:val="Quote"/>', True),
        ('<w:ind w:left="1400"/>', True),
        ('<w:ind w:left="700" w:firstLine="700"/>', False),
        ('<w:ind w:left="1400" w:hanging="700"/>', False),
        ('<w:numPr><w:numId w:val="1"/></w:numPr><w:ind w:left="1400"/>', False),
    ],
    ids=["style", "indent", "first line", "hanging", "list"],
)
def test_an_indent_counts_from_the_body_text(setting, is_quotation):
    usual = '<w:ind w:left="700"/>'
    body = "".join(
        f"<w:p><w:pPr>{setting if at == 2 else usual}</w:pPr>{run(text)}</w:p>"
        for at, text in enumerate(PARAGRAPHS)
    )
    document = read(docx_of(body))
    assert texts(document, document.block_quotes) == [PARAGRAPHS[2]] * is_quotation


def test_like_footnotes_on_many_pages_are_no_running_heads():
    def draw(canvas):
        number = str(canvas.getPageNumber())
        text = canvas.beginText(60, 500)
        text.textOut(PARAGRAPHS[int(number)][:60].strip())
        text.setFont(files.font(), 7)
        text.setRise(4)
        text.textOut(number)
        canvas.drawText(text)
        canvas.setFont(files.font(), 9)
        canvas.drawString(60, 70, f"{number} Там же. С. 1{number}.")
        canvas.drawString(290, 30, number)

    document = read(files.drawn(draw, draw, draw))
    assert texts(document, document.notes) == [f"Там же. С. 1{number}." for number in "123"]


def test_a_second_column_is_no_indent():
    def draw(canvas):
        for left, paragraphs in ((50, PARAGRAPHS[:2]), (310, PARAGRAPHS[2:4])):
            lines = simpleSplit("\n".join(paragraphs), files.font(), 11, 235)
            for at, line in enumerate(lines):
                canvas.drawString(left, 700 - 15 * at, line)

    assert read(files.drawn(draw)).block_quotes == ()


@pytest.mark.parametrize("kind", TEXTS + SLIDES)
def test_padding_is_left_out_and_white_on_dark_is_kept(converted, kind):
    document = read(converted[f"padded.{kind}"])
    assert document.text.split() == " ".join(SHOWN).split()
    assert {flag.kind for flag in document.flags} == {"hidden_text"}


def long_words(text):
    return set(re.findall(r"\w{5,}", text.lower()))


@needs_tesseract
@pytest.mark.parametrize(
    ("printed", "kinds"),
    [("padded.pdf", TEXTS), ("padded.slides.pdf", SLIDES), ("thesis.pdf", TEXTS)],
)
def test_what_is_read_is_what_ocr_sees_on_the_printed_page(converted, printed, kinds):
    recogniser, seen = ocr.Recogniser(ReadingSettings()), set()
    for page in pypdfium2.PdfDocument(io.BytesIO(converted[printed])):
        lines = recogniser.recognise(page.render(scale=2, grayscale=True).to_pil())
        seen |= long_words(" ".join(word.text for line in lines for word in line))
    for kind in kinds:
        ours = long_words(read(converted[f"{printed.partition('.')[0]}.{kind}"]).text)
        assert len(ours & seen) >= 0.85 * len(ours | seen), kind


@pytest.mark.parametrize("kind", TEXTS + SLIDES)
def test_a_screenshot_that_is_not_recognised_is_named(converted, kind):
    document = read(converted[f"screenshot.{kind}"], ocr_languages="")
    assert document.text.split() == PARAGRAPHS[0].split()
    unread = [*document.unread_pages, *(part.kind for part in document.unread_parts)]
    assert unread == [1 if kind.endswith("pdf") else "picture"]


@needs_tesseract
@pytest.mark.parametrize("kind", ["docx", "pdf"])
def test_a_screenshot_is_read_in_its_place(converted, kind):
    document = read(converted[f"screenshot.{kind}"])
    assert document.text.split()[:20] == PARAGRAPHS[0].split()[:20]
    files.assert_mostly_read(PARAGRAPHS[2], document)
