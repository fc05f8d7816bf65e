"""A thesis in the layout of GOST 7.32, as a Word file. Its forms and entries are model-written."""

import html
import random
from dataclasses import dataclass, field

from tests.documents.files import zipped

LETTERHEAD = [
    "МИНИСТЕРСТВО НАУКИ И ВЫСШЕГО ОБРАЗОВАНИЯ РОССИЙСКОЙ ФЕДЕРАЦИИ",
    "Федеральное государственное бюджетное образовательное учреждение высшего образования",
    "«Северный государственный университет»",
    "Институт экономики и права",
    "Кафедра управления и предпринимательства",
]
TITLE_PAGE = [
    *LETTERHEAD,
    "ДОПУСТИТЬ К ЗАЩИТЕ",
    "Заведующий кафедрой, д-р экон. наук, профессор __________ В. Н. Орлов",
    "ВЫПУСКНАЯ КВАЛИФИКАЦИОННАЯ РАБОТА",
    "по направлению подготовки 38.03.02 «Менеджмент»",
    "на тему: «Совершенствование управления малым предприятием»",
    "Выполнил: студент группы М-41 __________ {author}",
    "Руководитель: канд. экон. наук, доцент __________ Е. С. Белова",
    "Нормоконтролёр: __________ Т. А. Зуева",
    "Архангельск 2026",
]
ASSIGNMENT = [
    *LETTERHEAD,
    "УТВЕРЖДАЮ",
    "Заведующий кафедрой __________ В. Н. Орлов",
    "ЗАДАНИЕ",
    "на выполнение выпускной квалификационной работы",
    "Студенту группы М-41 {author}",
    "1. Тема работы: «Совершенствование управления малым предприятием», утверждена приказом по "
    "университету от 12.01.2026 № 47.",
    "2. Срок сдачи студентом законченной работы: 1 июня 2026 г.",
    "3. Исходные данные к работе: нормативные правовые акты, учебная и научная литература, "
    "материалы преддипломной практики, бухгалтерская отчётность предприятия за три года.",
    "4. Перечень подлежащих разработке вопросов: изучить теоретические основы управления; провести "
    "анализ деятельности предприятия; разработать мероприятия и оценить их эффективность.",
    "5. Перечень графического материала с точным указанием обязательных чертежей: схемы, таблицы.",
    "6. Консультанты по работе с указанием относящихся к ним разделов: не предусмотрены.",
    "7. Дата выдачи задания: 15 января 2026 г.",
    "Руководитель __________ Е. С. Белова",
    "Задание принял к исполнению __________ {author}",
]
CONTENTS = [
    "СОДЕРЖАНИЕ",
    "ВВЕДЕНИЕ\t4",
    "1 Теоретические основы управления малым предприятием в современных условиях\t6",
    "2 Анализ деятельности предприятия\t14",
    "3 Мероприятия по совершенствованию управления\t22",
    "ЗАКЛЮЧЕНИЕ\t30",
    "СПИСОК ИСПОЛЬЗОВАННЫХ ИСТОЧНИКОВ\t32",
]
DECLARATION = [
    "ЗАЯВЛЕНИЕ",
    "о самостоятельном характере выполнения выпускной квалификационной работы",
    "Я, {author}, студент 4 курса, заявляю, что в моей выпускной квалификационной работе, "
    "представленной в государственную экзаменационную комиссию для публичной защиты, не содержится "
    "элементов плагиата. Все прямые заимствования из печатных и электронных источников, а также из "
    "защищённых ранее письменных работ имеют соответствующие ссылки.",
    "Я ознакомлен с действующим в университете положением о проверке работ, согласно которому "
    "обнаружение плагиата является основанием для недопуска к защите и применения дисциплинарных "
    "взысканий вплоть до отчисления.",
    "__________ (подпись)",
]
ENTRIES = [
    "Гражданский кодекс Российской Федерации (часть первая) от 30.11.1994 № 51-ФЗ // Собрание "
    "законодательства РФ. – 1994. – № 32. – Ст. 3301.",
    "Андреев, П. С. Управление малым предприятием в условиях неопределённости внешней среды : "
    "учебное пособие для вузов / П. С. Андреев. – Москва : Наука, 2019. – 312 с.",
    "Борисова, Н. И. Оценка конкурентоспособности региональных торговых сетей / Н. И. Борисова, "
    "К. Л. Ветров // Вопросы управления. – 2021. – № 4. – С. 45–58.",
    "Гусев, А. А. Стратегическое планирование и контроль исполнения решений : монография / "
    "А. А. Гусев. – Санкт-Петербург : Питер, 2018. – 204 с.",
    "Дьяков, М. Р. Мотивация персонала сезонных производств Крайнего Севера / М. Р. Дьяков // "
    "Экономика труда. – 2020. – Т. 7, № 2. – С. 113–126.",
    "Малое и среднее предпринимательство в цифрах : статистический сборник [Электронный ресурс]. – "
    "URL: https://example.org/statistics (дата обращения: 12.03.2026).",
]
LAWS = [
    "участники оборота обязаны добросовестно раскрывать контрагенту сведения о скрытых недостатках "
    "передаваемого имущества, известных им на момент заключения договора поставки",
    "оператор обязан прекратить обработку сведений по письменному требованию гражданина и "
    "уничтожить полученные копии в течение тридцати календарных дней со дня обращения",
    "работодатель возмещает сотруднику расходы по проезду и найму жилого помещения при направлении "
    "в служебную поездку за пределы постоянного места жительства",
]
_W = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'
_OFFICE = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
_PACKAGE = "http://schemas.openxmlformats.org/package/2006"
_LOOKS = {
    "body": '<w:ind w:firstLine="709"/><w:jc w:val="both"/>',
    "centre": '<w:jc w:val="center"/>',
    "sheet": '<w:pageBreakBefore/><w:jc w:val="center"/>',
    "form": '<w:tabs><w:tab w:val="right" w:leader="dot" w:pos="9350"/></w:tabs>',
    "block": '<w:ind w:left="1418"/><w:jc w:val="both"/>',
    "entry": '<w:numPr><w:ilvl w:val="0"/><w:numId w:val="1"/></w:numPr><w:jc w:val="both"/>',
}


@dataclass
class Thesis:
    paragraphs: list = field(default_factory=list)
    """Each is its look, its text, and its footnote or None."""
    copied: list = field(default_factory=list)
    """The passages that are borrowed, as the thesis has them."""

    def add(self, text, look="body", note=None):
        self.paragraphs.append((look, text, note))

    def sheet(self, lines, author, look="form"):
        for number, line in enumerate(lines):
            self.add(line.format(author=author), look if number else "sheet")

    @property
    def docx(self):
        body, notes = [], []
        for look, text, note in self.paragraphs:
            mark = ""
            if note:
                notes.append(_note(len(notes) + 1, note))
                mark = f'<w:r>{_RAISED}<w:footnoteReference w:id="{len(notes)}"/></w:r>'
            body.append(f"<w:p><w:pPr>{_LOOKS[look]}</w:pPr>{_run(text)}{mark}</w:p>")
        return _package("".join(body), "".join(notes))


def write_thesis(author, own, sources, seed=0):
    """`own` gives the student's paragraphs; `sources` gives lists of sentences to take from."""
    thesis, chance = Thesis(), random.Random(seed)

    def taken(count):
        return " ".join(next(sources)[:count])

    def write(count):
        for _ in range(count):
            thesis.add(next(own))

    thesis.sheet(TITLE_PAGE, author, "centre")
    thesis.sheet(ASSIGNMENT, author)
    thesis.sheet(CONTENTS, author)
    thesis.add("ВВЕДЕНИЕ", "sheet")
    write(4)
    references = [" [2, с. 15].", " /3/.", " /4, с. 7/.", " (Дьяков, 2020, с. 115).", " [2; 5]."]
    for chapter, heading in enumerate(CONTENTS[2:5]):
        thesis.add(heading.partition("\t")[0], "sheet")
        for reference in references:
            write(2)
            thesis.add(f"Как отмечает исследователь, «{taken(1)[:-1]}»{reference}")
        write(2)
        thesis.add("Эту мысль подробно развивает автор учебника:")
        thesis.add(f"{taken(4)[:-1]} [2, с. 40].", "block")
        write(2)
        thesis.add(f"По словам автора, «{taken(2)[:-1]}».", note=f"{ENTRIES[2 + chapter]}")
        thesis.add(next(own), note="Там же. С. 47.")
        law = LAWS[chapter]
        if chapter == 0:
            thesis.add(f"Согласно п. 1 ст. 10 ГК РФ, «{law}».")
        elif chapter == 1:
            name = "Федерального закона от 27.07.2006 № 152-ФЗ «О персональных данных»"
            thesis.add(f"В соответствии с ч. 2 ст. 5 {name} {law}.")
        else:
            thesis.add(f"Закон прямо устанавливает, что «{law}».", note=ENTRIES[0])
        for passage in (taken(7), _lightly_edited(taken(6), chance), f"{taken(3)[:-1]} [4]."):
            write(2)
            thesis.add(passage)
            thesis.copied.append(passage)
        write(1)
    thesis.add("ЗАКЛЮЧЕНИЕ", "sheet")
    write(3)
    thesis.sheet(["СПИСОК ИСПОЛЬЗОВАННЫХ ИСТОЧНИКОВ", *ENTRIES], author, "entry")
    thesis.sheet(DECLARATION, author, "body")
    return thesis


def accuracy(thesis, text, blocks):
    """The share of the text that is falsely borrowed, and of the copied text that is found."""
    places = [at for at, letter in enumerate(text) if letter.isalpha()]
    letters = "".join(text[at] for at in places)
    copied = set()
    for passage in thesis.copied:
        wanted = "".join(filter(str.isalpha, passage))
        first = letters.index(wanted)
        copied.update(places[first : first + len(wanted)])
    borrowed = {
        at
        for block in blocks
        if block["kind"] == "borrowed"
        for at in range(block["start"], block["end"])
        if text[at].isalpha()
    }
    return len(borrowed - copied) / len(places), len(borrowed & copied) / len(copied)


def _lightly_edited(passage, chance):
    """About every tenth word is dropped, replaced or moved."""
    words = passage.split()
    for at in sorted(chance.sample(range(1, len(words) - 2), len(words) // 10), reverse=True):
        if words[at].isalpha() and words[at].islower():
            words[at : at + 2] = chance.choice(
                [
                    words[at + 1 : at + 2],
                    ["данного", words[at + 1]],
                    ["именно", *words[at : at + 2]],
                ]
            )
    return " ".join(words)


_RAISED = '<w:rPr><w:vertAlign w:val="superscript"/></w:rPr>'


def _run(text, look=""):
    pieces = (f'<w:t xml:space="preserve">{html.escape(each)}</w:t>' for each in text.split("\t"))
    return f"<w:r>{look}{'<w:tab/>'.join(pieces)}</w:r>"


def _note(number, text):
    small = _run(f" {text}", '<w:rPr><w:sz w:val="20"/></w:rPr>')
    single = '<w:pPr><w:spacing w:line="240" w:lineRule="auto"/></w:pPr>'
    mark = f"<w:r>{_RAISED}<w:footnoteRef/></w:r>"
    return f'<w:footnote w:id="{number}"><w:p>{single}{mark}{small}</w:p></w:footnote>'


def _package(body, notes):
    page = (
        '<w:sectPr><w:pgSz w:w="11906" w:h="16838"/>'
        '<w:pgMar w:top="1134" w:right="850" w:bottom="1134" w:left="1701"/></w:sectPr>'
    )
    parts = {
        "footnotes": notes,
        "styles": '<w:docDefaults><w:rPrDefault><w:rPr><w:rFonts w:ascii="Times New Roman" '
        'w:hAnsi="Times New Roman"/><w:sz w:val="28"/></w:rPr></w:rPrDefault><w:pPrDefault><w:pPr>'
        '<w:spacing w:line="360" w:lineRule="auto"/></w:pPr></w:pPrDefault></w:docDefaults>',
        "numbering": '<w:abstractNum w:abstractNumId="0"><w:lvl w:ilvl="0"><w:start w:val="1"/>'
        '<w:numFmt w:val="decimal"/><w:lvlText w:val="%1."/></w:lvl></w:abstractNum>'
        '<w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num>',
    }

    def relations(targets):
        links = (
            f'<Relationship Id="{kind}" Type="{_OFFICE}/{kind}" Target="{target}"/>'
            for kind, target in targets.items()
        )
        return f'<Relationships xmlns="{_PACKAGE}/relationships">{"".join(links)}</Relationships>'

    types = "".join(
        f'<Override PartName="/word/{name.partition(".")[0]}.xml" ContentType="application/'
        f'vnd.openxmlformats-officedocument.wordprocessingml.{name}+xml"/>'
        for name in ("document.main", *parts)
    )
    return zipped(
        {
            "[Content_Types].xml": f'<Types xmlns="{_PACKAGE}/content-types"><Default Extension='
            f'"rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>'
            f"{types}</Types>",
            "_rels/.rels": relations({"officeDocument": "word/document.xml"}),
            "word/document.xml": f"<w:document {_W}><w:body>{body}{page}</w:body></w:document>",
            "word/_rels/document.xml.rels": relations({name: f"{name}.xml" for name in parts}),
            **{
                f"word/{name}.xml": f"<w:{name} {_W}>{xml}</w:{name}>"
                for name, xml in parts.items()
            },
        }
    )
