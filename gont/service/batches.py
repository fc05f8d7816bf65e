"""What a finished batch's reports say about the batch as a whole."""

from collections.abc import Sequence
from dataclasses import dataclass

from msgspec import Struct
from sqlalchemy import Engine, func, select

from database.tables.service import reports
from documents.model import Document
from gont.actions.classes import BATCH_WARNINGS, Pair, pairs_among
from gont.service.model import Check, unpack
from search.report.model import Peer, Problem


class _AboutBatch(Struct):
    """The few fields of a report that are needed here, which are quick to decode."""

    peers: list[Peer] = []
    likely_template: list[tuple[int, int]] = []
    warnings: list[Problem] = []


@dataclass(frozen=True, slots=True)
class Overview:
    pairs: list[Pair]
    warnings: list[Problem]
    likely_template: str
    """As the first paper that holds it has it."""


def overview_of(check: Check) -> Overview:
    results = [each for each in check.results if each.report]
    peers, warnings, template = {}, dict[str, Problem](), ""
    for result in results if check.order.is_class else results[:1]:
        about = unpack(result.report, _AboutBatch)
        peers[result.position] = about.peers
        warnings = {
            each.code: each for each in about.warnings if each.code in BATCH_WARNINGS
        } | warnings
        if about.likely_template and not template:
            text = unpack(result.document, Document).text
            template = "\n".join(text[start:end] for start, end in about.likely_template)
    return Overview(pairs_among(peers), list(warnings.values()), template)


def tallies_of(engine: Engine, checks: Sequence[str]) -> dict[str, tuple[int, int]]:
    """For each finished check: how many documents it had, and how many of them failed."""
    query = select(reports.c.check_id, func.count(), func.count(reports.c.error))
    query = query.where(reports.c.check_id.in_(checks)).group_by(reports.c.check_id)
    with engine.connect() as connection:
        return {number: (total, failed) for number, total, failed in connection.execute(query)}
