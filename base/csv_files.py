"""Tables for spreadsheets."""

import csv
import io
import re
from collections.abc import Iterable, Sequence

_FORMULA = re.compile(r"(^|;)(?=\s*[=+\-@＝＋－＠])")
"""Excel takes a semicolon for the separator in much of the world, whatever the quotes."""


def csv_file(columns: Sequence[str], rows: Iterable[Iterable[object]]) -> bytes:
    """UTF-8 with the mark that Excel needs. No cell can be taken for a formula."""
    out = io.StringIO()
    writer = csv.writer(out)
    writer.writerow(columns)
    for row in rows:
        writer.writerow(_FORMULA.sub(r"\1'", " ".join(str(cell).split())) for cell in row)
    return out.getvalue().encode("utf-8-sig")
