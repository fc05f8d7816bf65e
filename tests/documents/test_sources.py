"""Folders, archives, JSONL and WARC, and what becomes of bad input."""

import bz2
import gzip
import io
import json
import lzma
import os
import shutil
import signal
import struct
import zipfile
import zlib
from hashlib import sha256

import brotli
import docx as python_docx
import pytest
import zstandard
from PIL import Image

from base.workers import WorkerPool
from documents.inputs import read_paths, read_upload
from documents.model import Failure
from settings.reading import ReadingSettings
from settings.section import MIB
from tests.documents import files
from tests.documents.essay import ESSAY, PARAGRAPHS
from tests.documents.files import WRITERS, zipped

TEXT = ESSAY.encode()


@pytest.fixture(scope="module")
def pool():
    with WorkerPool(1) as pool:
        yield pool


@pytest.fixture
def upload(pool):
    def read(data, name="file", **limits):
        return list(read_upload(name, data, ReadingSettings(**limits), pool))

    return read


def outcomes(results):
    return [(one.name, one.code if isinstance(one, Failure) else one.text) for one in results]


def test_a_folder_is_read_in_order_without_clutter_loops_or_pipes(pool, tmp_path):
    (tmp_path / "sub").mkdir()
    for name in ("b.txt", "sub/a.doc", ".DS_Store", "~$b.docx"):
        (tmp_path / name).write_bytes(files.rtf(PARAGRAPHS) if name.endswith("doc") else TEXT)
    (tmp_path / "sub" / "loop").symlink_to(tmp_path)
    os.mkfifo(tmp_path / "pipe")
    found = read_paths([str(tmp_path), f"{tmp_path}/gone"], ReadingSettings(), pool)
    expected = {"b.txt": ESSAY, "sub/a.doc": ESSAY, "gone": "not_found"}
    assert outcomes(found) == [(f"{tmp_path}/{name}", end) for name, end in expected.items()]


@pytest.mark.parametrize("pack", [zipped, files.tarred, files.seven_zipped, files.rarred])
def test_each_member_of_an_archive_has_its_result(upload, pack):
    members = {"a.docx": files.docx(PARAGRAPHS), "b.bin": bytes(range(32)) * 9}
    members["c.zip"] = zipped({"работа.txt": TEXT})
    assert outcomes(upload(pack(members))) == [
        *(("file/a.docx", ESSAY), ("file/b.bin", "unsupported_format")),
        ("file/c.zip/работа.txt", ESSAY),
    ]


def test_each_file_has_its_checksum(pool, tmp_path):
    (tmp_path / "a.zip").write_bytes(zipped(members := {"a": TEXT, "b": files.page(PARAGRAPHS)}))
    found = read_paths([str(tmp_path)], ReadingSettings(), pool)
    assert [one.checksum for one in found] == [
        sha256(data).hexdigest() for data in members.values()
    ]


@pytest.mark.parametrize("by_winrar", [False, True])
def test_names_from_russian_windows(upload, by_winrar):
    name = "Курсовая работа.txt"
    member, true_name = zipfile.ZipInfo("x" * len(name)), name.encode()
    checksum = zlib.crc32(name.encode("cp866"))
    member.extra = (
        struct.pack("<HHBI", 0x7075, 5 + len(true_name), 1, checksum) + true_name
    ) * by_winrar
    data = zipped({member: TEXT}).replace(b"x" * len(name), name.encode("cp866"))
    assert outcomes(upload(data)) == [(f"file/{name}", ESSAY)]


@pytest.mark.parametrize("pack", [zipped, files.tarred, files.seven_zipped])
def test_a_members_name_is_only_a_label(upload, pack, tmp_path):
    names = [f"{tmp_path}/absolute.txt", f"../../../..{tmp_path}/relative.txt"]
    assert [one.text for one in upload(pack(dict.fromkeys(names, TEXT)))] == [ESSAY, ESSAY]
    assert not list(tmp_path.glob("*.txt"))


@pytest.mark.skipif(not shutil.which("unar"), reason="no unar")
def test_a_cut_rar_keeps_its_whole_members(upload):
    found = outcomes(upload(files.rarred({"a": TEXT, "b": TEXT})[:-500]))
    assert found[:2] == [("file/a", ESSAY), ("file/b", "damaged")]


def lines(*records):
    return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records)


@pytest.mark.parametrize("pack", [bytes, gzip.compress, bz2.compress, lzma.compress])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1251"])
def test_jsonl(upload, pack, encoding):
    full = {
        "id": 7,
        "text": ESSAY,
        "url": "http://a.test/",
        "author": "Автор",
        "date": "17.05.2020",
    }
    text = lines(full) + "\r\n" + lines({"ID": "b", "Text": ESSAY})
    first, second = upload(pack(text.encode(encoding)))
    assert (first.name, first.text, first.url) == ("7", ESSAY, "http://a.test/")
    assert (first.author, first.date, first.date_is_stated) == ("Автор", "2020-05-17", True)
    assert (second.name, second.text) == ("b", ESSAY)


def test_a_bad_line_costs_only_itself(upload):
    bad = [{"id": "a"}, [1], {"id": "b", "text": "x", "date": "01/02/2024"}, {"text": "x" * 200}]
    data = ("{broken\n" + lines(*bad, {"id": "c", "text": "x"})).encode()
    assert outcomes(upload(data, "f.jsonl", max_bytes=100)) == [
        *(("f.jsonl:1", "bad_record"), ("a", "bad_record"), ("f.jsonl:3", "bad_record")),
        *(("b", "ambiguous_date"), ("f.jsonl:5", "too_large"), ("c", "x")),
    ]


def test_a_cut_gzip_gives_its_whole_lines_and_then_says_so(pool, tmp_path):
    data = gzip.compress(lines(*({"id": n, "text": ESSAY} for n in range(3000))).encode())
    (tmp_path / "f.gz").write_bytes(data[:-100])
    *whole, last = read_paths([f"{tmp_path}/f.gz"], ReadingSettings(), pool)
    assert len(whole) > 2000
    assert all(document.text == ESSAY for document in whole)
    assert last.code == "damaged"


@pytest.mark.parametrize("compressed", [False, True])
def test_warc(upload, compressed):
    page = files.page(PARAGRAPHS).replace(b"<body>", b'<body><a href="/">Home</a>')
    answers = [
        ("http://a.test/", "200 OK", "text/html; charset=koi8-r", page),
        ("http://a.test/gone", "404 Not Found", "text/html", page),
        ("http://a.test/a.css", "200 OK", "text/css", b"p {}"),
        ("http://a.test/a.docx", "200 OK", "text/plain", files.docx(PARAGRAPHS)),
    ]
    found = upload(files.warc(answers, compressed))
    assert outcomes(found) == [("http://a.test/", ESSAY), ("http://a.test/a.docx", ESSAY)]
    assert [document.url for document in found] == [document.name for document in found]


@pytest.mark.parametrize(
    ("coding", "pack"), [("br", brotli.compress), ("zstd", zstandard.compress), ("gzip", bytes)]
)
def test_a_warc_answer_is_unpacked_within_the_limit(upload, coding, pack):
    answer = ("http://a.test/", "200 OK", "text/html", pack(files.page(PARAGRAPHS)))
    data = files.warc([answer], True, coding)
    assert outcomes(upload(data)) == [("http://a.test/", ESSAY)]
    assert outcomes(upload(data, max_bytes=2000)) == [("http://a.test/", "too_large")]


def test_a_warc_answer_is_decoded_by_its_header(upload):
    answer = ("http://a.test/", "200 OK", "text/html; charset=koi8-r", "<p>ДА".encode("koi8-r"))
    assert outcomes(upload(files.warc([answer], False))) == [("http://a.test/", "ДА")]


def test_a_page_that_its_crawler_truncated_is_not_taken_for_whole(upload):
    answer = ("http://a.test/", "200 OK", "text/html", files.page(PARAGRAPHS))
    data = files.warc([answer], False, **{"WARC-Truncated": "length"})
    assert outcomes(upload(data)) == [("http://a.test/", "damaged")]


def test_a_cut_warc_page_is_not_taken_for_whole(upload):
    data = files.warc([("http://a.test/", "200 OK", "text/html", files.page(PARAGRAPHS))], False)
    assert outcomes(upload(data[:-300])) == [("http://a.test/", "damaged")]


def picture():
    file = io.BytesIO()
    Image.new("L", (40, 40)).save(file, "PNG")
    return file.getvalue()


def docx_with_a_picture():
    document = python_docx.Document()
    document.add_picture(io.BytesIO(picture()))
    return files.saved(document)


def locked_zip():
    data = bytearray(zipped({"a.txt": TEXT}))
    data[data.rindex(b"PK\x01\x02") + 8] |= 1
    return bytes(data)


def nested(depth):
    return zipped({"inner": nested(depth - 1)}) if depth else TEXT


BAD = {
    "no bytes": ("empty", lambda: b""),
    "blank text": ("empty", lambda: b" \r\n"),
    "blank docx": ("empty", lambda: files.docx([])),
    "blank pdf": ("empty", lambda: files.drawn(lambda canvas: None)),
    "blank zip": ("empty", lambda: zipped({})),
    "locked pdf": ("encrypted", lambda: files.drawn(lambda canvas: None, encrypt="secret")),
    "locked zip": ("encrypted", locked_zip),
    "locked 7z": ("encrypted", lambda: files.sample("locked.7z")),
    "png": ("picture_only", picture),
    "docx of a picture": ("picture_only", docx_with_a_picture),
    "program": ("unsupported_format", lambda: b"\x7fELF" + bytes(range(32)) * 9),
    "four archives deep": ("too_deep", lambda: nested(4)),
    "cut doc": ("damaged", lambda: files.sample("tricks.doc")[:9000]),
    "cut ppt": ("damaged", lambda: files.sample("essay.ppt")[:9000]),
    "cut zip": ("damaged", lambda: zipped({"a": TEXT})[:-40]),
    "cut zip of a stored zip": (
        "damaged",
        lambda: zipped({"a.docx": files.docx(PARAGRAPHS), "b": TEXT}, zipfile.ZIP_STORED)[:-500],
    ),
    "cut 7z": ("damaged", lambda: files.seven_zipped({"a": TEXT})[:-40]),
    **{
        f"cut {kind}": ("damaged", lambda kind=kind: WRITERS[kind](PARAGRAPHS)[:-200])
        for kind in ("pdf", "docx", "rtf", "odt", "pptx", "epub", "mhtml", "fb2")
    },
}


@pytest.mark.parametrize("case", BAD)
def test_bad_input_has_its_own_code(upload, case):
    code, make = BAD[case]
    (failure,) = upload(make())
    assert failure.code == code


@pytest.mark.parametrize(
    ("setting", "limit", "code", "make"),
    [
        ("max_bytes", 1000, "too_large", lambda: TEXT),
        ("max_bytes", 1000, "too_large", lambda: zipped({"a": TEXT})),
        ("max_bytes", 1000, "too_large", lambda: files.docx(PARAGRAPHS)),
        ("max_characters", 1000, "too_large", lambda: files.docx(PARAGRAPHS)),
        ("max_pages", 2, "too_many_pages", lambda: files.pdf(PARAGRAPHS, lines_a_page=4)),
        ("max_pages", 2, "too_many_pages", lambda: files.pptx(PARAGRAPHS)),
        ("max_markup_bytes", 1000, "too_large", lambda: files.odt(PARAGRAPHS)),
        ("max_unpacked_bytes", 3000, "too_large", lambda: zipped({"a": TEXT, "b": TEXT})),
        ("max_unpacked_bytes", 3000, "too_large", lambda: files.tarred({"a": TEXT, "b": TEXT})),
        ("max_members", 1, "too_many_members", lambda: files.seven_zipped({"a": TEXT, "b": TEXT})),
        ("max_nesting", 1, "too_deep", lambda: nested(2)),
        ("max_memory_bytes", MIB, "too_large", lambda: files.odt(["слово"] * 400_000)),
    ],
)
def test_a_refusal_names_its_limit(upload, setting, limit, code, make):
    (failure,) = upload(make(), **{setting: limit})
    assert failure.code == code
    assert f"reading.{setting}" in failure.message


def test_an_archive_may_be_larger_than_a_document(upload):
    data = zipped(dict.fromkeys(map(str, range(3)), TEXT * 250), zipfile.ZIP_STORED)
    assert [one.text for one in upload(data, max_bytes=len(TEXT) * 250)] == [ESSAY * 250] * 3


def test_a_member_that_understates_its_size_is_not_unpacked_past_it(upload):
    data = bytearray(zipped({"a": b"a" * 50 * MIB}, zipfile.ZIP_BZIP2))
    at = data.rindex(b"PK\x01\x02") + 24
    data[at : at + 4] = (100).to_bytes(4, "little")
    assert outcomes(upload(bytes(data))) == [("file/a", "damaged")]


def test_xml_entities_are_not_resolved(upload, tmp_path):
    (tmp_path / "private").write_text("private")
    entity = f'<!DOCTYPE a [<!ENTITY e SYSTEM "file://{tmp_path}/private">]>'
    content = f"{entity}<a><body><p>open &e;</p></body></a>"
    (document,) = upload(zipped({"mimetype": "", "content.xml": content}))
    assert document.text == "open &e;"


class FaultyOnce:
    """A pool that gives its first job to another function."""

    size = 1

    def __init__(self, pool, fault, seconds):
        self.pool, self.first = pool, [(fault, seconds)]

    def submit(self, function, *args, seconds):
        if self.first:
            (function, seconds), args = self.first.pop(), ()
        return self.pool.submit(function, *args, seconds=seconds)


@pytest.mark.parametrize(
    ("fault", "seconds", "code"), [(signal.pause, 0.3, "timeout"), (os.abort, 60, "crashed")]
)
def test_a_reader_that_hangs_or_crashes_costs_one_document(pool, tmp_path, fault, seconds, code):
    for name in "ab":
        (tmp_path / name).write_bytes(files.page(PARAGRAPHS))
    found = read_paths([str(tmp_path)], ReadingSettings(), FaultyOnce(pool, fault, seconds))
    assert [end for _, end in outcomes(found)] == [code, ESSAY]


def test_the_text_command_prints_plain_text_as_it_is(gont, tmp_path):
    text = ESSAY.replace("\n", "\r\n")
    (tmp_path / "a.txt").write_bytes(text.encode("cp1251"))
    with (tmp_path / "out").open("wb") as out:
        assert gont.start("text", tmp_path / "a.txt", stdout=out).wait() == 0
    assert (tmp_path / "out").read_bytes() == text.encode()
