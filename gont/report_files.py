"""The files that `gont check` writes beside its output: pages, PDFs and the table of pairs."""

import getpass
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from base.errors import GontError
from base.workers import WorkerPool
from documents.model import Document, Failure
from gont.actions.classes import Paper, pairs_among, pairs_csv
from gont.cli.common import warn
from gont.service.model import CheckReport, checksum_of, described, ignored_by, new_id
from gont.web.pages.certificate import report_pdf
from gont.web.pages.standalone import pairs_page, report_page
from indexer.contract import Index
from search.report.joining import parse_report
from search.report.model import Options, Peer


@dataclass(frozen=True, slots=True)
class ReportFiles:
    wanted: dict[str, Path]
    """For `html`, `pdf` and `certificate`, the first document's file."""
    csv: Path | None
    language: str
    examiner: str | None
    options: Options
    index: Index
    pool: WorkerPool

    def writing(
        self, papers: Iterable[Paper], results: Iterable[bytes | Failure]
    ) -> Iterator[bytes | Failure]:
        """The results as they come, each followed by its files."""
        peers, paired = dict[int, Sequence[Peer]](), {}
        for position, ((document, batch), result) in enumerate(
            zip(papers, results, strict=True), 1
        ):
            yield result
            if isinstance(document, Document) and isinstance(result, bytes):
                if batch.peers:
                    peers[position], paired[position] = batch.peers, document
                self._write_report(position, self._described(result, document), document)
        if self.csv:
            _write(self.csv, pairs_csv(pairs_among(peers)), "The pairs are in")
        if self.options.together and (first := self.wanted.get("html")):
            page = pairs_page(peers, paired, self.language).encode()
            _write(first.with_stem(f"{first.stem}-pairs"), page, "The pairs are side by side in")

    def _described(self, result: bytes, document: Document) -> CheckReport:
        report = described(parse_report(result), self.index.status().collections)
        report.id, report.checksum = new_id(), checksum_of(document)
        report.examiner, report.ignored = self.examiner or _login(), ignored_by(self.options)
        return report

    def _write_report(self, position: int, report: CheckReport, document: Document) -> None:
        for kind, first in self.wanted.items():
            if kind == "html":
                if document.word_boxes and Path(document.name).is_file():
                    document = replace(document, pdf=Path(document.name).read_bytes())
                content = report_page(
                    report, document, self.index, self.pool, self.language
                ).encode()
            else:
                content = report_pdf(report, document, self.language, is_full=kind == "pdf")
            file = first if position == 1 else first.with_stem(f"{first.stem}-{position}")
            what = {"html": "page", "pdf": "report"}.get(kind, kind)
            _write(file, content, f"The {what} of {document.name} is")


def _write(file: Path, content: bytes, said: str) -> None:
    try:
        file.write_bytes(content)
    except OSError as error:
        raise GontError("unwritable", f"{file} cannot be written: {error.strerror}.") from None
    warn(f"{said} {file}.")


def _login() -> str | None:
    try:
        return getpass.getuser()
    except (KeyError, OSError):
        # A container's user may have no name.
        return None
