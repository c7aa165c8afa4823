"""A sheet's limits, past which the library that writes it drops cells in silence."""

from io import BytesIO

import numpy as np
import openpyxl
import pandas as pd
import pytest
from support import ROOT

import study
from study.reporting.exports.table_formats import FORMATS

LONGEST = 32_767
as_workbook = FORMATS[".xlsx"]


@pytest.mark.parametrize("text", ["x" * LONGEST, "<r>a & b</r>", "<r></r>"], ids=len)
def test_text_that_fits_comes_back_with_the_rest_of_its_row(text):
    content = as_workbook(pd.DataFrame({text: [text], "p": [0.25]}))
    rows = openpyxl.load_workbook(BytesIO(content)).active.values
    assert list(rows) == [(text, "p"), (text, 0.25)]


@pytest.mark.parametrize(
    ("table", "problem"),
    [
        (pd.DataFrame({"id": ["a", "x" * (LONGEST + 1)]}), "row 2 of the column 'id' has 32,768"),
        (pd.DataFrame({"id": ["\U0001f600" * 20_000]}), "has 40,000"),
        (pd.DataFrame({"id": [["x" * LONGEST]]}), "row 1 of the column 'id'"),
        (pd.DataFrame({"x" * 40_000: [1]}), "the name 'xxx.*has 40,000"),
        (pd.DataFrame(np.zeros((1, 16_385))), "16,384 columns, and there are 16,385"),
        (pd.DataFrame(np.zeros((1_048_576, 1))), "1,048,575 rows"),
    ],
)
def test_what_a_sheet_cannot_hold_is_refused(table, problem):
    with pytest.raises(study.StudyError, match=rf"{problem}.*\.csv or \.parquet"):
        as_workbook(table)


@pytest.mark.filterwarnings("ignore:.*was saved with scikit-learn")
def test_predict_leaves_no_partial_workbook(here):
    models = ROOT / "tests/files/models"
    rows = pd.read_csv(models / "new-rows.csv")[:2]
    rows.index = pd.Index(["x" * 40_000, "b"], name="id")
    with pytest.raises(study.StudyError, match="row 1 of the column 'id'"):
        study.predict(models / "format-2/rf-binary.skops", rows, output="p.xlsx")
    assert not (here / "p.xlsx").exists()
