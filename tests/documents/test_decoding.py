"""Encodings, Content-Encodings, and the guard against text that is not words."""

import base64
import gzip
import random
import zlib

import brotli
import pytest
import zstandard

from base.errors import DocumentError
from documents.content_encoding import decompress
from documents.decoding import decode_page
from documents.readers import read_document
from settings.reading import ReadingSettings
from tests.documents import files
from tests.documents.essay import CHINESE, ENGLISH, ESSAY, PARAGRAPHS
from tests.documents.files import read

TRADITIONAL = "木瓦屋頂在北方的村莊裡已經使用了幾百年。工匠們在冬天砍伐白楊，順著紋理把木頭劈開。"


@pytest.mark.parametrize("in_header", [False, True])
@pytest.mark.parametrize(
    ("text", "encoding", "stray"),
    [
        (ESSAY, "windows-1251", "Итого посещений".encode()),
        (ESSAY, "utf-8", "Итого".encode("cp1251")),
        (ESSAY, "iso-8859-5", b""),
        (CHINESE * 3, "gb18030", b"\xb5"),
        (TRADITIONAL * 3, "big5", b"\xb5"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 20 else "",
)
def test_a_declared_encoding_survives_stray_bytes(text, encoding, stray, in_header):
    meta = "" if in_header else f'<meta charset="{encoding}">'
    page = f"<html>{meta}<p>{text}</p>".encode(encoding) + b"<!-- %s -->" % stray
    header = f"text/html; charset={encoding}" if in_header else None
    document = read_document("page", page, ReadingSettings(), content_type=header)
    assert document.text.split() == text.split()


@pytest.mark.parametrize("declared", ["utf-8", "windows-1251", "koi8-r", "iso-8859-1"])
@pytest.mark.parametrize("encoding", ["utf-8", "cp1251", "koi8-r"])
def test_a_plainly_false_header_is_passed_over(encoding, declared):
    page = files.page(PARAGRAPHS).decode()
    text, used = decode_page(page.encode(encoding), f"text/html; charset={declared}")
    assert text == page == page.encode(encoding).decode(used)


def test_a_true_header_beats_a_guess_and_a_meta_tag():
    page = '<meta charset="koi8-r"><p>да'
    assert decode_page(page.encode("cp866"), "text/html; charset=ibm866") == (page, "cp866")


def shuffled(text, alphabet):
    order = "".join(random.Random(1).sample(alphabet, len(alphabet)))
    return text.lower().translate(str.maketrans(alphabet, order))


NOISE = {
    "cp1251 as Western": ESSAY.encode("cp1251").decode("cp1252"),
    "UTF-8 as cp1251": ESSAY.encode().decode("cp1251", "replace"),
    "UTF-8 as Western": ESSAY.encode().decode("latin-1"),
    "KOI8 as cp1251": ESSAY.encode("koi8-r").decode("cp1251"),
    "cp1251 as Chinese": ESSAY.encode("cp1251").decode("gb18030", "replace"),
    "KOI8 as DOS": ESSAY.encode("koi8-r").decode("cp866"),
    "DOS as Western": ESSAY.encode("cp866").decode("latin-1"),
    "glyph numbers": ESSAY.translate({code: code - 470 for code in range(0x410, 0x450)}),
    "swapped letters": shuffled(ESSAY, "абвгдежзийклмнопрстуфхцчшщъыьэюя"),
    "base64": base64.encodebytes(random.Random(1).randbytes(1500)).decode(),
}


@pytest.mark.parametrize("main_only", [False, True])
@pytest.mark.parametrize("noise", NOISE)
def test_a_page_that_is_not_words_is_refused(noise, main_only):
    with pytest.raises(DocumentError) as refusal:
        read_document("page", files.page([NOISE[noise]]), ReadingSettings(), main_only)
    assert refusal.value.code == "garbled"


def test_a_garbled_part_is_blanked_and_named():
    noise = NOISE["glyph numbers"] * 3
    document = read(files.odt([ESSAY, noise, ESSAY]))
    (part,) = document.unread_parts
    assert part.kind == "garbled"
    assert document.text[part.start : part.end].isspace()
    assert part.end - part.start > len(noise) / 2
    assert document.text.split()[:100] == ESSAY.split()[:100]


def test_garbled_paragraphs_between_sound_ones_are_named():
    document = read(
        files.odt([part for text in PARAGRAPHS for part in (text, NOISE["glyph numbers"][:450])])
    )
    assert len(document.unread_parts) == len(PARAGRAPHS)


@pytest.mark.parametrize(
    "text",
    [
        *(ESSAY.upper(), ENGLISH.upper(), CHINESE, TRADITIONAL, "12,5 0,33 17 ±4 °C № 3 ½ "),
        "Ағаш шатырлар солтүстік үйлерді ғасырлар бойы жауып тұрды. Шеберлер көктерек таңдады.",
        "╔═════╦════╗\n│Осина│12,5│Берёза│17,0│Итого│29,5│\n├─────┼────┤\n",
        "Mái nhà bằng gỗ đã che phủ những ngôi nhà phương bắc trong nhiều thế kỷ. ",
        "Pääskyset lentävät yöllä. L'été, l'élève répète à côté. Þá þóttu þök góð. ",
        "for (size_t idx = 0; idx < ptr->len; ++idx) { memcpy(dst, src[idx], sizeof buf); } ",
    ],
    ids=range(10),
)
def test_other_languages_tables_and_programs_are_not_noise(text):
    document = read((text * 12).encode())
    assert (document.text, document.unread_parts) == (text * 12, ())


PACKERS = {
    "gzip": gzip.compress,
    "X-Gzip": lambda data: gzip.compress(data[:9]) + gzip.compress(data[9:]),
    "deflate": zlib.compress,
    " deflate": lambda data: zlib.compress(data, wbits=-15),
    "br": brotli.compress,
    "zstd": lambda data: zstandard.compress(data[:9]) + zstandard.compress(data[9:]),
    "gzip, br": lambda data: brotli.compress(gzip.compress(data)),
}


@pytest.mark.parametrize("coding", PACKERS)
def test_a_content_encoding_is_undone_whole_or_refused(coding):
    body = ESSAY.encode()
    packed = PACKERS[coding](body)
    assert decompress(packed, coding, len(body)) == body
    for data, limit, code in (
        (packed, len(body) - 1, "too_large"),
        (packed[:-20], 9999, "damaged"),
    ):
        with pytest.raises(DocumentError) as refusal:
            decompress(data, coding, limit)
        assert refusal.value.code == code
