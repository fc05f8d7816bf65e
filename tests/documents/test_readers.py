"""What each reader keeps and leaves out."""

import base64
import dataclasses
import datetime
import unicodedata

import docx as python_docx
import pytest

from base.errors import DocumentError
from documents.dates import iso_date
from documents.readers import Format, sniff
from tests.documents import files
from tests.documents.essay import CHINESE, ENGLISH, ESSAY, PARAGRAPHS
from tests.documents.files import WRITERS, docx_of, read, rtf_text, run


@pytest.mark.parametrize("kind", WRITERS)
def test_the_content_decides_the_format_and_every_word_is_read(kind):
    data = WRITERS[kind](PARAGRAPHS)
    document = read(data)
    assert sniff(data) is Format(kind)
    assert document.text.split() == ESSAY.split()
    assert document.text.count("\n\n") == len(PARAGRAPHS) - 1
    assert not document.flags


def test_powerpoint_97():
    assert read(files.sample("essay.ppt")).text == ESSAY


def test_word_97_loses_its_tricks_and_keeps_its_footnote():
    document = read(files.sample("tricks.doc"))
    assert document.text == f"{ESSAY}\n\nТекст сноски."
    assert [flag.kind for flag in document.flags] == ["hidden_text"]
    assert len(document.note_marks) == 1
    assert (document.author, document.date) == ("python-docx", "2013-12-23")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("text", [ESSAY, ENGLISH, CHINESE * 4], ids=["ru", "en", "zh"])
def test_unicode_encodings(text, encoding):
    assert read(text.encode(encoding)).text == text


@pytest.mark.parametrize("encoding", ["cp1251", "koi8-r", "cp866", "gb18030"])
@pytest.mark.parametrize("change", [str, str.upper, lambda text: text.replace("\n", "\r\n")])
def test_legacy_encodings(encoding, change):
    text = change(CHINESE * 4 if encoding == "gb18030" else ESSAY)
    assert read(text.encode(encoding)).text == text


def test_decomposed_text_is_left_as_it_is_so_that_offsets_hold():
    text = unicodedata.normalize("NFD", ESSAY)
    assert read(text.encode()).text == text


@pytest.mark.parametrize("encoding", ["utf-8", "cp1251", "koi8-r", "utf-16"])
def test_a_wrong_meta_charset_is_ignored(encoding):
    page = files.page(PARAGRAPHS).decode().replace("<body>", '<meta charset="iso-8859-1"><body>')
    assert read(page.encode(encoding)).text == ESSAY


def test_one_broken_byte_does_not_spoil_utf8():
    assert read(ESSAY.encode() + b"\xd0").text == f"{ESSAY}\ufffd"


def test_docx_keeps_notes_tables_and_boxes_but_not_codes_or_deletions():
    box = (
        '<w:r><w:pict><v:shape xmlns:v="urn:v"><w:txbxContent>'
        f"<w:p>{run('В рамке')}</w:p></w:txbxContent></v:shape></w:pict></w:r>"
    )
    begin, result, end = (
        f'<w:r><w:fldChar w:fldCharType="{kind}"/></w:r>' for kind in ("begin", "separate", "end")
    )
    body = (
        f"<w:p>{run('Начало ')}{box}<w:del><w:r><w:delText>удалено </w:delText></w:r></w:del>"
        f"<w:ins>{run('вставлено ')}</w:ins>{begin}<w:r><w:instrText>REF x</w:instrText></w:r>"
        f'{result}{run("ссылка")}{end}<w:r><w:footnoteReference w:id="2"/></w:r></w:p>'
        f"<w:tbl><w:tr><w:tc><w:p>{run('слева')}</w:p></w:tc>"
        f"<w:tc><w:p>{run('справа')}</w:p></w:tc></w:tr></w:tbl>"
    )
    document = read(
        docx_of(body, footnotes=f'<w:footnote w:id="2"><w:p>{run("Сноска")}</w:p></w:footnote>')
    )
    first = "Начало вставлено ссылка"
    assert document.text.split("\n\n") == [first, "В рамке", "слева", "справа", "Сноска"]
    assert document.note_marks == (len(first),)
    assert not document.flags


def test_docx_metadata():
    file = python_docx.Document()
    file.add_paragraph(ESSAY)
    about = file.core_properties
    about.title, about.author, about.created = "Кровля", "Автор", datetime.datetime(2020, 5, 17)
    document = read(files.saved(file))
    assert (document.title, document.author, document.date) == ("Кровля", "Автор", "2020-05-17")
    assert not document.author_is_stated


def test_rtf_keeps_notes_cells_and_boxes_but_not_codes_or_deletions():
    source = (
        r"{\rtf1{\info{\title Кровля}{\creatim\yr2020\mo5\dy17}}Начало {\deleted удалено }"
        r'{\field{\*\fldinst HYPERLINK "x"}{\fldrslt ссылка}}{\footnote Сноска}\par '
        r"\intbl слева\cell справа\cell\row\pard{\shp{\*\shpinst{\shptxt В рамке\par}}}}"
    )
    document = read("".join(c if c.isascii() else rtf_text(c) for c in source).encode())
    assert document.text.split("\n\n") == ["Начало ссылка", "слева", "справа", "В рамке", "Сноска"]
    assert (document.title, document.date, document.note_marks) == ("Кровля", "2020-05-17", (13,))


@pytest.mark.parametrize("escaped", [True, False])
@pytest.mark.parametrize(
    "header", [r"\ansicpg1251", r"\deff0{\fonttbl{\f0\fcharset204 Arial;}}", r"\ansicpg1252", ""]
)
def test_rtf_in_cp1251_however_it_is_declared(header, escaped):
    text = PARAGRAPHS[0].encode("cp1251")
    text = b"".join(b"\\'%02x" % byte for byte in text) if escaped else text
    assert read(b"{\\rtf1\\ansi%s %s}" % (header.encode(), text)).text == PARAGRAPHS[0]


def test_odt_keeps_notes_cells_and_boxes_but_not_deletions_or_comments():
    body = (
        "<text:tracked-changes><text:p>удалено</text:p></text:tracked-changes>"
        "<text:p>Начало<text:s/><draw:frame><text:p>В рамке</text:p></draw:frame>конец"
        "<office:annotation><text:p>замечание</text:p></office:annotation><text:note>"
        "<text:note-citation>1</text:note-citation><text:p>Сноска</text:p></text:note></text:p>"
        "<table:table><table:table-cell><text:p>ячейка</text:p></table:table-cell></table:table>"
    )
    document = read(files.odt_of(body))
    assert document.text.split("\n\n") == ["Начало конец", "В рамке", "ячейка", "Сноска"]
    assert document.note_marks == (12,)


@pytest.mark.parametrize(
    ("written", "date"),
    [
        *(("2024-03-31", "2024-03-31"), ("2024-03-31T10:00:00Z", "2024-03-31"), ("2024", "2024")),
        *(("2024/3", "2024-03"), ("01.02.2024", "2024-02-01"), ("3/31/2024", "2024-03-31")),
        *(("31 марта 2024 г.", "2024-03-31"), ("March 5, 2024", "2024-03-05")),
        *(("2024年3月5日", "2024-03-05"), ("D:20240331120000+03'00'", "2024-03-31")),
        ("Sun, 31 Mar 2024 10:00:00 +0300", "2024-03-31"),
    ],
)
def test_dates_as_people_spell_them(written, date):
    assert iso_date(written) == date


@pytest.mark.parametrize(
    ("written", "code"),
    [("01/02/2024", "ambiguous_date"), ("2024-02-30", "bad_date"), ("вчера", "bad_date")],
)
def test_doubtful_dates_are_refused(written, code):
    with pytest.raises(DocumentError) as refusal:
        iso_date(written)
    assert refusal.value.code == code


def test_fb2_has_its_title_author_and_notes_but_not_its_cover():
    about = "<author><first-name>Анна</first-name><last-name>Плотникова</last-name></author>"
    about += "<book-title>Кровля</book-title><date>1999</date>"
    about += '<coverpage><image l:href="#c"/></coverpage>'
    rest = '<body name="notes"><section id="n"><p>Сноска</p></section></body>'
    rest += f'<binary id="c">{base64.b64encode(files.screenshot(ENGLISH)).decode()}</binary>'
    book = (
        files.fb2([PARAGRAPHS[0], "Дуб @"], about, rest).decode().replace("utf-8", "windows-1251")
    )
    book = book.replace("@", '& ель&nbsp;<a type="note" l:href="#n">1</a>').encode("cp1251")
    for data in (book, files.zipped({"книга.FB2": book})):
        document = read(data)
        assert document.text == f"{PARAGRAPHS[0]}\n\nДуб & ель\u00a0\n\nСноска"
        assert (document.title, document.author, document.date) == (
            "Кровля",
            "Анна Плотникова",
            "1999",
        )
        ((mark, start, end),) = map(dataclasses.astuple, document.notes)
        assert (document.text[mark:start], document.text[start:end]) == ("\n\n", "Сноска")


@pytest.mark.parametrize("inner", [files.mhtml, files.page, files.rtf, files.docx])
def test_a_file_inside_docx(inner):
    kind = "http://schemas.openxmlformats.org/officeDocument/2006/relationships/aFChunk"
    parts = {
        "[Content_Types].xml": "<Types/>",
        "word/document.xml": '<document><body><altChunk id="a"/></body></document>',
        "word/_rels/document.xml.rels": f'<a><b Id="a" Type="{kind}" Target="/word/c"/></a>',
        "word/c": inner(PARAGRAPHS),
    }
    assert read(files.zipped(parts)).text == ESSAY


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_word_2003_xml(encoding):
    assert read(files.word_xml(PARAGRAPHS).decode().encode(encoding)).text == ESSAY


@pytest.mark.parametrize("line_end", [b"\r\n", b"\r", b"  \n"])
def test_mhtml_with_any_line_ends(line_end):
    assert read(files.mhtml(PARAGRAPHS).replace(b"\n", line_end)).text == ESSAY


def test_word_as_one_xml_package():
    body = f'<w:document xmlns:w="urn:w"><w:body><w:p>{run(ESSAY)}</w:p></w:body></w:document>'
    part = f'<pkg:part pkg:name="/word/document.xml"><pkg:xmlData>{body}</pkg:xmlData></pkg:part>'
    space = "http://schemas.microsoft.com/office/2006/xmlPackage"
    assert read(f'<pkg:package xmlns:pkg="{space}">{part}</pkg:package>'.encode()).text == ESSAY


@pytest.mark.parametrize(
    "markup",
    [
        '<?xml version="1.0"?><book><title>{}</title><p>a</p></book>',
        '<!-- a --><TEI xmlns="http://www.tei-c.org/ns/1.0"><p>{}</p></TEI>',
        "<work><part>{}</part></work>",
        '{{\n "body": "{}"}}',
        "% a\n\\documentclass{{article}} {}",
        "%!PS-Adobe-3.0\n({}) show",
    ],
)
def test_unknown_markup_is_not_taken_for_plain_text(markup):
    with pytest.raises(DocumentError) as refusal:
        read(markup.format(PARAGRAPHS[0]).encode())
    assert refusal.value.code == "unsupported_format"


@pytest.mark.parametrize("start", ["<Черновик> ", "<draft> ", "Subject: roofs\n", "[1] ", "{1} "])
def test_plain_text_may_begin_like_markup(start):
    assert read(f"{start}{ESSAY}".encode()).text == start + ESSAY
