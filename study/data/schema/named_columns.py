"""Finds the columns that options name: by their name, or by their number in the file, from 1."""

from study.core.errors import StudyError, unknown
from study.data.formats.cells import Cells, as_text
from study.options.reading import ROLE_OPTIONS, TableOptions


class _ColumnFinder:
    """Looks up a table's columns by name, in any letter case, or by number."""

    def __init__(self, cells: Cells) -> None:
        self.origin, columns = cells.origin, list(cells.names)
        places = cells.places or range(1, len(columns) + 1)
        self.columns = {name: name for name in columns}
        self.known = dict(zip(map(str, places), columns, strict=True)) | self.columns

    def get(self, given: str) -> str | None:
        name = " ".join(as_text(given).split())
        if name in self.known:
            return self.known[name]
        alike = [column for column in self.columns if column.casefold() == name.casefold()]
        return alike[0] if len(alike) == 1 else None

    def one(self, given: str) -> str:
        if (name := self.get(given)) is None:
            raise StudyError(f"{self.origin}: {unknown('column', given, self.columns)}")
        return name

    def several(self, listed: tuple[str, ...]) -> tuple[str, ...]:
        parts = [[text] if text in self.columns else text.split(",") for text in listed]
        return tuple(self.one(name) for part in parts for name in part if name.strip())


def has_column(given: str, cells: Cells) -> bool:
    """Whether the table has a column with this name or number."""
    return _ColumnFinder(cells).get(given) is not None


def column_named(given: str, cells: Cells) -> str:
    """The exact name of the column with this name or number. Raises if there is none."""
    return _ColumnFinder(cells).one(given)


def with_column_names(options: TableOptions, cells: Cells) -> TableOptions:
    """The options with exact column names, and with the roles that the file itself declares."""
    find = _ColumnFinder(cells)
    single = {
        key: find.one(name)
        for key in ROLE_OPTIONS
        if (name := getattr(options, key)) is not None and (name or key != "time")
    }
    listing = ("drop", "keep", "categorical", "coordinates")
    lists = {key: find.several(getattr(options, key)) for key in listing}
    if cells.target:
        single.setdefault("target", cells.target)
    wanted = {*single.values(), *lists["keep"], *lists["categorical"], *lists["coordinates"]}
    lists["drop"] += tuple(name for name in cells.unused if name not in wanted)
    return options.model_copy(update=single | lists)


def missing_words(options: TableOptions, cells: Cells) -> tuple[list[str], dict[str, list[str]]]:
    """The words of --missing that hold everywhere, and those given as COL=WORD, by column."""
    everywhere: list[str] = []
    by_column: dict[str, list[str]] = {}
    find = _ColumnFinder(cells)
    for entry in options.missing:
        splits = [(entry[:i], entry[i + 1 :]) for i, sign in enumerate(entry) if sign == "="]
        # A name may hold "=" too, and a word such as "<=0" names no column.
        splits = [split for split in splits if any(map(str.isalnum, split[0]))]
        if not splits:
            everywhere.append(entry)
            continue
        columns, word = next((split for split in splits if find.get(split[0])), splits[0])
        for name in find.several((columns,)):
            by_column.setdefault(name, []).append(word.strip())
    return everywhere, by_column
