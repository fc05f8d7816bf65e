"""A zip file of XML parts: docx, pptx, odt or epub."""

import io
import posixpath
import zipfile
from urllib.parse import unquote

from lxml import etree

from documents.model import Document
from documents.readers import errors
from documents.readers.builder import TextBuilder
from settings.reading import ReadingSettings

Element = etree._Element
_PICTURES = (".png", ".jpg", ".jpeg", ".gif", ".tif", ".tiff", ".bmp", ".emf", ".wmf")


class Package:
    def __init__(self, data: bytes, settings: ReadingSettings) -> None:
        self._zip = zipfile.ZipFile(io.BytesIO(data))
        self._parts = {part.filename.lower(): part for part in self._zip.infolist()}
        self._limit, self._unpacked = settings.max_markup_bytes, 0

    def __contains__(self, name: str) -> bool:
        return name.lower() in self._parts

    def read(self, name: str) -> bytes:
        part = self._parts[name.lower()]
        if part.flag_bits & 1:
            raise errors.encrypted()
        self._unpacked += part.file_size
        if self._unpacked > self._limit:
            raise errors.over_limit("too_large", "max_markup_bytes", self._limit, "bytes unpacked")
        with self._zip.open(part) as stream:
            # With a size, a part that lies about its own is never unpacked past it.
            return stream.read(part.file_size + 1)

    def xml(self, name: str) -> Element:
        parser = etree.XMLParser(
            resolve_entities=False, huge_tree=True, remove_comments=True, remove_pis=True
        )
        try:
            return etree.fromstring(self.read(name), parser)
        except etree.XMLSyntaxError as error:
            raise MemoryError if error.code == etree.ErrorTypes.ERR_NO_MEMORY else error from None

    def links(self, name: str) -> dict[str, tuple[str, str]]:
        """An Office part's relationships: by id, each one's type and the part that it names."""
        folder, file = posixpath.split(name)
        listing = posixpath.join(folder, "_rels", f"{file}.rels")
        return {
            link.get("Id", ""): (link.get("Type", "").rpartition("/")[2], target)
            for link in (self.xml(listing) if listing in self else ())
            if (target := beside(name, link.get("Target", ""))) in self
        }

    def linked(self, name: str, kind: str) -> list[str]:
        return sorted({target for its, target in self.links(name).values() if its == kind})

    def document(self, name: str, builder: TextBuilder, metadata: str) -> Document:
        """The builder's text, with the Dublin Core title, author and date in the part named."""
        if not builder.size and any(
            part.endswith(_PICTURES) and "thumbnail" not in part for part in self._parts
        ):
            raise errors.picture_only()
        fields: dict[str, str] = {}
        for element in self.xml(metadata).iter("*") if metadata in self else ():
            if element.text and element.text.strip():
                fields.setdefault(local_name(element), element.text)
        author = fields.get("initial-creator") or fields.get("creator")
        date = fields.get("created") or fields.get("creation-date") or fields.get("date")
        return builder.document(name, fields.get("title"), author, date)


def beside(part: str, address: str) -> str:
    """The part that an address written in `part` names."""
    path = posixpath.join(posixpath.dirname(part), unquote(address.partition("#")[0]))
    return posixpath.normpath(path).lstrip("/")


def local_name(element: Element) -> str:
    """Without the namespace, which differs between strict and transitional files."""
    return str(element.tag).rpartition("}")[2]


def attributes(element: Element | None) -> dict[str, str]:
    """By their local names."""
    pairs = element.items() if element is not None else ()
    return {key.rpartition("}")[2]: value for key, value in pairs}


def number(written: str | None, default: float = 0) -> float:
    try:
        return float((written or "").removesuffix("%"))
    except ValueError:
        return default
