"""Splits a table that is too wide for a printed page into several narrower ones."""

from itertools import accumulate, pairwise

from study.reporting.tables.table import Table

LINE = 102  # digits of 7.5 points that fit across A4
PADDING = 1.3
LONG_TEXT = 16  # the least room for a column of sentences


def column_widths(table: Table) -> list[float]:
    """The least width that each column needs, in digits, if lines break only between words."""
    widths = []
    for i, heading in enumerate(table.headings):
        texts = [row[i].text + "†" * row[i].marked for row in table.rows]
        title = 1.1 * max(map(len, heading.title.split()), default=0)  # it is bold
        word = max((len(word) for text in texts for word in text.split()), default=0)
        whole = max(map(len, texts), default=0)
        widths.append(PADDING + max(title, word, min(whole, LONG_TEXT) * (whole > 2 * LONG_TEXT)))
    return widths


def split_to_page_width(table: Table) -> list[Table]:
    """Split the table into parts that each fit across a page.

    Each part repeats the columns that name the rows. A group of columns stays whole if it fits.
    """
    widths, named = column_widths(table), max(table.name_columns, default=-1) + 1
    room = LINE - sum(widths[:named])
    parts: list[list[int]] = [[]]
    for start, end in pairwise([0, *accumulate(width for _, width in table.groups)]):
        group = list(range(max(start, named), end))
        stays_whole = table.headings[start].group and sum(widths[i] for i in group) <= room
        for columns in [group] if stays_whole else [[i] for i in group]:
            if parts[-1] and sum(widths[i] for i in (*parts[-1], *columns)) > room:
                parts.append([])
            parts[-1] += columns
    return [table.with_columns([*range(named), *part]) for part in parts]
