"""Writes text in each format, for tests and benchmarks."""

import functools
import html
import io
import lzma
import quopri
import shutil
import struct
import subprocess
import tarfile
import tempfile
import textwrap
import zipfile
import zlib
from pathlib import Path

import docx as python_docx
import pptx as python_pptx
import pypdfium2
import pytest
from PIL import Image, ImageDraw, ImageFont
from reportlab.lib.utils import ImageReader, simpleSplit
from reportlab.pdfbase import pdfmetrics, ttfonts
from reportlab.pdfgen.canvas import Canvas
from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import WARCWriter

from documents.readers import read_document
from settings.reading import ReadingSettings

needs_tesseract = pytest.mark.skipif(not shutil.which("tesseract"), reason="no Tesseract")
WHITE = '<w:color w:val="FFFFFF"/>'


def sample(name):
    """A file that the tests' libraries cannot write: saved by LibreOffice, or by py7zr."""
    return lzma.decompress((Path(__file__).with_name("samples") / f"{name}.xz").read_bytes())


def read(data, **limits):
    return read_document("file", data, ReadingSettings(**limits))


def assert_mostly_read(text, document):
    words = set(text.split())
    assert len(words & set(document.text.split())) >= 0.9 * len(words)
    assert not document.unread_pages
    assert not document.unread_parts


def zipped(members, compression=zipfile.ZIP_DEFLATED):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", compression) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return file.getvalue()


def tarred(members, mode="w:gz"):
    file = io.BytesIO()
    with tarfile.open(fileobj=file, mode=mode) as archive:
        for name, content in members.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(content)
            archive.addfile(entry, io.BytesIO(content))
    return file.getvalue()


def seven_zipped(members):
    import libarchive

    blocks = []
    with libarchive.custom_writer(lambda b: blocks.append(bytes(b)) or len(b), "7zip") as archive:
        for name, content in members.items():
            archive.add_file_from_memory(name, len(content), content)
    return b"".join(blocks)


def rarred(members):
    """RAR 4, stored without compression."""

    def block(kind, flags, fields):
        header = struct.pack("<BHH", kind, flags, 7 + len(fields)) + fields
        return struct.pack("<H", zlib.crc32(header) & 0xFFFF) + header

    data = b"Rar!\x1a\x07\x00" + block(0x73, 0, bytes(6))
    for name, content in members.items():
        size, crc = len(content), zlib.crc32(content)
        fields = struct.pack("<IIBIIBBHI", size, size, 2, crc, 0, 20, 0x30, len(name), 0x20)
        data += block(0x74, 0x8000, fields + name.encode()) + content
    return data + block(0x7B, 0x4000, b"")


def warc(answers, compressed, coding="identity", **fields):
    file = io.BytesIO()
    writer = WARCWriter(file, gzip=compressed)
    for url, status, media, body in answers:
        head = StatusAndHeaders(
            status, [("Content-Type", media), ("Content-Encoding", coding)], protocol="HTTP/1.1"
        )
        record = writer.create_warc_record(
            url, "response", io.BytesIO(body), http_headers=head, warc_headers_dict=fields
        )
        writer.write_record(record)
    return file.getvalue()


def txt(paragraphs):
    return "\n\n".join(paragraphs).encode()


def page(paragraphs):
    body = "".join(f"<p>{html.escape(paragraph)}</p>\n" for paragraph in paragraphs)
    return f"<html><body>{body}</body></html>".encode()


def saved(document):
    file = io.BytesIO()
    document.save(file)
    return file.getvalue()


def docx(paragraphs):
    body = "".join(f"<w:p>{run(html.escape(paragraph))}</w:p>" for paragraph in paragraphs)
    return docx_of(body)


def run(text, properties=""):
    return f'<w:r><w:rPr>{properties}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def docx_of(body, styles="", footnotes=""):
    """From the XML of a body, and of styles and footnotes to add."""
    blank = zipfile.ZipFile(io.BytesIO(saved(python_docx.Document())))
    parts = {name: blank.read(name) for name in blank.namelist()}
    kind = "http://schemas.openxmlformats.org/officeDocument/2006/relationships/footnotes"
    for name, after, added in (
        ("word/document.xml", "<w:body>", body),
        ("word/styles.xml", "</w:latentStyles>", styles),
        (
            "word/_rels/document.xml.rels",
            'relationships">',
            f'<Relationship Id="notes" Type="{kind}" Target="footnotes.xml"/>',
        ),
    ):
        parts[name] = parts[name].replace(after.encode(), (after + added).encode(), 1)
    space = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
    notes_type = "application/vnd.openxmlformats-officedocument.wordprocessingml.footnotes+xml"
    override = f'<Override PartName="/word/footnotes.xml" ContentType="{notes_type}"/></Types>'
    parts["[Content_Types].xml"] = parts["[Content_Types].xml"].replace(
        b"</Types>", override.encode()
    )
    separators = (
        f'<w:footnote w:type="{kind}" w:id="{at}"><w:p/></w:footnote>'
        for at, kind in enumerate(("separator", "continuationSeparator"))
    )
    footnotes = "".join(separators) + footnotes
    parts["word/footnotes.xml"] = f'<w:footnotes xmlns:w="{space}">{footnotes}</w:footnotes>'
    return zipped(parts)


def pptx(paragraphs):
    deck = python_pptx.Presentation()
    for paragraph in paragraphs:
        add_box(deck.slides.add_slide(deck.slide_layouts[6]), paragraph)
    return saved(deck)


def add_box(slide, text, top=500_000):
    box = slide.shapes.add_textbox(500_000, top, 8_000_000, 2_000_000)
    box.text_frame.word_wrap, box.text_frame.text = True, text
    return box


def odt(paragraphs):
    return odt_of("".join(f"<text:p>{html.escape(text)}</text:p>" for text in paragraphs))


def odt_of(body, styles=""):
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "text", "style", "table", "draw", "fo")
    )
    content = (
        f"<office:document-content {spaces}><office:automatic-styles>{styles}"
        f"</office:automatic-styles><office:body><office:text>{body}</office:text></office:body>"
        "</office:document-content>"
    )
    return zipped({"mimetype": "application/vnd.oasis.opendocument.text", "content.xml": content})


def epub(paragraphs):
    chapters = {f"c{at}.xhtml": paragraphs[at : at + 3] for at in range(0, len(paragraphs), 3)}
    items = "".join(f'<item id="{name}" href="{name}"/>' for name in reversed(chapters))
    spine = "".join(f'<itemref idref="{name}"/>' for name in chapters)
    root = '<container><rootfile full-path="book/content.opf"/></container>'
    return zipped(
        {
            "mimetype": "application/epub+zip",
            "META-INF/container.xml": root,
            "book/content.opf": f"<package><title>Кровля</title>{items}{spine}</package>",
            **{
                f"book/{name}": page(text).replace(b"<body>", b"<head><title/></head><body>")
                for name, text in chapters.items()
            },
        }
    )


def rtf_text(text):
    return "".join(
        char if char.isascii() and char not in "\\{}" else f"\\u{ord(char)}\\'3f" for char in text
    )


def rtf(paragraphs):
    return ("{\\rtf1\\ansi " + "\\par\n".join(map(rtf_text, paragraphs)) + "}").encode()


@functools.cache
def font():
    file = next(Path("/usr/share/fonts").rglob("DejaVuSerif.ttf"), None)
    assert file, "Install fonts-dejavu-core: the tests write PDFs with it."
    pdfmetrics.registerFont(ttfonts.TTFont("serif", file))
    return "serif"


def drawn(*pages, **options):
    """A PDF whose pages are drawn by these functions of a canvas."""
    canvas = Canvas(io.BytesIO(), invariant=True, **options)
    for draw in pages:
        canvas.setFont(font(), 11)
        draw(canvas)
        canvas.showPage()
    return canvas.getpdfdata()


def pdf(paragraphs, lines_a_page=46, **options):
    """With a running head and page numbers."""
    lines = [line for text in paragraphs for line in (*simpleSplit(text, font(), 11, 470), "")]

    def draw(canvas, first):
        if len(lines) > lines_a_page:
            canvas.drawString(200, 800, "Вестник плотницкого дела")
        canvas.drawString(290, 30, str(canvas.getPageNumber()))
        for at, line in enumerate(lines[first : first + lines_a_page]):
            canvas.drawString(60, 765 - 15 * at, line)

    firsts = range(0, len(lines) - 1, lines_a_page)
    return drawn(*(functools.partial(draw, first=first) for first in firsts), **options)


def write(canvas, text, top):
    for at, line in enumerate(simpleSplit(text, font(), 11, 470)):
        canvas.drawString(60, top - 15 * at, line)


def raw_pdf(operators, resources, *objects, catalog=""):
    """One page. Further objects are numbered from 5, and PDFium finds them without an index."""
    bodies = [
        f"<</Type/Catalog/Pages 2 0 R{catalog}>>",
        "<</Type/Pages/Kids[3 0 R]/Count 1>>",
        f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 595 842]/Contents 4 0 R"
        f"/Resources<<{resources}>>>>",
        f"<</Length {len(operators)}>>stream\n{operators}\nendstream",
        *objects,
    ]
    listed = "".join(f"{at} 0 obj\n{body}\nendobj\n" for at, body in enumerate(bodies, 1))
    return f"%PDF-1.5\n{listed}trailer<</Root 1 0 R>>\n%%EOF".encode()


def scan_of(data):
    """Draws a picture of a PDF's first page."""
    picture = pypdfium2.PdfDocument(data)[0].render(scale=2, grayscale=True).to_pil()
    return lambda canvas: canvas.drawImage(ImageReader(picture), 0, 0, 595, 842)


def screenshot(text):
    lines, file = textwrap.wrap(text, 60), io.BytesIO()
    picture = Image.new("L", (1400, 60 + 44 * len(lines)), 255)
    face = ImageFont.truetype("DejaVuSerif.ttf", 32)
    ImageDraw.Draw(picture).multiline_text((30, 30), "\n".join(lines), 0, face, spacing=14)
    picture.save(file, "PNG")
    return file.getvalue()


def djvu(pages, layers=None):
    """Each page is a picture of its text, with that text as its layer unless another is given."""
    script = 'set-meta\ntitle "Кровля \\"из\\" осины"\n.\n'
    with tempfile.TemporaryDirectory() as folder:
        run_here = functools.partial(subprocess.run, cwd=folder, check=True, capture_output=True)
        for number, (text, layer) in enumerate(zip(pages, layers or pages, strict=True), 1):
            # A page without a picture is a dot, which is quick to make.
            sheet = Image.new("1", (1400, 2000) if text else (1, 1), 1)
            sheet.paste(
                Image.open(io.BytesIO(screenshot(text))).point(lambda x: 255 * (x > 128)), (0, 350)
            )
            sheet.save(Path(folder, "page.pbm"))
            run_here(["cjb2", "page.pbm", f"{number}.djvu"])
            lines = (line.replace("\\", "").replace('"', "") for line in textwrap.wrap(layer, 60))
            zones = "".join(
                f'(line 30 {1580 - 44 * at} 1300 {1620 - 44 * at} "{line}")'
                for at, line in enumerate(lines)
            )
            script += f"select {number}\nset-txt\n(page 0 0 1400 2000 {zones})\n.\n" * bool(layer)
        run_here(["djvm", "-c", "book.djvu", *(f"{at + 1}.djvu" for at in range(len(pages)))])
        run_here(["djvused", "-s", "book.djvu"], input=script.encode())
        return Path(folder, "book.djvu").read_bytes()


def mhtml(paragraphs):
    head = 'MIME-Version: 1.0\nContent-Type: multipart/related;\n\tboundary="edge"\n\n--edge\n'
    head += (
        "Content-Type: text/html; charset=utf-8\nContent-Transfer-Encoding: quoted-printable\n\n"
    )
    return head.encode() + quopri.encodestring(page(paragraphs)) + b"\n--edge--\n"


def fb2(paragraphs, about="", rest=""):
    body = "".join(f"<p>{html.escape(paragraph)}</p>\n" for paragraph in paragraphs)
    return (
        '<?xml version="1.0" encoding="utf-8"?>\n'
        '<FictionBook xmlns:l="http://www.w3.org/1999/xlink" '
        f'xmlns="http://www.gribuser.ru/xml/fictionbook/2.0"><description><title-info>{about}'
        f"</title-info></description><body><section>{body}</section></body>{rest}</FictionBook>"
    ).encode()


def word_xml(paragraphs):
    body = "".join(f"<w:p>{run(html.escape(paragraph))}</w:p>" for paragraph in paragraphs)
    space = "http://schemas.microsoft.com/office/word/2003/wordml"
    root = f'<w:wordDocument xmlns:w="{space}"><w:body>{body}</w:body></w:wordDocument>'
    return f'<?xml version="1.0"?>\n<?mso-application progid="Word.Document"?>\n{root}'.encode()


WRITERS = {"txt": txt, "html": page, "pdf": pdf, "docx": docx, "rtf": rtf}
WRITERS |= {"odt": odt, "pptx": pptx, "epub": epub, "mhtml": mhtml, "fb2": fb2}
