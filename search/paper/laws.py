"""How a sentence names a law, a standard or a court's ruling."""

import re

_CODE = r"(?:[А-Я]{1,4}К|КоАП|КАС|ФЗ)\s+(?:РФ|России|Р[БК]|Российской\s+Федерации)"
_ISSUER = r"(?:\s+(?:[А-ЯЁ][\w-]*|суда|и))"
_PARTICULARS = r"""(?:\s+от\s+\d\d?[.\s]\w+[.\s]\d{4}(?:\s*г(?:ода|\.))?
    | \s*(?:№|N)\s*\d[\w/-]* | \s+«(?:Об?|[А-ЯЁ])[^«»]{0,250}» | \s+"Об?\s[^"]{0,250}")"""
_TITLED = r"""(?:\s+от\s+\d|\s*(?:№|N)\s*\d|\s+[«"]Об?\s)"""
_LAW = rf"""
    \b{_CODE}
    | \b[А-ЯЁ][\w-]+(?:ого|ий|ый|[иыо]м|ому|ой)\s+(?:процессуальн\w+\s+)?кодекс\w*{_ISSUER}{{0,2}}
    | \bКодекс\w*{_ISSUER}{{1,2}}(?:\s+об\s+административных\s+правонарушениях)?
    | \bКонституци\w+\s+(?:РФ|России|Российской\s+Федерации|Республики\s+\w+)
    | \b(?:ФЗ|[Зз]акон|[Уу]каз|[Пп]остановлени|[Пп]риказ|[Рр]аспоряжени|[Оо]пределени)\w{{0,2}}
        {_ISSUER}{{0,7}}(?={_TITLED}){_PARTICULARS}{{1,3}}
    | (?<=\w\s)Закон\w{{0,2}}\s+об?\s+\w+
    | \b\d+-ФК?З\b | \bГОСТ\s+(?:Р\s+)?\d[\d.–-]*\d
    | \b(?:[Сс]т\.|[Сс]тать\w\w?)\s*\d[\d.]*\s+(?:[А-Я]{{1,4}}К\b(?!\s+Р)|(?:\w+\s+){{0,3}}?
        (?:Конвенци|Деклараци|Конституци(?!\w+\s+Р)|Устав)\w*)
    | \b(?:[Aa]rticle|[Ss]ection|Art\.|§)\s*\d[\w()]*\s+of\s+the\s+(?:[\w-]+\s+){{0,6}}?
        (?:Act|Code|Constitution|Convention|Regulation|Directive|Treaty|Charter|Declaration|GDPR)\b
    | \b(?:[A-Z]\w+\s+){{1,5}}Act,?\s+(?:of\s+)?\d{{4}} | \b\d+\s+U\.S\.C\.\s*§+\s*\d+
    | 《[^《》]{{1,40}}(?:法|法典|条例)》
"""
_FIND = re.compile(_LAW, re.VERBOSE).search
_STEMS = (
    *(
        "РФ",
        "России",
        "Российской",
        " РБ",
        " РК",
        "одекс",
        "ФЗ",
        "ФКЗ",
        "акон",
        "№",
        " от ",
        "«Об",
        "«О ",
    ),
    *(
        '"О',
        "ГОСТ",
        "ст.",
        "Ст.",
        "тать",
        "Конституци",
        "rticle",
        "ection",
        "Art.",
        "§",
        " Act",
        "《",
    ),
)
LAW_OPENINGS = ("огласно ", " соответствии с", "В силу ")
"""After these and a law's name, lawyers give the law's own words without quotation marks."""


def find_law(text: str, start: int, end: int) -> re.Match[str] | None:
    words = text[start:end]
    # The pattern is slow, and few sentences have any of its words.
    return _FIND(text, start, end) if any(stem in words for stem in _STEMS) else None


def names_a_law(words: str) -> bool:
    return find_law(words, 0, len(words)) is not None
