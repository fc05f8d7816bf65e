"""Tables of numbers. The index holds no numbers, so they cannot be compared."""

import re

import numpy as np

from documents.text.words import Words
from search.paper.prose import Stretch

_NUMBER = r"[-+−]?\d[\d.,]*+(?:[\xa0\u202f]\d{3}\b[\d.,]*+)*+%?"
_ROWS = re.compile(rf"(?<![\w.,]){_NUMBER}(?:[\s|;]++{_NUMBER}){{2,}}+").finditer
_NUMBERS = re.compile(_NUMBER).findall
_FEWEST_DIGITS, _WIDEST_LABEL, _FEWEST_NUMBERS = 3, 100, 20


def rows_of_figures(text: str, words: Words) -> list[Stretch]:
    """The numbers of each table, without the labels between them, which are compared."""
    lows, highs = np.append(0, words.ends), np.append(words.starts, len(text))
    cells = np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)
    digits = (cells - ord("0") < 10).nonzero()[0]
    gaps_of_digits = np.bincount(lows.searchsorted(digits, "right") - 1, minlength=len(lows))
    wide = (gaps_of_digits >= _FEWEST_DIGITS).nonzero()[0]
    gaps = zip(lows[wide].tolist(), highs[wide].tolist(), strict=True)
    tables: list[list[Stretch]] = []
    for row in (row for low, high in gaps for row in _ROWS(text, low, high)):
        if not tables or row.start() - tables[-1][-1][1] > _WIDEST_LABEL:
            tables.append([])
        tables[-1].append(row.span())
    return [
        row
        for rows in tables
        if sum(len(_NUMBERS(text, *row)) for row in rows) >= _FEWEST_NUMBERS
        for row in rows
    ]
