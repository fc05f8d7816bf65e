"""A check, for the command line, the API and the pages: this index and the partners, joined."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Protocol, TypeVar

from msgspec.structs import asdict, replace

from base.errors import GontError
from documents.dates import iso_date
from documents.model import Document
from gont.actions.rights import OPERATOR, Rights
from indexer.contract import Index
from search.partners import Partner, ask_partners
from search.report.joining import in_utf16, join
from search.report.model import BatchFindings, Findings, Options, Report, Subject
from search.scope import scope_of
from settings.load import Settings

Returned = TypeVar("Returned")


class Run(Protocol):
    """Calls `function(index, *arguments)`, in this process or in a worker."""

    def __call__(self, function: Callable[..., Returned], /, *arguments: Any) -> Returned: ...


def run_here(index: Index) -> Run:
    def run(function: Callable[..., Returned], /, *arguments: Any) -> Returned:
        return function(index, *arguments)

    return run


@dataclass(frozen=True, slots=True)
class Plan:
    """What a check searches. The options name this index's collections only."""

    options: Options
    partners: list[Partner]


def plan_check(
    index: Index, partners: Sequence[Partner], options: Options, rights: Rights = OPERATOR
) -> Plan:
    """Refuses options that cannot be carried out. By default, all that the caller sees."""
    asked = options.collections
    for name in asked or ():
        rights.require_collection(name)
    remote = [each for each in partners if asked is None or each.name in asked]
    here = asked and tuple(set(asked) - {each.name for each in remote})
    collections, _ = scope_of(index, replace(options, collections=here))

    def is_searched(name: str) -> bool:
        return rights.sees(name) and name not in options.exclude_collections

    names = tuple(each.name for each in collections if is_searched(each.name))
    remote = [each for each in remote if is_searched(each.name)]
    if not (names or remote):
        raise GontError("no_collections", "There is no collection to search. Name at least one.")
    date = options.date and iso_date(options.date)
    return Plan(replace(options, collections=names, date=date, sender=rights.sender), remote)


def check_document(
    document: Document,
    plan: Plan,
    settings: Settings,
    run: Run,
    batch: BatchFindings,
    as_of: int | None = None,
) -> Report:
    """Stores nothing. `document` and `batch` are from `papers_of`, which settles the author.

    `as_of` holds this index, but no partner, at a version.
    """
    options = replace(
        plan.options,
        author=document.author if document.author_is_stated else None,
        date=plan.options.date or (document.date if document.date_is_stated else None),
    )
    here = options if as_of is None else replace(options, as_of=as_of)
    if plan.partners:
        # This thread waits for them, so that a slow partner holds no worker.
        seconds, trusted = settings.service.partner_seconds, settings.crawl.certificates
        answers = ask_partners(plan.partners, document.text, options, seconds, trusted)
        subject, findings = run(find_here, document, here, settings)
        return run(_joined, document, options, batch, subject, findings + answers())
    return run(_found_and_joined, document, here, batch, settings)


def find_here(
    index: Index, document: Document, options: Options, settings: Settings
) -> tuple[Subject, list[Findings]]:
    # Imported here, so that a process which only hands out work never loads the aligner.
    from search.check import find

    return find(document, index, options, settings.check)


def _found_and_joined(
    index: Index, document: Document, options: Options, batch: BatchFindings, settings: Settings
) -> Report:
    return _joined(index, document, options, batch, *find_here(index, document, options, settings))


def _joined(
    index: Index,
    document: Document,
    options: Options,
    batch: BatchFindings,
    subject: Subject,
    findings: list[Findings],
) -> Report:
    report = join(subject, findings, options)
    report = replace(report, **asdict(batch) | {"warnings": report.warnings + batch.warnings})
    return in_utf16(report, document.text, index.text) if options.offsets == "utf16" else report
