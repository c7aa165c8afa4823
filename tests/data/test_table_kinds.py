"""Tables as surveys, spreadsheets, Weka and data frame libraries make them."""

import json
from types import SimpleNamespace

import numpy as np
import openpyxl
import pandas as pd
import pytest
from support import has_check

from study.api.compare_inputs import named_tables, sources_of
from study.core.errors import StudyError
from study.data.formats.table_files import read_arff
from study.data.loading import load_all
from study.data.new_rows.reader import NewTable
from study.data.packaged.catalog import load_packaged, read_table
from study.data.source import DataSource
from study.options.reading import TableOptions

N = 120
RNG, ROWS = np.random.default_rng(0), np.arange(N)
PLAIN = pd.DataFrame(
    {"x": RNG.normal(size=N).round(2), "n": RNG.integers(0, 9, N), "y": RNG.integers(0, 2, N)}
)
CSV = PLAIN.to_csv(index=False)


@pytest.fixture
def read(here):
    def reader(content, file="t.csv", **options):
        if isinstance(content, pd.DataFrame):
            content = content.to_csv(index=False)
        if content is not None:
            (here / file).write_text(content, encoding="utf-8")
        source = DataSource(data=file, **{"target": "y"} | options)
        return load_all([source], "packaged", here)[source][0]

    return reader


def given(data, **reading):
    return sources_of(named_tables(data), None, TableOptions(**reading), None)[1]["frame 1"]


def roles(dataset):
    return {role.name: role.role for role in dataset.roles}


def in_file_order(dataset):
    return dataset.X[np.argsort(dataset.source_rows)]


def titanic():
    rng = np.random.default_rng(1)
    tickets = rng.integers(1000, 400_000, N)
    return pd.DataFrame(
        {
            "PassengerId": ROWS + 1,
            "Survived": rng.integers(0, 2, N),
            "Pclass": rng.integers(1, 4, N),
            "Name": [f'Family{i}, Mr. Owen "Jo"' for i in tickets],
            "Sex": rng.choice(["male", "female"], N),
            "Age": np.where(ROWS % 5, rng.integers(1, 160, N) / 2, np.nan),
            "SibSp": rng.poisson(0.5, N),
            "Parch": rng.poisson(0.4, N),
            "Ticket": [f"A/5 {t}" if t % 4 == 0 else str(t) for t in tickets[:-2]] + ["LINE"] * 2,
            "Fare": rng.gamma(2, 15, N).round(4),
            "Cabin": [None if i % 4 else f"C{i}" for i in ROWS],
            "Embarked": [None, *rng.choice(list("SCQ"), N - 1)],
        }
    )


def test_the_titanic_layout(read):
    dataset = read(titanic(), target="Survived")
    left_out = [name for name, role in roles(dataset).items() if role == "left out"]
    assert left_out == ["PassengerId", "Name", "Ticket", "Cabin"]
    as_pandas = pd.read_csv("t.csv").dtypes
    assert all(column.dtype == str(as_pandas[column.name]) for column in dataset.columns)
    assert dataset.labels == (0, 1)


def test_codes_keep_their_spelling_within_a_file_but_not_between_files(read, here):
    codes = PLAIN.assign(n=np.resize(["250", "250.0", "250.00"], N))
    assert read(codes, categorical="n").columns[1].levels == ("250", "250.0", "250.00")
    PLAIN[80:].astype(float).to_csv(here / "test.csv", index=False)
    assert read(PLAIN[:80], categorical="n", test="test.csv").columns[1].values == tuple(range(9))


@pytest.mark.parametrize("top", ["3+", ">=3", "3 or more", "many"])
def test_a_few_numbers_with_a_top_code_are_a_category(read, top):
    dataset = read(PLAIN.assign(n=[str(n) if n < 3 else top for n in PLAIN.n]))
    assert dataset.columns[1].levels == ("0", "1", "2", top)


def test_units_among_measurements_are_not_taken_for_codes(read):
    with pytest.raises(StudyError, match="is not marked as kg"):
        read(PLAIN.assign(x=[f"{x} kg" if i % 9 == 0 else x for i, x in enumerate(PLAIN.x)]))


@pytest.mark.parametrize(("code", "task"), [(-999, "classification"), (9999, "regression")])
def test_a_code_for_missing_stops_in_the_target_and_is_noted_elsewhere(read, code, task):
    frame = PLAIN.assign(y=PLAIN.y.mask(ROWS < 5, code), x=PLAIN.x.mask(ROWS > 112, code))
    with pytest.raises(StudyError, match=f"line 2.*missing='y={code}'"):
        read(frame, task=task)
    dataset = read(frame, task=task, missing=f"y={code}")
    assert len(dataset.y) == N - 5 and has_check(
        dataset, "missing-code", column="x", value=code, count=7
    )
    assert not read(PLAIN.assign(age=99 - ROWS * 7 % 60)).checks


def test_labels_that_differ_in_punctuation_are_refused_but_signs_count(read):
    with pytest.raises(StudyError, match="punctuation"):
        read(PLAIN.assign(y=np.resize(["no", "yes", "no", "no."], N)))
    assert len(read(PLAIN.assign(y=np.resize(["A", "A+", "A-"], N))).classes) == 3


def test_missing_can_name_its_column(read):
    with pytest.raises(StudyError, match="missing='0' would also delete"):
        read(PLAIN, missing=0)
    for missing in ("n=0", ["2=0.0"], {"n": 0}, {"n": [0, "<=0"]}):
        dataset = read(PLAIN, missing=missing)
        assert np.isnan(dataset.X).sum(axis=0).tolist() == [0, (PLAIN.n == 0).sum()]
    with pytest.raises(StudyError, match="Unknown column 'm'"):
        read(PLAIN, missing="m=0")


def test_extra_header_rows_and_skipped_rows(read):
    clean = read(CSV).fingerprint
    survey = read(CSV.replace("\n", '\nHow calm?,How many?,Again?\n"{""a"":1}",{b},{c}\n', 1))
    assert survey.fingerprint == clean and has_check(survey, "extra-headers", count=2)
    assert read('a,b,c,d\n1,"2\n' + CSV, skip_rows=2).fingerprint == clean
    with pytest.raises(StudyError, match="line 3, column 'x'"):
        read("title\n" + CSV.replace("\n", "\nbroken,1,0\n", 1), skip_rows=1)


def test_a_quoted_cell_may_span_lines(read):
    notes = np.resize(["1 High St\nFlat 2, Leeds, UK, EU", "u"], N)
    assert len(read(PLAIN.assign(note=notes)).y) == N


def test_workbooks_with_errors_hidden_sheets_and_empty_merged_cells(read):
    book = openpyxl.Workbook()
    for row in (["exported", "on", "Monday"], list(PLAIN), *PLAIN.to_numpy().tolist()):
        book.active.append(row)
    book.active["A4"] = "#DIV/0!"
    book.active.merge_cells("F3:G5")
    book.create_sheet("lists")["A1"] = "a"
    book["lists"].sheet_state = "veryHidden"
    book.save("t.xlsx")
    dataset = read(None, "t.xlsx", skip_rows=1)
    assert dataset.X.shape == (N, 2) and has_check(
        dataset, "error-cells", example="#DIV/0!", line=4
    )


ARFF = """% a comment
@RELATION r
@attribute 'Transaction date' real % when
@attribute "Owns real estate"\t{ 'y es' , n } % {not, levels}
@attribute s string
@data
1.5,'y es','50% \\'off\\'' % a note, with a comma
2\tn\t?
{0 3, 2 'z'}
"""


def test_arff_as_weka_reads_it():
    cells = read_arff("t", ARFF)
    assert cells.frame.to_dict("list") == {
        "Transaction date": [1.5, 2, 3],
        "Owns real estate": ["y es", "n", "y es"],
        "s": ["50% 'off'", "", "z"],
    }
    assert cells.categorical == {"Owns real estate"}


@pytest.mark.parametrize("row", ["1,n", "x,n,s", "1,maybe,s", "1,n,'s", "{7 1}", "1,n,s,{2}"])
def test_a_mistake_in_arff_names_its_line(row):
    with pytest.raises(StudyError, match="line 10"):
        read_arff("t", ARFF + row)


TYPED = PLAIN.assign(
    x=PLAIN.x.astype("float32"),
    n=PLAIN.n.astype("Int64").mask(ROWS == 3),
    c=pd.Categorical.from_codes(ROWS % 4 - 1, [2, 10, 30], ordered=True),
    flag=ROWS % 3 == 0,
    stay=pd.to_timedelta(PLAIN.n, unit="m"),
    y=PLAIN.y == 1,
)


def test_a_frame_and_its_parquet_file_keep_their_types(read):
    TYPED.to_parquet("t.parquet")
    dataset, saved = given(TYPED, target="y", positive=True), read(None, "t.parquet", positive=True)
    assert (saved.fingerprint, saved.columns) == (dataset.fingerprint, dataset.columns)
    dtypes = ["float32", "Int64", "ordered category", "bool", "float64"]
    assert [column.dtype for column in dataset.columns] == dtypes
    assert json.dumps([dataset.columns[2].values, dataset.columns[2].categories]) == (
        "[[10, 2, 30], [2, 10, 30]]"
    )
    assert dataset.labels[dataset.positive] is True
    assert in_file_order(dataset)[:, 4].tolist() == (60 * PLAIN.n).tolist()


def test_arrays_and_other_frames_and_bare_options():
    import pyarrow

    expected = given(PLAIN).fingerprint
    assert given(PLAIN.to_numpy()).fingerprint == expected
    assert given(pyarrow.table(PLAIN)).fingerprint == expected
    assert given(PLAIN.assign(more=1.5), target="y", drop="more").fingerprint == expected
    assert given(PLAIN, positive=True).positive == 1
    with pytest.raises(StudyError, match="rows and columns"):
        given(np.zeros(5))


# New rows


def read_new_rows(reading, data):
    table = NewTable(reading, data, None)
    [rows] = table
    return SimpleNamespace(X=rows.X, ids=rows.ids, checks=table.checks)


@pytest.mark.parametrize("kind", ["csv", "xlsx", "parquet", "frame"])
def test_new_rows_are_coded_as_the_training_rows_were(read, kind):
    table = titanic().assign(
        day=pd.Timestamp("2024-01-01") + pd.to_timedelta(ROWS * 7 % 50, "D"), ok=ROWS % 3 == 0
    )
    options = {"keep": "day", "missing": {"Parch": 0}, "categorical": "Pclass"}
    dataset = read(table.to_csv(index=False, sep=";", decimal=","), target="Survived", **options)
    reading = json.loads(json.dumps(dataset.reading, allow_nan=False))
    assert "Family" not in str(reading)
    new = table.drop(columns="Survived").iloc[:40:-1, ::-1].assign(extra="x")
    if kind != "frame":
        getattr(new, "to_" + kind.replace("xlsx", "excel"))(f"new.{kind}", index=False)
    rows = read_new_rows(reading, new if kind == "frame" else f"new.{kind}")
    np.testing.assert_array_equal(rows.X, in_file_order(dataset)[:40:-1])
    assert list(map(int, rows.ids["PassengerId"])) == new.PassengerId.tolist()
    assert not rows.checks


def test_new_rows_that_differ_from_the_training_rows(read, here):
    reading = read(PLAIN.assign(site=np.resize(["n", "s"], N))).reading
    (here / "new.csv").write_text("site,n,x\nw,,500\n")
    rows = read_new_rows(reading, "new.csv")
    np.testing.assert_array_equal(rows.X, [[500, np.nan, np.nan]])
    assert has_check(rows, "far-values") and has_check(rows, "unseen-levels", levels=["w"])
    with pytest.raises(StudyError, match=r"lacks 1 column.*'site'"):
        read_new_rows(reading, PLAIN)
    with pytest.raises(StudyError, match="'tall' is text in a column of numbers"):
        read_new_rows(reading, PLAIN.assign(site="n", x="tall"))


def test_new_rows_settle_their_decimal_mark_by_the_training_file(read, here):
    reading = read(PLAIN.to_csv(index=False, sep=";", decimal=",")).reading
    (here / "new.csv").write_text("x;n\n1,234;2\n")
    assert read_new_rows(reading, "new.csv").X.tolist() == [[1.234, 2]]


@pytest.mark.parametrize("name", ["hepatitis", "cmc"])
def test_new_rows_for_a_packaged_table(name):
    dataset = load_packaged(name)
    rows = read_new_rows(dataset.reading, read_table(name))
    np.testing.assert_array_equal(rows.X, in_file_order(dataset))
