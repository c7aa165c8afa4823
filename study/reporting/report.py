"""A report is a list of sections, and a section a list of blocks. None of it knows of a format."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from study.reporting.figures.style import HALF_A_PAGE, Figure
from study.reporting.tables.table import Table


@dataclass(frozen=True)
class Span:
    """A stretch of a paragraph that is not plain."""

    text: str
    style: Literal["bold", "code", "link"]
    target: str = ""  # of a link. One to a file that is not there is shown as plain text.


def bold(text: str) -> Span:
    return Span(text, "bold")


def code(text: str) -> Span:
    return Span(text, "code")


def link(text: str, target: str) -> Span:
    return Span(text, "link", target)


Line = Sequence[str | Span]


@dataclass(frozen=True)
class Paragraph:
    """Where a plain string will not do."""

    line: Line
    style: str = ""  # here and below, classes of report.css


@dataclass(frozen=True)
class Subheading:
    text: str


@dataclass(frozen=True)
class Bullets:
    items: Sequence[Line]
    style: str = ""


@dataclass(frozen=True)
class Code:
    """With a button that copies it."""

    text: str


@dataclass(frozen=True)
class Methods:
    """Paragraphs for a manuscript. They can be copied, and have files, as text and as LaTeX."""

    text: str


@dataclass(frozen=True)
class ClaimCard:
    number: int
    text: str
    verdict: str
    remark: str | Span  # beside the verdict
    source: tuple[str, str]  # who made the claim, and their figures
    parts: Sequence[tuple[str, str, str]]  # each one's label, figure and own verdict
    reason: Line
    elsewhere: Sequence[Line] = ()  # its verdict in related runs


@dataclass(frozen=True)
class Group:
    """Blocks that belong together. With a title, they are folded away under it."""

    blocks: Sequence["Block"]
    style: str = ""
    title: str = ""
    anchor: str = ""


Block = str | Paragraph | Subheading | Bullets | Code | Methods | ClaimCard | Table | Figure | Group


def note(*line: str | Span) -> Paragraph:
    return Paragraph(line, "note")


def folded(*tables: Table) -> list[Block]:
    """The longer tables, for those who ask."""
    return [Group([table], "more", table.caption) for table in tables]


def tiled(figures: Sequence[Figure]) -> list[Block]:
    """The small ones side by side, and then the others."""
    small = [figure for figure in figures if figure.size[0] <= HALF_A_PAGE]
    return [*[Group(small, "tiles")] * bool(small), *(f for f in figures if f not in small)]


def unfolded(blocks: Iterable[Block]) -> Iterator[Block]:
    for block in blocks:
        yield from unfolded(block.blocks) if isinstance(block, Group) else [block]


def with_tables(blocks: Iterable[Block], change: Callable[[Table], Table]) -> list[Block]:
    def changed(block: Block) -> Block:
        if isinstance(block, Group):
            return replace(block, blocks=with_tables(block.blocks, change))
        return change(block) if isinstance(block, Table) else block

    return list(map(changed, blocks))


def with_caveat(blocks: Iterable[Block], caveat: str) -> list[Block]:
    """So that a table carries it wherever it is pasted."""
    return with_tables(blocks, lambda table: replace(table, caveat=caveat))


@dataclass(frozen=True)
class Section:
    name: str  # its anchor
    title: str
    blocks: Sequence[Block]
    short_title: str = ""  # for the list of sections, where the title is too long or empty
    has_table_files: bool = True


@dataclass(frozen=True)
class Report:
    title: str
    facts: Sequence[str]  # under the title
    sections: Sequence[Section]
    generator: str = "study"
    state: Sequence[object] = ()  # what it was written from, beside its tables
    more_files: Mapping[str, str] = field(default_factory=dict)  # they go with the table files
    dataset_anchors: Mapping[str, str] = field(default_factory=dict)
    more_tables: Sequence[Table] = ()  # they have files, and are not on the page

    @property
    def tables(self) -> list[Table]:
        """Those that have files, the numbered ones first."""
        blocks = unfolded(b for s in self.sections if s.has_table_files for b in s.blocks)
        tables = [block for block in blocks if isinstance(block, Table) and not block.is_small]
        return sorted([*tables, *self.more_tables], key=lambda table: table.number is None)

    @property
    def figures(self) -> list[Figure]:
        return [block for block in self._blocks if isinstance(block, Figure)]

    @property
    def wording(self) -> list[str]:
        """All that its page says, to tell whether an existing page is current."""
        said = (b.caption if isinstance(b, Figure | Table) else repr(b) for b in self._blocks)
        return [self.title, *self.facts, *said]

    @property
    def methods(self) -> str:
        return "\n\n".join(block.text for block in self._blocks if isinstance(block, Methods))

    @property
    def _blocks(self) -> Iterator[Block]:
        return unfolded(block for section in self.sections for block in section.blocks)
