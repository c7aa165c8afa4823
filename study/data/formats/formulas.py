"""Finds spreadsheet formulas that were never computed. Calamine, the reader, shows only values."""

import re
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree
from zipfile import ZipFile, is_zipfile

Place = tuple[int, int]  # a cell's line and column, from 1

_FORMULA = re.compile(
    rb"<(?:\w+:)?c ([^>]*)>\s*<(?:\w+:)?f\b(?:[^>]*/>|[^<]*</[^>]*>)\s*(?:<(?:\w+:)?v>([^<]*))?"
)
_ADDRESS = re.compile(rb"\br=.([A-Z]+)(\d+)")
_BOOK = "xl/workbook.xml"
CHUNK_BYTES = 1 << 22


def uncomputed_formulas(path: Path, sheet: str) -> list[Place]:
    """The cells of an .xlsx or .xlsm sheet whose formula has no value. Other formats give none."""
    if not is_zipfile(path):
        return []
    with ZipFile(path) as archive:
        if _BOOK not in archive.namelist():
            return []
        book = ElementTree.fromstring(archive.read(_BOOK))
        empty, zeros, has_results = [], [], False
        for attributes, value in _formulas(archive, _sheet_part(archive, book, sheet)):
            if value == b"0":
                zeros.append(attributes)
            elif value or b't="str"' in attributes:  # a result may be the empty text
                has_results = True
            else:
                empty.append(attributes)
    # Some libraries save 0 for every formula, and ask the spreadsheet to compute them on opening.
    is_stale = any(c.get("fullCalcOnLoad") in ("1", "true") for c in book.iterfind("{*}calcPr"))
    cells = empty + zeros if is_stale and not has_results else empty
    return sorted(_place(found[1], found[2]) for found in map(_ADDRESS.search, cells) if found)


def _sheet_part(archive: ZipFile, book: ElementTree.Element, name: str) -> str:
    """The path of a sheet's XML within the workbook's archive."""
    sheet = next(s for s in book.iterfind(".//{*}sheet") if s.get("name") == name)
    key = next(value for attribute, value in sheet.items() if attribute.endswith("}id"))
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    target = next(link.attrib["Target"] for link in links if link.get("Id") == key)
    return target[1:] if target.startswith("/") else f"xl/{target}"


def _formulas(archive: ZipFile, part: str) -> Iterator[tuple[bytes, bytes]]:
    """Each formula's attributes and saved value. An XML parser would double the reading time."""
    with archive.open(part) as file:
        rest = b""
        while chunk := file.read(CHUNK_BYTES):
            rows, _, rest = (rest + chunk).rpartition(b"row>")
            if b"f>" in rows or b"<f " in rows:
                yield from _FORMULA.findall(rows)


def _place(letters: bytes, line: bytes) -> Place:
    column = 0
    for letter in letters:
        column = 26 * column + letter - ord("A") + 1
    return int(line), column
