"""What RTF's commands say of how text looks, where it stands, and whether it is shown."""

from collections import defaultdict
from dataclasses import dataclass, field, replace

from documents.readers.builder import TextBuilder
from documents.readers.paragraphs import ParagraphFormat, Role, role_of_style
from documents.readers.scans.pictures import Pictures
from documents.readers.visibility import WHITE, Colour, Look

LINE_END = None
_TWIPS_A_POINT = 20
_ROLES = {"qc": Role.CENTRED, "qr": Role.CENTRED, "ls": Role.OTHER}


@dataclass(frozen=True, slots=True)
class Picture:
    data: bytes
    points: float | None


@dataclass(slots=True, eq=False)
class Story:
    """The body, a box, a note, a header or a footer. A note stands in the body at its mark."""

    kind: str
    pieces: list["Piece"] = field(default_factory=list)
    paper: Colour | None = WHITE
    is_shown: bool = True


Piece = tuple[str, Look] | ParagraphFormat | Picture | Story | None


def write_story(story: Story, builder: TextBuilder, pictures: Pictures, in_body: bool) -> None:
    for piece in story.pieces:
        if isinstance(piece, tuple):
            builder.add(*piece)
        elif isinstance(piece, ParagraphFormat):
            builder.end_paragraph(piece if in_body else None)
        elif isinstance(piece, Picture):
            pictures.add(piece.data, piece.points)
        elif isinstance(piece, Story):
            builder.mark_note(piece)
        else:
            builder.end_line()
    builder.end_paragraph()


@dataclass(frozen=True, slots=True)
class Setting:
    look: Look = field(default_factory=Look)
    """Its paper is white unless the run itself is shaded."""
    shading: Colour | None = None
    style: int = 0
    role: Role = Role.TEXT
    left: int = 0
    first_line: int = 0
    table_depth: int = 0


class Formats:
    def __init__(self) -> None:
        self.colours: list[Colour | None] = []
        self.style_names: dict[int, str] = defaultdict(str)
        self._cells: list[Colour | None] = []
        self._next_cell: Colour | None = WHITE
        self._cell = 0
        self._waiting: list[tuple[Story, int, int, str, Look]] = []
        """Text in the present row, whose cells may be described only at its end."""

    def add_text(self, story: Story, text: str, setting: Setting) -> None:
        look = setting.look
        if look.ink is not None and look.paper == WHITE:
            paper = setting.shading or (None if setting.table_depth else story.paper)
            look = replace(look, paper=paper)
            if setting.table_depth == 1 and not setting.shading:
                self._waiting.append((story, len(story.pieces), self._cell, text, look))
        story.pieces.append((text, look))

    def paragraph(self, setting: Setting) -> ParagraphFormat:
        role = role_of_style([self.style_names[setting.style]])
        role = Role.OTHER if setting.table_depth else setting.role if role is Role.TEXT else role
        return ParagraphFormat(role, (setting.left + min(setting.first_line, 0)) / _TWIPS_A_POINT)

    def changed(self, setting: Setting, name: str, number: int | None) -> Setting:
        look = setting.look
        match name:
            case "plain":
                look = Look()
            case "cf":
                look = replace(look, ink=self._colour(number))
            case "fs":
                look = replace(look, points=(number or 24) / 2)
            case "v":
                look = replace(look, removed=number != 0)
            case "b":
                look = replace(look, bold=number != 0)
            case "highlight" | "cb" | "chcbpat":
                look = replace(look, paper=self._colour(number) or WHITE)
            case "pard":
                return Setting(look)
            case "cbpat":
                return replace(setting, shading=self._colour(number))
            case "s":
                return replace(setting, style=number or 0)
            case "li":
                return replace(setting, left=number or 0)
            case "fi":
                return replace(setting, first_line=number or 0)
            case "intbl":
                return replace(setting, table_depth=max(setting.table_depth, 1))
            case "itap":
                return replace(setting, table_depth=number or 0)
            case "outlinelevel" if (number or 0) < 9:
                return replace(setting, role=Role.HEADING)
            case _ if name in _ROLES and setting.role is not Role.HEADING:
                return replace(setting, role=_ROLES[name])
            case _:
                self.change_table(name, number)
                return setting
        return replace(setting, look=look)

    def change_table(self, name: str, number: int | None) -> None:
        match name:
            case "trowd":
                self._cells, self._next_cell = [], WHITE
            case "clcbpat" if self._next_cell is not None:
                self._next_cell = self._colour(number) or WHITE
            case "clshdng" if number:
                self._next_cell = None
            case "cellx":
                self._cells.append(self._next_cell)
                self._next_cell = WHITE
            case "cell":
                self._cell += 1
            case "row":
                for story, at, cell, text, look in self._waiting:
                    if cell < len(self._cells):
                        paper = story.paper if self._cells[cell] == WHITE else self._cells[cell]
                        story.pieces[at] = text, replace(look, paper=paper)
                self._waiting, self._cell = [], 0

    def _colour(self, number: int | None) -> Colour | None:
        return self.colours[number] if number and 0 < number < len(self.colours) else None


class Margins:
    """Which headers and footers are switched on. A section keeps those of the last."""

    def __init__(self) -> None:
        self._current: dict[str, Story] = {}
        self._has_even_pages = self._has_title_page = False

    def add(self, name: str, story: Story) -> None:
        story.is_shown = False
        self._current[name] = story

    def change(self, name: str) -> None:
        if name == "facingp":
            self._has_even_pages = True
        elif name in ("titlepg", "sectd"):
            self._has_title_page = name == "titlepg"
        elif name == "sect":
            switches = {"l": self._has_even_pages, "f": self._has_title_page}
            for its_name, story in self._current.items():
                story.is_shown |= switches.get(its_name[len("header") :], True)


def box_colour(shape: dict[str, str]) -> Colour | None:
    """From a shape's properties. A clear box in a group may lie on anything."""
    written = shape.get("fillColor", str(0xFFFFFF))
    if shape.get("fillType", "0") != "0" or not written.isdecimal() or len(written) > 8:
        return None
    red, green, blue, kind = int(written).to_bytes(4, "little")
    if shape.get("fFilled") == "0":
        return None if "relLeft" in shape else WHITE
    return None if kind else (red, green, blue)
