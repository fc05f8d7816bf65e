"""Each disguise is undone and flagged, and honest text is left alone."""

import itertools
import re
import unicodedata

import pytest

from documents.layout import rectangles
from documents.model import Document
from documents.text.disguises import find_disguises
from documents.text.tokeniser import split_words
from tests.documents import files
from tests.documents.essay import CHINESE, ENGLISH, ESSAY, PARAGRAPHS
from tests.documents.files import docx_of, drawn, read, rtf_text, run, write

BEFORE, PASSAGE, AFTER = PARAGRAPHS[:3]
PLAIN = f"{BEFORE}\n\n{PASSAGE}\n\n{AFTER}"


def hashes(text):
    return split_words(text).hashes.tolist()


def assert_undone(document, kind, plain=PLAIN):
    """And flagged in the middle paragraph only."""
    assert hashes(document.text) == hashes(plain)
    flags = find_disguises(document)
    assert {flag.kind for flag in flags} == {kind}
    assert flags[0].start >= len(BEFORE) - 2
    assert flags[-1].end <= len(document.text) - len(AFTER) + 2


def twins(ours, theirs):
    return lambda text: text.translate(str.maketrans(ours, theirs))


def inside_words(mark):
    return lambda text: re.sub(r"(\w\w)(\w\w)", rf"\1{mark}\2", text)


@pytest.mark.parametrize(
    ("kind", "passage", "disguise"),
    [
        ("lookalike_letters", PASSAGE, twins("аеорсх", "aeopcx")),
        ("lookalike_letters", PASSAGE, twins("о", "o")),
        ("lookalike_letters", PASSAGE, twins("орк", "ορκ")),
        ("lookalike_letters", ENGLISH, twins("aeopc", "аеорс")),
        ("lookalike_letters", ENGLISH, twins("o", "ο")),
        *(("invisible_characters", PASSAGE, inside_words(mark)) for mark in "\u200b\u200d\ufeff"),
        ("invisible_characters", CHINESE, inside_words("\u2060")),
        ("combining_marks", PASSAGE, inside_words("\u0323")),
        *(("odd_spaces", PASSAGE, twins(" ", space)) for space in "\u00a0\u2009\u2800\u3164"),
    ],
    ids=lambda value: value if isinstance(value, str) and "_" in value else "",
)
def test_tricks_with_characters(kind, passage, disguise):
    document = read(f"{BEFORE}\n\n{disguise(passage)}\n\n{AFTER}".encode())
    assert_undone(document, kind, f"{BEFORE}\n\n{passage}\n\n{AFTER}")


@pytest.mark.parametrize(
    "text",
    [
        inside_words("\u00ad")(ESSAY),
        re.sub(r"\b(\w*?[аеоуиыя])", "\\1\u0301", ESSAY),
        unicodedata.normalize("NFD", f"{ESSAY} café, Müller, façade, señor"),
        "Отлично👍🏽 вышло❤️ всей👨‍👩‍👧 семьёй👩‍💻 дома☺️ " * 5,
        "При ΔT и Tкр имеем Eкин = mv²/2, где Pмакс, Cv, Kэф, αmax, μм, x̄ и Vср заданы. " * 3,
        "IT-компания, PR-служба, SMS-рассылка, web-сайт, PRщик, CD-диск и Excel-таблица. " * 3,
        ESSAY.replace("северных", "cеверных").replace("стыки", "cтыки"),
        re.sub(r"\b(\w{1,3}) ", "\\1\u00a0", ESSAY),
        f"{ENGLISH} {CHINESE}",
    ],
    ids=[
        "hyphens",
        "stress",
        "nfd",
        "emoji",
        "formulas",
        "compounds",
        "slips",
        "typography",
        "foreign",
    ],
)
def test_honest_text_has_no_flag(text):
    assert find_disguises(Document("essay", text)) == []


def letters_at(pattern, text=PASSAGE):
    return [piece for shown in re.split(pattern, text) for piece in (shown, "о")][:-1]


# A trick cuts the passage into pieces, of which every second is hidden.
TRICKS = {
    "junk": [piece for word in PASSAGE.split() for piece in (f"{word} ", "мусор ")],
    "letter for space": letters_at(" "),
    "some spaces": letters_at(r"(?<=\w{5}) (?=\w{5})"),
    "quotation marks": ["", "«", PASSAGE, "»"],
}


def spliced(trick, shown, hidden):
    return "".join((hidden if at % 2 else shown)(text) for at, text in enumerate(TRICKS[trick]))


WHITE_STYLE = '<w:style w:styleId="S"><w:rPr><w:color w:val="FFFFFF"/></w:rPr></w:style>'


@pytest.mark.parametrize("trick", TRICKS)
@pytest.mark.parametrize(
    "look",
    [
        *('<w:color w:val="FFFFFF"/>', '<w:color w:val="fdfdfd"/>', '<w:sz w:val="2"/>'),
        *("<w:vanish/>", '<w:rStyle w:val="S"/>', '<w:w w:val="1"/>'),
    ],
)
def test_hidden_text_in_docx(trick, look):
    passage = spliced(trick, run, lambda text: run(text, look))
    body = "".join(f"<w:p>{runs}</w:p>" for runs in (run(BEFORE), passage, run(AFTER)))
    document = read(docx_of(body, WHITE_STYLE))
    assert document.text == PLAIN
    assert_undone(document, "hidden_text")


@pytest.mark.parametrize("text", [PASSAGE, ENGLISH], ids=["ru", "en"])
@pytest.mark.parametrize("place", [" ", r"(?<=\w)(?=\w)", r"(?<=\b\w{3})(?=\w{3})"])
def test_tiny_letters_are_told_from_spaces_inside_words_and_between_them(text, place):
    runs = map(run, letters_at(place, text), itertools.cycle(["", '<w:sz w:val="2"/>']))
    assert read(docx_of(f"<w:p>{''.join(runs)}</w:p>")).text == text


@pytest.mark.parametrize(
    "hidden",
    [
        f'<w:p><w:pPr><w:framePr w:x="-30000"/></w:pPr>{run("мусор за краем")}</w:p>',
        '<w:p><w:r><w:pict><v:shape xmlns:v="urn:v" style="margin-left:2000pt"><w:txbxContent>'
        f"<w:p>{run('мусор за краем')}</w:p></w:txbxContent></v:shape></w:pict></w:r></w:p>",
    ],
    ids=["frame", "box"],
)
def test_text_off_the_page_in_docx(hidden):
    first, *rest = (f"<w:p>{run(text)}</w:p>" for text in PARAGRAPHS[:3])
    assert_undone(read(docx_of(first + hidden + "".join(rest))), "hidden_text")


@pytest.mark.parametrize(
    "around",
    [
        '<w:p><w:pPr><w:shd w:val="clear" w:fill="000080"/></w:pPr>{}</w:p>',
        '<w:tbl><w:tr><w:tc><w:tcPr><w:shd w:fill="1F3864"/></w:tcPr><w:p>{}</w:p></w:tc></w:tr>'
        "</w:tbl>",
        '<w:p><w:r><w:pict><v:shape xmlns:v="urn:v" fillcolor="black"><w:txbxContent><w:p>{}</w:p>'
        "</w:txbxContent></v:shape></w:pict></w:r></w:p>",
    ],
    ids=["paragraph", "cell", "box"],
)
def test_white_on_dark_is_honest_in_docx(around):
    document = read(docx_of(around.format(run(PASSAGE, '<w:color w:val="FFFFFF"/>'))))
    assert (document.text, document.flags) == (PASSAGE, ())


@pytest.mark.parametrize("trick", TRICKS)
@pytest.mark.parametrize("look", [r"\cf1", r"\fs2", r"\v"])
def test_hidden_text_in_rtf(trick, look):
    passage = spliced(trick, rtf_text, lambda text: f"{{{look} {rtf_text(text)}}}")
    body = r"\par ".join((rtf_text(BEFORE), passage, rtf_text(AFTER)))
    colours = r"{\colortbl;\red255\green255\blue255;}"
    assert_undone(read(f"{{\\rtf1{colours}{body}}}".encode()), "hidden_text")


@pytest.mark.parametrize("trick", TRICKS)
@pytest.mark.parametrize(
    "look", ['fo:color="#ffffff"', 'fo:font-size="2pt"', 'text:display="none"']
)
def test_hidden_text_in_odt(trick, look):
    passage = spliced(trick, str, '<text:span text:style-name="S">{}</text:span>'.format)
    body = "".join(f"<text:p>{text}</text:p>" for text in (BEFORE, passage, AFTER))
    style = f'<style:style style:name="S"><style:text-properties {look}/></style:style>'
    assert_undone(read(files.odt_of(body, style)), "hidden_text")


@pytest.mark.parametrize("trick", TRICKS)
@pytest.mark.parametrize("look", ["color:#fff", "font-size:1px", "display: none"])
def test_hidden_text_in_html(trick, look):
    passage = spliced(trick, str, f'<span style="{look}">{{}}</span>'.format)
    assert_undone(read(f"<p>{BEFORE}<p>{passage}<p>{AFTER}".encode()), "hidden_text")


def pdf_of(trick, hide):
    """`hide` sets a text object to draw what cannot be seen."""

    def draw(canvas):
        x, y = 60, 700
        for paragraph in ([BEFORE], TRICKS[trick], [AFTER]):
            for at, piece in enumerate(paragraph):
                for word in re.findall(r"\S+ ?", piece):
                    if x > 430 and not at % 2 and word[0].isalpha():
                        x, y = 60, y - 15
                    canvas.saveState()
                    text = canvas.beginText(x, y)
                    text.setFont(files.font(), 11)
                    if at % 2:
                        hide(text)
                    start = text.getX()
                    text.textOut(word)
                    x += text.getX() - start
                    canvas.drawText(text)
                    canvas.restoreState()
            x, y = 60, y - 30

    return drawn(draw)


PDF_LOOKS = {
    "white": lambda text: text.setFillGray(1),
    "tiny": lambda text: text.setFont(files.font(), 1),
    "unpainted": lambda text: text.setTextRenderMode(3),
    "transparent": lambda text: text.setFillAlpha(0),
    "off the page": lambda text: text.setTextOrigin(-900, text.getY()),
}


@pytest.mark.parametrize("trick", TRICKS)
@pytest.mark.parametrize("look", PDF_LOOKS)
def test_hidden_text_in_pdf(trick, look):
    document = read(pdf_of(trick, PDF_LOOKS[look]))
    assert document.text.split() == PLAIN.split()
    assert_undone(document, "hidden_text")
    start = document.text.index(AFTER[:10])
    (box,) = rectangles(document.word_boxes, start, start + 2)
    assert box.left == pytest.approx(60 / 595, abs=0.002)


def test_white_on_dark_is_honest_in_pdf():
    def draw(canvas):
        canvas.rect(50, 600, 500, 120, fill=1)
        canvas.setFillGray(1)
        write(canvas, PASSAGE, 700)

    document = read(drawn(draw))
    assert (document.text.split(), document.flags) == (PASSAGE.split(), ())


def test_text_under_a_white_box_is_hidden_in_pdf():
    def draw(canvas):
        for text, top in (
            (BEFORE, 700),
            (PASSAGE, 620),
            ("мусор под заплаткой", 540),
            (AFTER, 500),
        ):
            write(canvas, text, top)
        canvas.setFillGray(1)
        canvas.rect(50, 530, 500, 25, stroke=0, fill=1)

    assert_undone(read(drawn(draw)), "hidden_text")
