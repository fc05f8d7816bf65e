"""Text that no reader sees is left out and flagged, and its visible twin is kept."""

import io

import pptx as python_pptx
import pytest
from PIL import Image
from pptx.dml.color import RGBColor

from tests.documents import files
from tests.documents.essay import PARAGRAPHS
from tests.documents.files import docx_of, drawn, read, rtf_text, run
from tests.documents.office_samples import PADDING

TEXT = PARAGRAPHS[0]
BODY, PAD = (f"<w:p>{run(text)}</w:p>" for text in (TEXT, PADDING))
SPACE = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'


def assert_shown(document, is_shown):
    words = (f"{TEXT} {PADDING}" if is_shown else TEXT).split()
    assert sorted(document.text.split()) == sorted(words)
    assert {flag.kind for flag in document.flags} == (set() if is_shown else {"hidden_text"})


def docx_with_header(section, options="", text=PAD):
    kind = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
    links = "".join(
        f'<Relationship Id="{name}" Type="{kind}/{name}" Target="{name}.xml"/>'
        for name in ("header", "settings")
    )
    body = f"<w:body>{BODY}<w:sectPr>{section}</w:sectPr></w:body>"
    return files.zipped(
        {
            "[Content_Types].xml": "<Types/>",
            "word/document.xml": f'<w:document {SPACE} xmlns:r="{kind}">{body}</w:document>',
            "word/_rels/document.xml.rels": f"<Relationships>{links}</Relationships>",
            "word/header.xml": f"<w:hdr {SPACE}>{text}</w:hdr>",
            "word/settings.xml": f"<w:settings {SPACE}>{options}</w:settings>",
        }
    )


@pytest.mark.parametrize(
    ("pages", "switch", "options", "is_shown"),
    [
        ("default", "", "", True),
        ("first", "", "", False),
        ("first", '<w:titlePg w:val="0"/>', "", False),
        ("first", "<w:titlePg/>", "", True),
        ("even", "", "", False),
        ("even", "", "<w:evenAndOddHeaders/>", True),
        (None, "", "", False),
    ],
)
def test_headers_in_docx(pages, switch, options, is_shown):
    reference = f'<w:headerReference w:type="{pages}" r:id="header"/>' if pages else ""
    assert_shown(read(docx_with_header(reference + switch, options)), is_shown)


def test_what_only_a_layout_could_judge_is_kept_but_flagged():
    header = '<w:headerReference w:type="even" r:id="header"/>'
    behind = '<w:p><w:r><w:drawing><anchor behindDoc="1"/></w:drawing></w:r></w:p>'
    patch = (
        '<w:p><w:r><w:drawing><anchor><extent cx="6000000" cy="4000000"/><wrapNone/><wsp><spPr>'
        '<solidFill><srgbClr val="FFFFFF"/></solidFill></spPr></wsp></anchor></w:drawing></w:r>'
        "</w:p>"
    )
    for data in (
        docx_with_header(header, "<w:evenAndOddHeaders/>", PAD * 8),
        docx_of(f"{BODY}{behind}<w:p>{run(PADDING * 8, files.WHITE)}</w:p>"),
        docx_of(BODY + patch + PAD * 8),
    ):
        document = read(data)
        assert document.text.count("кубиты") == 8
        assert [flag.kind for flag in document.flags] == ["hidden_text"]


@pytest.mark.parametrize(("top", "is_shown"), [(2_600_000, False), (4_700_000, True)])
def test_a_box_under_a_rectangle_on_a_slide(top, is_shown):
    deck = python_pptx.Presentation()
    slide = deck.slides.add_slide(deck.slide_layouts[6])
    files.add_box(slide, PADDING, 2_600_000)
    files.add_box(slide, TEXT, top).fill.solid()
    assert_shown(read(files.saved(deck)), is_shown)


@pytest.mark.parametrize(("length", "is_flagged"), [(200, False), (600, True)])
def test_white_on_a_slides_picture_is_flagged_only_as_long_paragraphs(length, is_flagged):
    deck = python_pptx.Presentation()
    for _ in range(6):
        slide = deck.slides.add_slide(deck.slide_layouts[6])
        photo = io.BytesIO()
        Image.new("RGB", (40, 30), "navy").save(photo, "PNG")
        slide.shapes.add_picture(photo, 0, 0, deck.slide_width)
        [line] = files.add_box(slide, (TEXT * 5)[:length]).text_frame.paragraphs[0].runs
        line.font.color.rgb = RGBColor(255, 255, 255)
    files.add_box(deck.slides.add_slide(deck.slide_layouts[6]), PARAGRAPHS[1])
    document = read(files.saved(deck))
    assert document.text.count(TEXT[:100]) >= 6
    assert bool(document.flags) == is_flagged


def test_a_templates_leftover_header_is_not_flagged():
    document = read(docx_with_header("", text=f"<w:p>{run('Название работы')}</w:p>"))
    assert (document.text, document.flags) == (TEXT, ())


@pytest.mark.parametrize(
    ("look", "is_shown"), [("", True), ("<w:vanish/>", False), (None, False)], ids=str
)
def test_a_footnote_needs_a_mark(look, is_shown):
    mark = f'<w:p><w:r><w:rPr>{look}</w:rPr><w:footnoteReference w:id="5"/></w:r></w:p>'
    note = f'<w:footnote w:id="5">{PAD}</w:footnote>'
    assert_shown(read(docx_of(BODY + ("" if look is None else mark), footnotes=note)), is_shown)


@pytest.mark.parametrize(
    ("style", "is_shown"),
    [
        ("width:300pt;height:60pt", True),
        ("width:300pt;height:60pt;visibility:hidden", False),
        ("width:4pt;height:4pt", False),
    ],
)
def test_boxes_in_docx(style, is_shown):
    box = f'<v:shape xmlns:v="urn:v" style="{style}"><w:txbxContent>{PAD}</w:txbxContent></v:shape>'
    assert_shown(read(docx_of(f"{BODY}<w:p><w:r><w:pict>{box}</w:pict></w:r></w:p>")), is_shown)


@pytest.mark.parametrize(
    ("part", "is_shown"),
    [
        (r"{\header %s\par}", True),
        (r"{\headerf %s\par}", False),
        (r"\titlepg{\headerf %s\par}", True),
        (r"{\footerl %s\par}", False),
        (r"\facingp{\footerl %s\par}", True),
        (r"\trowd\cellx9000\intbl{\cf1 %s}\cell\row\pard", False),
        (r"\intbl{\cf1 %s}\cell\trowd\clcbpat2\cellx9000\row\pard", True),
        (r"{\shp{\*\shpinst{\shptxt{\cf1 %s}\par}}}", False),
        (r"{\shp{\*\shpinst{\sp{\sn fillColor}{\sv 128}}{\shptxt{\cf1 %s}\par}}}", True),
    ],
)
def test_margins_cells_and_boxes_in_rtf(part, is_shown):
    colours = r"{\colortbl;\red255\green255\blue255;\red0\green0\blue99;}"
    source = f"{{\\rtf1{colours}{part % rtf_text(PADDING)} {rtf_text(TEXT)}}}"
    assert_shown(read(source.encode()), is_shown)


@pytest.mark.parametrize(
    ("part", "is_shown"),
    [
        ("<text:section><text:p>{}</text:p></text:section>", True),
        ('<text:section text:display="none"><text:p>{}</text:p></text:section>', False),
        (
            '<text:section text:display="condition" text:condition="ooow:1"><text:p>{}</text:p>'
            "</text:section>",
            False,
        ),
        ('<text:p><text:hidden-paragraph text:is-hidden="true"/>{}</text:p>', False),
        ('<text:p><text:hidden-text text:is-hidden="true">{}</text:hidden-text></text:p>', False),
        ("<table:covered-table-cell><text:p>{}</text:p></table:covered-table-cell>", False),
    ],
)
def test_sections_in_odt(part, is_shown):
    assert_shown(read(files.odt_of(f"<text:p>{TEXT}</text:p>{part.format(PADDING)}")), is_shown)


@pytest.mark.parametrize(
    ("sheet", "is_shown"),
    [
        (".x {color: #fff}", False),
        ("div > p {color: hsl(0 0% 99%)}", False),
        ("div {color: white}", False),
        (":root {--ink: snow} p.x {color: var(--ink)}", False),
        ("@media screen {#y {display: none}}", False),
        (".x {font: 1px/1 serif}", False),
        (".x {position: absolute; left: -9999px}", False),
        ("div {height: 0; overflow: hidden}", False),
        (".x {color: rgba(0, 0, 0, 0)}", False),
        (".x {color: #fff !important} #y {color: #000}", False),
        ("div {background: #123} .x {color: #123}", False),
        ("div {background: navy} .x {color: #fff}", True),
        ("div {background: url(a.png)} .x {color: #fff}", True),
        (".x {color: #fff} #y {color: #000}", True),
        ("div {font-size: 0} .x {font-size: 14px}", True),
        ("@media print {.x {display: none}}", True),
        (".x::after {color: #fff} .x:hover {color: #fff}", True),
    ],
)
def test_style_sheets(sheet, is_shown):
    page = f'<html><style>{sheet}</style><p>{TEXT}</p><div><p class="x" id="y">{PADDING}</p></div>'
    assert_shown(read(page.encode()), is_shown)


@pytest.mark.parametrize(("copies", "is_flagged"), [(1, False), (5, True)])
def test_a_sites_closed_dialogue_is_flagged_only_if_it_outweighs_the_page(copies, is_flagged):
    menu = '<a href="/">Раздел<span hidden> сайта</span></a><hr>' * 10
    document = read(f"<html>{menu}<p>{TEXT}</p><div hidden>{PADDING * copies}</div>".encode())
    assert document.text.split() == ["Раздел"] * 10 + TEXT.split()
    assert bool(document.flags) == is_flagged


def test_a_source_keeps_its_spoilers():
    page = f"<p>{TEXT}</p><div hidden>{PADDING}</div>".encode()
    assert_shown(read(page), False)
    assert_shown(read(page, trusted=True), True)


def clipped(*corners):
    def clip(canvas):
        path = canvas.beginPath()
        for box in corners:
            path.rect(*box)
        canvas.clipPath(path, stroke=0)

    return clip


@pytest.mark.parametrize("in_form", [False, True])
@pytest.mark.parametrize(
    ("clip", "is_shown"),
    [
        (clipped((0, 0, 1, 1)), False),
        (clipped((0, 0, 1, 1), (590, 840, 1, 1)), False),
        (clipped((0, 0, 595, 503)), True),
    ],
    ids=["dot", "two dots", "most"],
)
def test_clip_paths_in_pdf(clip, is_shown, in_form):
    def draw(canvas):
        files.write(canvas, TEXT, 700)
        if in_form:
            canvas.beginForm("padding")
            canvas.setFont(files.font(), 11)
            files.write(canvas, PADDING, 500)
            canvas.endForm()
        clip(canvas)
        canvas.doForm("padding") if in_form else files.write(canvas, PADDING, 500)

    assert_shown(read(drawn(draw)), is_shown)


def test_padding_under_a_patch_that_bears_the_text():
    def draw(canvas):
        files.write(canvas, PADDING, 700)
        canvas.setFillGray(1)
        canvas.rect(0, 0, 595, 842, stroke=0, fill=1)
        canvas.setFillGray(0)
        files.write(canvas, TEXT, 703)

    assert_shown(read(drawn(draw)), False)


@pytest.mark.parametrize(("state", "is_shown"), [("ON", True), ("OFF", False)])
def test_optional_content_in_pdf(state, is_shown):
    show = "BT /F 12 Tf 50 {} Td ({}) Tj ET".format
    document = read(
        files.raw_pdf(
            f"{show(700, 'Shown words')} /OC /L BDC {show(600, 'and a layer')} EMC",
            "/Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>/Properties<</L 5 0 R>>",
            "<</Type/OCG/Name(L)>>",
            catalog=f"/OCProperties<</OCGs[5 0 R]/D<</{state}[5 0 R]>>>>",
        )
    )
    assert ("layer" in document.text, bool(document.flags)) == (is_shown, not is_shown)
