"""What Arrow parses and writes for us, held against Python's `csv` and `float`, and pandas."""

import csv
import io
import random
import unicodedata

import numpy as np
import pandas as pd
import pytest

from study.core.csv_text import frame_as_csv
from study.core.errors import StudyError
from study.core.ordering import sorted_order
from study.core.read_ahead import read_ahead
from study.data.formats.delimited import DelimitedFile
from study.data.formats.frame_cells import cells_from_frame
from study.data.formats.numbers import MISSING_WORDS, parse_number
from study.data.formats.table_files import read_file
from study.data.schema.column_types import ColumnReader
from study.options.reading import TableOptions

ODD_LINES = [
    "",
    ",,",
    "1,2",
    "1,2,3,4",
    '1,"a,b",3',
    '1, "a,b",3',
    ' "a",2,3',
    '1,"two\nlines",3',
    '1,"say ""no""",3',
    '1,a"b,"c"d',
    "1, a ,\t3",
    "1,\u00a0é\u3000,3",
    "1,e\u0301,3",
    "\ufeff1,2,3",
]


@pytest.mark.parametrize("odd", ODD_LINES)
@pytest.mark.parametrize("place", [60, 90, 119])  # the first, a middle and the last of a batch
def test_rows_are_cut_as_the_csv_module_cuts_them(tmp_path, odd, place):
    lines = [f"{i},x{i},{i / 8}" for i in range(200)]
    lines[place] = odd
    (path := tmp_path / "t.csv").write_text(text := "\n".join(lines), "utf-8")
    expected, line = [], 1
    for cells in (reader := csv.reader(io.StringIO(text), skipinitialspace=True)):
        if any(cells := [unicodedata.normalize("NFC", cell).strip() for cell in cells]):
            expected.append((line, cells))
        line = reader.line_num + 1
    file, found = DelimitedFile(path, TableOptions(), ","), []
    while rows := file.take(60):
        found += zip(rows.lines.tolist(), rows, strict=True)
    assert found == expected


def test_a_quote_left_open_in_the_last_line_of_a_batch_is_refused(tmp_path):
    (path := tmp_path / "t.csv").write_text("1,2\n" * 59 + '1,"2\n' + "1,2\n" * 9)
    with pytest.raises(StudyError, match="line 60: a quote is opened"):
        DelimitedFile(path, TableOptions(), ",").take(60)


def test_each_odd_cell_affects_only_its_own_column(tmp_path):
    odd = ["", "NA", ".", "5.", "+3", "-.5", "1.e2", "007", "12%", "1-2", "+-1", "0x1", "1_0", "1e"]
    rng = random.Random(0)
    texts = pd.DataFrame({f"c{i}": [repr(rng.gauss()) for _ in range(80)] for i in range(len(odd))})
    texts.iloc[70] = odd
    texts.assign(last="1").to_csv(path := tmp_path / "t.csv", index=False)
    reader = ColumnReader(read_file(path, TableOptions()), TableOptions())
    for (name, cells), cell in zip(texts.items(), odd, strict=True):
        if cell.lower() in MISSING_WORDS or parse_number(cell, ".") is not None:
            expected = np.array([parse_number(text, ".") for text in cells], float)
            np.testing.assert_array_equal(reader.floats(name), expected)
        else:
            with pytest.raises(StudyError, match=f"line 72, column '{name}'"):
                reader.floats(name)
    assert reader.missing_words == {"NA", "."}


@pytest.mark.parametrize(("last", "first_value"), [("1.234", 1000), ("1.25", 1)])
def test_the_last_cell_of_a_long_column_can_settle_its_decimal_mark(tmp_path, last, first_value):
    (path := tmp_path / "t.csv").write_text("a;b\n" + "1.000;0,5\n" * 300 + f"{last};0,5\n")
    reader = ColumnReader(read_file(path, TableOptions()), TableOptions())
    assert reader.floats("a")[0] == first_value


def test_texts_that_differ_after_a_null_or_in_half_a_surrogate_stay_apart():
    frame = pd.DataFrame({"a": ["x\0y", "x\0z"], "b": ["\ud800", "\ud801"]}, dtype=object)
    cells = cells_from_frame("frame", frame)
    assert [cells.distinct(name)[1] for name in frame] == frame.T.to_numpy().tolist()


def test_csv_is_written_as_pandas_writes_it():
    rng = np.random.default_rng(0)
    edges = [0.0, -0.0, 1e-4, 1e9, 999999999.5, 1e16, np.inf, np.nan]
    numbers = np.append(rng.normal(size=992) * 10.0 ** rng.integers(-9, 19, 992), edges)
    frame = pd.DataFrame(
        {
            "double": numbers,
            "single": numbers.astype(np.float32),
            "whole": rng.integers(-9, 9, 1000),
            "gaps": pd.array([1, None] * 500),
            "truth": numbers > 0,
            "text": ["a,b", 'say "no"', "two\nlines", None, "\ttab"] * 200,
        }
    )
    for table in (frame, frame[["text"]], frame[:0]):
        for mark in ",\t":
            expected = table.to_csv(sep=mark, index=False, lineterminator="\n")
            assert frame_as_csv(table, mark) == expected


@pytest.mark.parametrize(("rows", "columns", "values"), [(300, 3, 4), (300, 40, 50), (6000, 9, 3)])
def test_rows_are_sorted_as_by_lexsort(rows, columns, values):
    rng = np.random.default_rng(0)
    keys = rng.choice([np.nan, -0.0, *range(values)], (columns, rows))
    keys[:, -20:] = keys[:, :20]
    np.testing.assert_array_equal(sorted_order(keys, rows), np.lexsort(keys[::-1]))


def test_reading_ahead_keeps_the_order_and_raises_in_its_turn():
    found = []
    with pytest.raises(ZeroDivisionError):
        found.extend(read_ahead(6 // n for n in (1, 2, 0, 3)))
    assert found == [6, 3]
