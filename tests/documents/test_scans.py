"""Pages and pictures that only OCR can read. They are small, because OCR is slow."""

import base64
import io
import shutil
import struct
import textwrap

import pytest
from PIL import Image
from reportlab.lib.utils import ImageReader

from base.errors import DocumentError
from documents.layout import rectangles
from documents.readers.scans import ocr
from tests.documents import essay, files
from tests.documents.essay import PARAGRAPHS
from tests.documents.files import assert_mostly_read, drawn, needs_tesseract, read, write
from tests.documents.office_samples import PADDING, essay_with_a_screenshot

TEXT = PARAGRAPHS[0]
SCAN = files.scan_of(drawn(lambda canvas: write(canvas, TEXT, 700)))


def layered(text, is_under):
    def draw(canvas):
        if not is_under:
            SCAN(canvas)
            canvas._code.append("3 Tr")
        write(canvas, text, 700)
        if is_under:
            SCAN(canvas)

    return drawn(draw)


@needs_tesseract
def test_a_scan_with_a_typed_footer():
    def draw(canvas):
        SCAN(canvas)
        write(canvas, PADDING * 2, 100)

    document = read(drawn(draw))
    assert_mostly_read(TEXT, document)
    assert document.text.split()[-5:] == PADDING.split()[-5:]


@needs_tesseract
@pytest.mark.parametrize("angle", [90, 180, 270])
def test_a_turned_scan_is_read_and_marked_where_it_lies(angle):
    picture = Image.open(io.BytesIO(files.screenshot(TEXT))).rotate(angle, expand=True)
    size = picture.width / 3, picture.height / 3
    document = read(drawn(lambda canvas: canvas.drawImage(ImageReader(picture), 0, 0, *size)))
    assert_mostly_read(TEXT, document)
    boxes = rectangles(document.word_boxes, 0, len(document.text))
    assert all(box.right < size[0] / 595 and box.top > 1 - size[1] / 842 for box in boxes)


@needs_tesseract
@pytest.mark.parametrize("is_under", [False, True])
def test_a_true_layer_is_kept_and_a_false_one_replaced(is_under):
    honest = read(layered(TEXT, is_under))
    assert (honest.text.split(), honest.flags, honest.unread_pages) == (TEXT.split(), (), ())
    forged = read(layered(PADDING, is_under))
    assert_mostly_read(TEXT, forged)
    assert "кубиты" not in forged.text
    assert [flag.kind for flag in forged.flags] == ["hidden_text"]


def test_without_ocr_a_layer_is_believed_only_in_a_source():
    data = layered(TEXT, is_under=True)
    for trusted, unread in ((False, (1,)), (True, ())):
        document = read(data, ocr_languages="", trusted=trusted)
        assert (document.text.split(), document.unread_pages) == (TEXT.split(), unread)


def pdf_that_misnames(text, letters):
    """It draws Latin text, and its ToUnicode table gives these letters for the alphabet."""
    pairs = "".join(f"<{97 + at:02x}><{ord(letter):04x}>" for at, letter in enumerate(letters))
    table = f"begincmap 1 begincodespacerange<00><ff>endcodespacerange 26 beginbfchar{pairs}"
    table += "endbfchar endcmap"
    lines = "".join(f"({line})'" for line in textwrap.wrap(text.lower(), 70))
    return files.raw_pdf(
        f"BT /F 12 Tf 16 TL 50 700 Td {lines} ET",
        "/Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica/ToUnicode 5 0 R>>>>",
        f"<</Length {len(table)}>>stream\n{table}\nendstream",
    )


ENGLISH = (
    f"{essay.ENGLISH} Travellers mistook village domes for silver, because weathered boards "
    "reflect daylight. Restorers now recover forgotten methods from surviving examples."
)
MISNAMED = {
    "glyph numbers": [chr(0x250 + at) for at in range(26)],
    "swapped letters": "qwzxvjkybpfgmcdhulnrstaeio",
}


@pytest.mark.parametrize("letters", MISNAMED)
def test_a_font_that_misnames_its_letters_is_never_believed(letters):
    data = pdf_that_misnames(ENGLISH, MISNAMED[letters])
    with pytest.raises(DocumentError) as refusal:
        read(data, ocr_languages="")
    assert refusal.value.code == "picture_only"
    if shutil.which("tesseract"):
        assert_mostly_read(ENGLISH.lower(), read(data, ocr_languages="eng"))


def test_t2a_codes_are_cyrillic_among_any_number_of_figures():
    line = "Оглавление".encode("cp1251") + b" \xbe" + "кровл".encode("cp1251") + b"\xbc\xbf"
    figures = "(12.5 13.7 18.2 19.9 20.1 33.3)'" * 20
    font = "/Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>>>>"
    data = files.raw_pdf(f"BT /F 12 Tf 16 TL 50 700 Td <{line.hex()}>' {figures} ET", font)
    assert read(data).text.split()[:2] == ["Оглавление", "«кровлё»"]


def test_a_missing_language_names_its_package():
    assert "tesseract-ocr-xx-yy" in ocr.advice("eng+xx_yy")
    document = read(essay_with_a_screenshot(), ocr_languages="eng+xx_yy")
    assert [part.kind for part in document.unread_parts] == ["picture"]
    with pytest.raises(DocumentError, match="tesseract-ocr-xx-yy"):
        read(
            page_with(files.screenshot(TEXT)).replace(PADDING.encode(), b""), ocr_languages="xx_yy"
        )


def page_with(picture, width=600):
    source = f"data:image/png;base64,{base64.b64encode(picture).decode()}"
    return f'<p>{PADDING}</p><img width="{width}" src="{source}">'.encode()


def test_a_picture_without_text_and_an_icon_leave_a_report_complete():
    file = io.BytesIO()
    Image.radial_gradient("L").resize((900, 900)).save(file, "PNG")
    for page in (page_with(file.getvalue()), page_with(files.screenshot(TEXT), width=20)):
        document = read(page, ocr_languages="")
        assert (document.text, document.unread_parts) == (PADDING, ())


def test_a_repeated_picture_counts_once():
    def draw(canvas):
        SCAN(canvas)
        write(canvas, PADDING, 400)

    assert read(drawn(draw, draw, draw), ocr_languages="").unread_pages == (1,)
    assert len(read(page_with(files.screenshot(TEXT)) * 3, ocr_languages="").unread_parts) == 1


def test_text_pasted_as_a_metafile_is_read_from_its_records():
    record = struct.pack("<II32xiIII20x", 84, 76 + 2 * len(TEXT), 0, len(TEXT), 76, 0)
    metafile = struct.pack("<II32x4s44x", 1, 88, b" EMF") + record + TEXT.encode("utf-16-le")
    assert read(page_with(metafile), ocr_languages="").text == f"{PADDING}\n\n{TEXT}"


def test_a_check_says_that_a_picture_was_not_read(gont, tmp_path, monkeypatch):
    (tmp_path / "essay.docx").write_bytes(essay_with_a_screenshot())
    (tmp_path / "source.txt").write_text(" ".join(PARAGRAPHS[1:]))
    gont.run("add", tmp_path / "source.txt")
    monkeypatch.setenv("GONT_READING__OCR_LANGUAGES", "")
    (report,) = gont.json("check", tmp_path / "essay.docx")
    assert not report["complete"]
    assert report["unread_parts"] == [{"kind": "picture", "start": len(TEXT), "end": len(TEXT)}]
    assert "unread_pictures" in [warning["code"] for warning in report["warnings"]]


@pytest.mark.skipif(not shutil.which("djvused"), reason="no DjVuLibre")
class TestDjVu:
    def test_its_layer_and_metadata(self):
        document = read(files.djvu([TEXT, PADDING]), ocr_languages="", trusted=True)
        assert document.text.split() == f"{TEXT} {PADDING}".split()
        assert (document.title, document.unread_pages) == ('Кровля "из" осины', ())

    @needs_tesseract
    def test_pages_without_a_true_layer_are_recognised(self):
        document = read(files.djvu([TEXT, PARAGRAPHS[1]], layers=["", PADDING]))
        assert_mostly_read(f"{TEXT} {PARAGRAPHS[1]}", document)
        assert "кубиты" not in document.text

    @pytest.mark.parametrize(
        ("code", "size", "path"),
        [("too_many_pages", None, None), ("damaged", -50, None), ("missing_program", None, "")],
    )
    def test_refusals(self, code, size, path, monkeypatch):
        data = files.djvu([TEXT, PADDING])[:size]
        if path is not None:
            monkeypatch.setenv("PATH", path)
        with pytest.raises(DocumentError) as refusal:
            read(data, max_pages=1)
        assert refusal.value.code == code
