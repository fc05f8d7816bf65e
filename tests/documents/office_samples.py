"""A thesis, a padded essay and padded slides, and LibreOffice to save them in other formats."""

import io
import shutil
import subprocess

import docx as python_docx
import pptx as python_pptx
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from docx.shared import Cm, Pt, RGBColor
from pptx.dml.color import RGBColor as SlideColour

from tests.documents import files
from tests.documents.essay import PARAGRAPHS
from tests.documents.files import run

HEADINGS = ["Введение", "Старинное ремесло"]
NOTES = ["Плотников А. Б. Лемех. М., 1999. С. 15.", "Там же. С. 17."]
QUOTATIONS = [PARAGRAPHS[1], PARAGRAPHS[3]]
SHOWN = [PARAGRAPHS[0], "Белые буквы видны на тёмной заливке"]
PADDING = (
    "Квантовые вычислители обещают ускорить перебор вариантов, хотя инженеры пока спорят, "
    "насколько устойчивыми окажутся кубиты внутри громоздких холодильников."
)
"""Shares no long word with the essay."""


def thesis():
    """Headings by style and by hand, quotations by indent and by smaller type, two footnotes."""

    def paragraph(text, setting='<w:ind w:firstLine="709"/>', look='<w:sz w:val="28"/>', note=0):
        raised = '<w:rPr><w:vertAlign w:val="superscript"/><w:sz w:val="28"/></w:rPr>'
        mark = f'<w:r>{raised}<w:footnoteReference w:id="{note}"/></w:r>' if note else ""
        return f"<w:p><w:pPr>{setting}</w:pPr>{run(text, look)}{mark}</w:p>"

    body = [
        paragraph(HEADINGS[0], '<w:pStyle w:val="Heading1"/>', ""),
        paragraph(PARAGRAPHS[0], note=2),
        paragraph(QUOTATIONS[0], '<w:ind w:left="1134" w:right="567"/>', note=3),
        paragraph(PARAGRAPHS[2]),
        paragraph(HEADINGS[1], '<w:jc w:val="center"/>', '<w:b/><w:sz w:val="28"/>'),
        paragraph(QUOTATIONS[1], "", '<w:sz w:val="24"/>'),
        paragraph(PARAGRAPHS[4]),
    ]
    small = '<w:sz w:val="20"/>'
    notes = (
        f'<w:footnote w:id="{at}"><w:p><w:r><w:footnoteRef/></w:r>{run(" " + text, small)}</w:p>'
        "</w:footnote>"
        for at, text in enumerate(NOTES, 2)
    )
    return files.docx_of("".join(body), footnotes="".join(notes))


def padded_essay():
    document, white = python_docx.Document(), RGBColor(255, 255, 255)
    document.styles["Normal"].font.size = Pt(14)
    document.add_paragraph(SHOWN[0])
    dark, plain = document.add_table(1, 2).rows[0].cells
    dark._tc.get_or_add_tcPr().append(
        parse_xml(f'<w:shd {nsdecls("w")} w:val="clear" w:fill="000060"/>')
    )
    for cell, text in ((dark, SHOWN[1]), (plain, PADDING)):
        cell.paragraphs[0].add_run(text).font.color.rgb = white
    style = document.styles.add_style("Pale", 1)
    style.font.color.rgb = white
    document.add_paragraph(PADDING, style)
    box = (
        f'<w:r {nsdecls("w")} xmlns:v="urn:schemas-microsoft-com:vml"><w:pict>'
        '<v:rect style="width:400pt;height:90pt" fillcolor="white" stroked="f"><v:textbox>'
        f"<w:txbxContent><w:p>{run(PADDING, files.WHITE)}</w:p></w:txbxContent>"
        "</v:textbox></v:rect></w:pict></w:r>"
    )
    document.add_paragraph()._p.append(parse_xml(box))
    section = document.sections[0]
    for margin in (section.first_page_header, section.even_page_footer):
        margin.paragraphs[0].text = PADDING
    return files.saved(document)


def padded_slides():
    deck = python_pptx.Presentation()
    slide = deck.slides.add_slide(deck.slide_layouts[6])
    files.add_box(slide, SHOWN[0])
    dark, clear = (
        files.add_box(slide, SHOWN[1], 2_600_000),
        files.add_box(slide, PADDING, 4_700_000),
    )
    dark.fill.solid()
    dark.fill.fore_color.rgb = SlideColour(0, 0, 96)
    for box in (dark, clear):
        box.text_frame.paragraphs[0].runs[0].font.color.rgb = SlideColour(255, 255, 255)
    files.add_box(slide, PADDING, 9_000_000)
    hidden = deck.slides.add_slide(deck.slide_layouts[6])
    files.add_box(hidden, PADDING)
    hidden._element.set("show", "0")
    return files.saved(deck)


def essay_with_a_screenshot():
    document = python_docx.Document()
    document.add_paragraph(PARAGRAPHS[0])
    document.add_picture(io.BytesIO(files.screenshot(PARAGRAPHS[2])), width=Cm(15))
    return files.saved(document)


def slides_with_a_screenshot():
    deck = python_pptx.Presentation()
    slide = deck.slides.add_slide(deck.slide_layouts[6])
    files.add_box(slide, PARAGRAPHS[0])
    slide.shapes.add_picture(io.BytesIO(files.screenshot(PARAGRAPHS[2])), 0, 3_000_000, 8_000_000)
    return files.saved(deck)


ESSAYS = {"thesis": thesis, "padded": padded_essay, "screenshot": essay_with_a_screenshot}
SLIDES = {"padded": padded_slides, "screenshot": slides_with_a_screenshot}
_TARGETS = {
    "docx": ("doc", "rtf", "odt", "fodt", "pdf", "xml:MS Word 2003 XML"),
    "pptx": ("ppt", "odp", "slides.pdf:impress_pdf_Export"),
}


def has_libreoffice():
    return bool(shutil.which("soffice"))


def convert(paths, target):
    """Saves each file beside itself. `target` is an extension, perhaps with a filter's name."""
    folder = paths[0].parent
    profile = f"-env:UserInstallation={(folder / 'profile').as_uri()}"
    command = ["soffice", profile, "--headless", "--convert-to", target, *paths]
    subprocess.run(command, cwd=folder, check=True, capture_output=True, timeout=200)


def convert_all(folder):
    for kind, writers in (("docx", ESSAYS), ("pptx", SLIDES)):
        for name, write in writers.items():
            (folder / f"{name}.{kind}").write_bytes(write())
        for target in _TARGETS[kind]:
            convert([folder / f"{name}.{kind}" for name in writers], target)
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}
