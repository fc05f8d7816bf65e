"""A zip file of XML parts (docx, pptx, odt, epub), or the same saved as one XML file."""

import base64
import io
import posixpath
import re
import zipfile
from urllib.parse import unquote

from lxml import etree

from documents.model import Document
from documents.readers import errors
from documents.readers.builder import TextBuilder
from settings.reading import ReadingSettings

Element = etree._Element
_PICTURES = (".png", ".jpg", ".jpeg", ".gif", ".tif", ".tiff", ".bmp", ".emf", ".wmf")
_LENGTH = re.compile(r"\s*(-?\d*\.?\d+)\s*(pt|px|cm|mm|in|pc)\s*").fullmatch
_POINTS = {"pt": 1, "px": 0.75, "cm": 72 / 2.54, "mm": 72 / 25.4, "in": 72, "pc": 12}


class Package:
    def __init__(self, data: bytes, settings: ReadingSettings) -> None:
        self.flat_part = ""
        """The name of the only tree, in Word 2003 XML and in flat OpenDocument."""
        self._settings = settings
        self._unpacked = {"max_markup_bytes": 0, "max_unpacked_bytes": 0}
        self._links: dict[str, dict[str, tuple[str, str]]] = {}
        self._parts: dict[str, zipfile.ZipInfo | Element] = {}
        if data.startswith(b"PK"):
            self._zip = zipfile.ZipFile(io.BytesIO(data))
            self._parts = {part.filename.lower(): part for part in self._zip.infolist()}
        elif local_name(root := parse_xml(data)) == "package":
            for part in root.iterfind("{*}part"):
                self._parts[attributes(part).get("name", "").lstrip("/").lower()] = part[0]
        else:
            self.flat_part = "document"
            self._parts = {
                attributes(at).get("name", "").lower(): at for at in root.iter("{*}binData")
            }
            self._parts[self.flat_part] = root

    @property
    def names(self) -> list[str]:
        """In lower case."""
        return list(self._parts)

    def __contains__(self, name: str) -> bool:
        return name.lower() in self._parts

    def read(self, name: str, limit_name: str = "max_markup_bytes") -> bytes:
        part = self._parts[name.lower()]
        if not isinstance(part, zipfile.ZipInfo):
            return etree.tostring(part[0]) if len(part) else base64.b64decode(part.text or "")
        if part.flag_bits & 1:
            raise errors.encrypted()
        self._unpacked[limit_name] += part.file_size
        if self._unpacked[limit_name] > (limit := getattr(self._settings, limit_name)):
            raise errors.over_limit("too_large", limit_name, limit, "bytes unpacked")
        with self._zip.open(part) as stream:
            # With a size, a part that lies about its own is never unpacked past it.
            return stream.read(part.file_size + 1)

    def xml(self, name: str) -> Element:
        part = self._parts[name.lower()]
        if isinstance(part, zipfile.ZipInfo):
            return parse_xml(self.read(name))
        return part if name == self.flat_part else part[0]

    def picture(self, part: str, reference: Element | None) -> bytes:
        """The picture that an element of this part refers to. One outside the file gives none."""
        its = attributes(reference)
        link = self.links(part).get(its.get("embed") or its.get("id", ""))
        name = link[1] if link else its.get("src") or beside(part, its.get("href", ""))
        return self.read(name, "max_unpacked_bytes") if name in self else b""

    def links(self, name: str) -> dict[str, tuple[str, str]]:
        """An Office part's relationships: by id, each one's type and the part that it names."""
        folder, file = posixpath.split(name)
        listing = posixpath.join(folder, "_rels", f"{file}.rels")
        if name not in self._links:
            self._links[name] = {
                link.get("Id", ""): (link.get("Type", "").rpartition("/")[2], target)
                for link in (self.xml(listing) if listing in self else ())
                if (target := beside(name, link.get("Target", ""))) in self
            }
        return self._links[name]

    def linked(self, name: str, kind: str) -> list[str]:
        return sorted({target for its, target in self.links(name).values() if its == kind})

    def document(self, name: str, builder: TextBuilder, metadata: str) -> Document:
        """The builder's text, with the Dublin Core title, author and date in the part named."""
        if not builder.size and any(
            part.endswith(_PICTURES) and "thumbnail" not in part for part in self._parts
        ):
            raise errors.picture_only()
        fields: dict[str, str] = {}
        root = self.xml(metadata) if metadata in self else None
        if root is not None and metadata == self.flat_part:
            root = next(root.iterchildren("{*}meta", "{*}DocumentProperties"), None)
        for element in () if root is None else root.iter("*"):
            if element.text and element.text.strip():
                fields.setdefault(local_name(element).lower(), element.text)
        author = fields.get("initial-creator") or fields.get("creator") or fields.get("author")
        date = fields.get("created") or fields.get("creation-date") or fields.get("date")
        return builder.document(name, fields.get("title"), author, date)


def parse_xml(data: bytes) -> Element:
    parser = etree.XMLParser(
        resolve_entities=False, huge_tree=True, remove_comments=True, remove_pis=True
    )
    try:
        return etree.fromstring(data, parser)
    except etree.XMLSyntaxError as error:
        raise MemoryError if error.code == etree.ErrorTypes.ERR_NO_MEMORY else error from None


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


def is_on(switch: Element | None) -> bool:
    """Word's way to say yes: the element is there, and its value does not say no."""
    return switch is not None and attributes(switch).get("val") not in ("0", "false", "off")


def points(length: str | None) -> float:
    """From a length with its unit, such as `1.25cm`. Anything else is 0."""
    found = _LENGTH(length or "")
    return float(found[1]) * _POINTS[found[2]] if found else 0


def number(written: str | None, default: float = 0) -> float:
    try:
        return float((written or "").removesuffix("%"))
    except ValueError:
        return default
