"""Damages files at random, inside their containers too, so that our own parsers get the damage."""

import base64
import functools
import gzip
import io
import json
import random
import re
import shutil
import zipfile
from concurrent.futures import Future

import brotli

from documents.inputs import read_upload
from documents.layout import rectangles
from documents.model import Failure
from documents.text.disguises import find_disguises
from settings.reading import ReadingSettings
from settings.section import MIB
from tests.documents import files
from tests.documents.essay import PARAGRAPHS

_SETTINGS = ReadingSettings(ocr_languages="", max_unpacked_bytes=50 * MIB)
_NUMBERS = [b"0", b"-1", b"65536", b"4294967295", b"1e999", b"nan", b"9" * 40, b""]
_SIGNS = [
    b"\0",
    b"\xff\xff\xff\xff",
    b"{",
    b"}",
    b"\\",
    b"<",
    b'"',
    b"\\ud800",
    b"&#0;",
    b"&#xD800;",
]
_SIGNS += [b"\\u-10240?", b"\\bin9 ", b"\\uc0", b"\\par", b"\r", "\u200b\u0301".encode()]


@functools.cache
def seeds():
    """A small file of each kind, with hidden text and notes where the format has them."""
    texts, run = PARAGRAPHS[:2], files.run
    tiny = run("о", '<w:sz w:val="2"/><w:color w:val="FFFFFF"/><w:spacing w:val="-20"/>')
    body = "".join(
        f'<w:p><w:pPr><w:ind w:left="5"/></w:pPr>{run(t)}{tiny}{run(t)}</w:p>' for t in texts
    )
    record = {"id": 1, "text": texts[0], "date": "17.05.2020", "author": ["a", "b"]}
    members = {"a.txt": files.txt(texts), "b.html": files.page(texts)}
    rich = rb"{\rtf1\deff0{\fonttbl{\f0\fcharset204 A;}}{\colortbl;\red255\green255\blue255;}"
    rich += rb"\'e0\'e1{\cf1\fs2 x}\uc2\u1078 ab{\footnote n}{\*\x y}{\info{\creatim\yr2020}}"
    spans = (
        '<meta name="date" content="2020-05"><p>a<b style="font-size:1px;color:rgb(1,2,3)">c</b>d'
    )
    sheet = (
        ":root{--a:#123}@media screen{.a{color:var(--a);font:1.5em/2 a;margin:0 2px;opacity:.5}}"
    )
    return {
        **{kind: write(texts) for kind, write in files.WRITERS.items()},
        "docx": _pruned(files.docx_of(f"<w:tbl><w:tr><w:tc>{body}</w:tc></w:tr></w:tbl>")),
        "pdf": files.pdf(texts, lines_a_page=3, pageCompression=0),
        "rtf": rich + files.rtf(texts) + b"}",
        "html": spans.encode() + files.page(texts),
        "doc": files.sample("tricks.doc"),
        "ppt": files.sample("essay.ppt"),
        "word xml": files.word_xml(texts),
        "fb2.zip": files.zipped({"a.fb2": files.fb2(texts)}),
        "css": f"<style>{sheet}</style><p class=a>{texts[0]}<a href=#n>1</a><p id=n>b".encode(),
        "picture": b'<p>a<img src="data:;base64,%s">' % base64.b64encode(files.screenshot("a b c")),
        "warc br": files.warc(
            [("http://a.test/", "200 OK", "", brotli.compress(files.page(texts)))], False, "br"
        ),
        **({"djvu": files.djvu(texts)} if shutil.which("djvused") else {}),
        "jsonl": (json.dumps(record) + "\n").encode() * 3,
        "gzip": gzip.compress(files.txt(texts), mtime=0),
        "warc": files.warc([("http://a.test/", "200 OK", "text/html", files.page(texts))], False),
        "zip": files.zipped(members),
        "tar": files.tarred(members, "w"),
        "7z": files.seven_zipped(members),
        "rar": files.rarred(members),
    }


def _parts(data):
    archive = zipfile.ZipFile(io.BytesIO(data))
    return {name: archive.read(name) for name in archive.namelist()}


def _pruned(data):
    return files.zipped({name: part for name, part in _parts(data).items() if len(part) < 9000})


def damaged(data, chance):
    if data.startswith(b"PK") and chance.random() < 0.7:
        parts = _parts(data)
        main = [name for name in parts if re.search(r"document.xml$|content|slide\d|html", name)]
        name = chance.choice(main if main and chance.random() < 0.7 else list(parts))
        return files.zipped({**parts, name: damaged(parts[name], chance)}, zipfile.ZIP_STORED)
    data = bytearray(data)
    for _ in range(chance.choice([1, 1, 2, 5, 20])):
        at, size = chance.randrange(len(data) + 1), chance.choice([1, 2, 4, 40])
        way = chance.randrange(8)
        if way < 3 or data.startswith(b"\xd0\xcf"):
            data[at : at + size] = chance.choice([chance.randbytes(size), b"\xff" * size])
        elif way == 3:
            data[at:at] = chance.choice(_SIGNS)
        elif way == 4:
            data[at:at] = data[at : at + size] * chance.choice([1, 300])
        elif way == 5:
            del data[at : at + chance.choice([size, size, len(data)])]
        elif number := re.compile(rb"\d+").search(data, at):
            data[number.start() : number.end()] = chance.choice(_NUMBERS)
    return bytes(data)


class _HereAndNow:
    """A pool without processes, so that whatever goes wrong is seen."""

    size = 1

    def submit(self, function, *args, seconds):
        future = Future()
        try:
            future.set_result(function(*args))
        except Exception as error:
            future.set_exception(error)
        return future


def read_whole(data):
    results = list(read_upload("file", data, _SETTINGS, _HereAndNow()))
    assert results
    return results


def attempt(data, seed):
    """Read one damaged file. Each result must be a sound document or a clear failure."""
    data = damaged(data, random.Random(seed))
    results = read_whole(data)
    for result in results:
        if isinstance(result, Failure):
            assert re.fullmatch("[a-z_]+", result.code)
            assert (result.name + result.message).encode()
            continue
        fields = (result.name, result.text, result.title, result.author, result.url)
        assert b"\0" not in "".join(filter(None, fields)).encode()
        size = len(result.text)
        assert result.text.strip()
        assert all(0 <= flag.start < flag.end <= size for flag in find_disguises(result))
        assert all(0 <= mark <= size for mark in result.note_marks)
        for span in (*result.headings, *result.block_quotes, *result.notes):
            assert 0 <= span.start < span.end <= size
        assert all(0 <= part.start <= part.end <= size for part in result.unread_parts)
        for box in rectangles(result.word_boxes, 0, size):
            assert all(0 <= side <= 1 for side in box[1:])
    return results
