"""What a page or a catalog record says of a work."""

from dataclasses import replace
from typing import NamedTuple

from documents.model import Document


class Metadata(NamedTuple):
    title: str | None = None
    author: str | None = None
    date: str | None = None
    date_is_edit: bool = False
    work: str | None = None

    @classmethod
    def of(cls, document: Document) -> "Metadata":
        return cls(*(getattr(document, name) for name in cls._fields))

    def completed_by(self, other: "Metadata") -> "Metadata":
        """With the other's fields where these are missing. A publication date beats an edit's."""
        is_better = self.date and not (self.date_is_edit and other.date and not other.date_is_edit)
        dated = self if is_better else other
        names = self.title or other.title, self.author or other.author
        return Metadata(*names, dated.date, dated.date_is_edit, self.work or other.work)

    def put_on(self, document: Document) -> Document:
        return replace(document, **self._asdict())
