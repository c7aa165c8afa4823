"""Parses dates by a pattern of Java's SimpleDateFormat, which is how ARFF declares them."""

import re
from datetime import date, datetime, timedelta

_PIECE = re.compile(r"'(?:[^']|'')*'|([A-Za-z])\1*|.")
_NUMBERS = "yMdDHkKhmsSuFW"
_WORD = r"[^\W\d_]+"
_OFFSET = r"([+-])(\d\d?):?(\d\d)?"
_ZONE = r"[A-Za-z]*[+-]\d\d?:?(?:\d\d)?|[A-Za-z]+"
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
YEARS_AHEAD = 20  # a year of two digits lies in the century that ends so far from now


class DatePattern:
    """A parser for one pattern. Raises ValueError for a pattern or a date that it cannot read."""

    def __init__(self, pattern: str) -> None:
        pieces = [found[0] for found in _PIECE.finditer(pattern)]
        self._fields = [piece[0] for piece in pieces if _is_field(piece)]
        self._has_short_year = "y" in pieces or "yy" in pieces
        self._regex = re.compile("".join(map(_expression, pieces, [*pieces[1:], " "])))

    def as_iso(self, text: str) -> str:
        """Rewrite a date in ISO 8601.

        Like Java, it ignores what follows the date. A time with an offset is moved to UTC.
        """
        if not (found := self._regex.match(text)):
            raise ValueError(text)
        given = dict(zip(self._fields, found.groups(), strict=True))
        month = given.get("M", "1")
        moment = datetime(
            self._year(given.get("y", "1970")),
            int(month) if month.isdecimal() else _MONTHS.index(month[:3].lower()) + 1,
            int(given.get("d", 1)),
            _hour(given),
            int(given.get("m", 0)),
            int(given.get("s", 0)),
            1000 * int(given.get("S", 0)),
        )
        if "D" in given:
            moment += timedelta(days=int(given["D"]) - 1)
        if zone := given.get("z") or given.get("Z") or given.get("X"):
            moment -= _offset(zone)
        has_day = not given.keys().isdisjoint("yMdD")
        return (moment if has_day else moment.time()).isoformat()

    def _year(self, text: str) -> int:
        if not (self._has_short_year and len(text) == 2):
            return int(text)
        last = date.today().year + YEARS_AHEAD
        return last - (last - int(text)) % 100


def _is_field(piece: str) -> bool:
    return piece.isascii() and piece.isalpha()


def _is_number(piece: str) -> bool:
    return piece[0] in _NUMBERS and not piece.startswith("MMM")


def _expression(piece: str, following: str) -> str:
    """The regular expression for one piece of the pattern."""
    if not _is_field(piece):
        literal = piece[1:-1].replace("''", "'") if len(piece) > 2 else piece[0]
        return re.escape(literal)
    if _is_number(piece):  # its width counts only where another number follows at once
        return rf" *(\d{{{len(piece)}}})" if _is_number(following) else r" *(\d+)"
    if piece[0] in "MEaG":
        return rf" *({_WORD})"
    if piece[0] in "zZX":
        return rf" *({_ZONE})"
    raise ValueError(piece)


def _hour(given: dict[str, str]) -> int:
    if "H" in given:
        return int(given["H"])
    if "k" in given:
        return int(given["k"]) % 24
    hour = int(given.get("h") or given.get("K") or 0)
    if hour > 12:
        raise ValueError(hour)
    return hour % 12 + 12 * (given.get("a", "").lower() == "pm")


def _offset(zone: str) -> timedelta:
    if not (found := re.search(_OFFSET, zone)):
        return timedelta()
    return int(f"{found[1]}1") * timedelta(hours=int(found[2]), minutes=int(found[3] or 0))
