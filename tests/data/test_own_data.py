import numpy as np
import pandas as pd
import pytest
from support import checks_of, has_check, record_of

import study
from study.core.errors import StudyError
from study.data import limits
from study.data.loading import load_all
from study.data.packaged.catalog import catalog, load_packaged, read_table
from study.data.source import DataSource

HEPATITIS = read_table("hepatitis")  # numbers, categories and missing cells
CSV = HEPATITIS.to_csv(index=False)
IRIS = read_table("iris")


@pytest.fixture
def read(here):
    def reader(content, file="data.csv", **options):
        if isinstance(content, pd.DataFrame):
            content = content.to_csv(index=False)
        if content is not None:
            (here / file).write_bytes(content.encode() if isinstance(content, str) else content)
        source = DataSource(data=file, **options)
        return load_all([source], "packaged", here)[source][0]

    return reader


def same(dataset, name):
    return dataset.fingerprint == load_packaged(name).fingerprint


def changed(frame, column, value, row=3):
    frame = frame.astype({column: object})
    frame.loc[row, column] = value
    return frame


SAVED_AS = {
    "semicolons and decimal commas": HEPATITIS.to_csv(index=False, sep=";", decimal=","),
    "quoted decimal commas": HEPATITIS.to_csv(index=False, decimal=","),
    "tabs": HEPATITIS.to_csv(index=False, sep="\t"),
    "spaces": HEPATITIS.to_csv(index=False, sep=" ", na_rep="?"),
    "a BOM": "\ufeff" + CSV,
    "CRLF": CSV.replace("\n", "\r\n"),
    "empty rows": "\n" + CSV.replace("\n", "\n\n,,,\n", 7) + "\n\n",
    "a title": "Hepatitis study, 1988\n\n" + CSV,
    "a padded title": "Hepatitis" + "," * 19 + "\n" + CSV,
    "Excel's sep line": "sep=;\n" + HEPATITIS.to_csv(index=False, sep=";"),
    "spaces round cells": CSV.replace(",", " , "),
    "trailing separators": CSV.replace("\n", ",,\n"),
    "question marks": HEPATITIS.to_csv(index=False, na_rep="?"),
    "R's NA and row names": HEPATITIS.to_csv(na_rep="NA"),
    "R's write.table": HEPATITIS.to_csv(index_label=False),
    "no header": HEPATITIS.to_csv(index=False, header=False, na_rep="?"),
    "two files pasted together": CSV[: CSV.index("\n", 900) + 1]
    + CSV[: CSV.index("\n") + 1]
    + CSV[CSV.index("\n", 900) + 1 :],
    "a mostly empty header": "age" + "," * 19 + "class" + CSV[CSV.index("\n") :],
    "other order": HEPATITIS.sample(frac=1, random_state=0).to_csv(index=False),
}


@pytest.mark.parametrize("form", SAVED_AS)
def test_a_file_as_people_save_it_equals_the_clean_one(read, form):
    assert same(read(SAVED_AS[form]), "hepatitis")


def test_excel_parquet_and_arff(read, here):
    HEPATITIS.to_excel(here / "h.xlsx", index=False, startrow=2, startcol=1)
    HEPATITIS.to_parquet(here / "h.parquet")
    assert same(read(None, "h.xlsx"), "hepatitis")
    assert same(read(None, "h.parquet"), "hepatitis")
    header = "@relation r\n@attribute 'a b' integer\n@attribute k {1,2}\n"
    header += "@attribute d date 'yyyy-MM-dd'\n"
    rows = "1.5,1,2020-01-01,x\n2,2,2020-01-02,x\n?,2,2020-01-03,y\n4,1,2020-01-04,y\n"
    dataset = read(f"{header}@attribute c {{x,y,z}}\n@data\n{rows}", "h.arff")
    np.testing.assert_array_equal(dataset.X, [[1.5, 0], [2, 1], [4, 0], [np.nan, 1]])
    assert (dataset.classes, dataset.categorical.tolist()) == (("x", "y"), [False, True])


def test_labels_in_merged_cells_belong_to_every_row(read, here):
    IRIS.set_index(["class", "sepallength"], drop=False).iloc[:, 1:4].to_excel(here / "m.xlsx")
    assert read(None, "m.xlsx", target="class").class_counts.tolist() == [50, 50, 50]


def test_a_workbook_with_two_sheets_needs_a_choice(read, here):
    with pd.ExcelWriter(here / "two.xlsx") as book:
        HEPATITIS.to_excel(book, sheet_name="liver", index=False)
        IRIS.to_excel(book, sheet_name="flowers", index=False)
    with pytest.raises(StudyError, match="sheet="):
        read(None, "two.xlsx")
    assert same(read(None, "two.xlsx", sheet="flowers"), "iris")


def test_headerless_categories_and_a_target_by_number(read):
    table = read_table("tic-tac-toe")
    assert same(read(table.to_csv(index=False, header=False), positive="negative"), "tic-tac-toe")
    first = IRIS[["class", *IRIS.columns[:-1]]].to_csv(index=False, header=False)
    assert same(read(first, "iris.data", target="1", header=False), "iris")
    assert same(read(IRIS.set_axis(range(5), axis=1)), "iris")  # pandas' numbers are a header


@pytest.mark.parametrize("encoding", ["gbk", "utf-16", "cp1252"])
def test_another_encoding_is_named_and_the_error_says_how(read, encoding):
    content = IRIS.rename(columns={"class": "é"}).to_csv(index=False).encode(encoding)
    with pytest.raises(StudyError, match="encoding="):
        read(content)
    assert same(read(content, encoding=encoding, target="é"), "iris")


def test_grouped_thousands_and_units(read):
    text = 'a,b,c,y\n"1,234.5",$7,12.5%,p\n900,$8,1%,p\n"12,000",-$9,3%,q\n1,$9,4%,q\n'
    assert read(text).X.tolist() == [
        [900, 8, 0.01],
        [1234.5, 7, 0.125],
        [1, 9, 0.04],
        [12000, -9, 0.03],
    ]


def test_a_number_with_two_readings_is_not_guessed(read):
    text = "a;y\n1.234;p\n2.500;p\n7;q\n8;q\n"
    with pytest.raises(StudyError, match=r"line 2, column 'a'.*decimal="):
        read(text)
    assert read(text, decimal=",").X[0, 0] == 1234
    assert read(text, decimal=".").X[0, 0] == 1.234


SORTED = read_table("haberman").sort_values("class").reset_index(drop=True)
ROWS = np.arange(len(SORTED))


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("", ROWS),
        ("Unnamed: 0", ROWS + 1),
        ("visit", ROWS * 7 + ROWS % 3),
        ("n", SORTED.groupby("class").cumcount()),
        ("patient_id", ROWS // 2),
        ("code", [f"P{i:04}" for i in ROWS]),
        ("when", pd.date_range("2020-01-01", periods=len(ROWS))),
        ("day", pd.date_range("2020-01-01", periods=len(ROWS)).strftime("%d/%m/%Y").sort_values()),
        ("comment", [f"seen in week {i}, doing well" for i in ROWS]),
        ("logged", 1.7e12 + ROWS * 1000.5),
        ("timestamp", 45000 + 0.37 * ROWS),
        ("t", 0.5 * ROWS),
        ("date", pd.date_range("2020-01-01", periods=len(ROWS)).strftime("%Y%m%d")[ROWS // 2]),
        ("month", [f"{2000 + i // 36}-{i // 3 % 12 + 1:02}" for i in ROWS]),
        ("subject_id", 100 + ROWS // 25 * 7 % 17),
        ("who", [f"P{i // 3 * 7 % 103}" for i in ROWS]),
        ("outcome", SORTED["class"].map({"1": "lived", "2": "died"})),
        ("flag", SORTED["class"].astype(int) - 1),
    ],
)
def test_columns_that_leak_or_are_no_attribute_are_left_out_and_named(read, name, values):
    frame = SORTED.copy()
    frame.insert(0, name, values)
    dataset = read(frame, target="class")
    assert same(dataset, "haberman")
    assert (dataset.roles[0].name, dataset.roles[0].role) == (name or "column 1", "left out")


@pytest.mark.slow
@pytest.mark.parametrize("name", [name for name in catalog() if name != "magic"])
def test_no_column_of_a_real_table_is_left_out(read, name):
    task = "regression" if catalog()[name].task == "regression" else "classification"
    table = read_table(name)
    dataset = read(table, task=task)
    assert len(dataset.columns) == table.shape[1] - 1


def test_a_file_sorted_by_a_real_attribute_keeps_it(read):
    rng = np.random.default_rng(0)
    area = np.sort(rng.choice(np.arange(500, 4000), 90, replace=False))
    frame = pd.DataFrame({"area": area, "price": area * rng.uniform(1, 2, 90)})
    assert read(frame, task="regression").columns[0].name == "area"
    logged = read(frame.assign(log=np.log(frame.price)), target="price", task="regression")
    assert logged.roles[-1].reason.startswith("copy of the target")


def test_a_serial_number_is_left_out_of_a_file_sorted_by_a_coarse_quantity(read):
    frame = SORTED.assign(visit=ROWS * 7 + ROWS % 3, grade=ROWS // 80)
    assert read(frame, target="grade", task="regression").roles[-2].role == "left out"


def test_subjects_with_mixed_labels_are_pointed_out(read):
    dataset = read(SORTED.assign(patient=ROWS % 15), target="class")
    assert checks_of(dataset) == [("may-name-subjects", {"column": "patient"})]


def test_a_named_index_is_no_attribute_but_can_be_the_target_or_the_group(read, here):
    SORTED.assign(site=ROWS % 4).set_index(["site", "class"]).to_parquet(here / "i.parquet")
    assert same(read(None, "i.parquet", target="class"), "haberman")
    assert read(None, "i.parquet", target="class", group="site").groups.max() == 3


def test_columns_are_numbered_as_they_stand_in_the_file_and_may_hold_commas(read):
    frame = IRIS.assign(**{"weight, kg": 1.0})
    frame.insert(0, "", "")
    assert same(read(frame, target="6", drop=["weight, kg"]), "iris")
    assert len(read(frame, target="6", drop=["2,7"]).columns) == 3


def test_codes_match_however_their_numbers_are_written(read):
    frame = SORTED.assign(**{"class": np.where(ROWS < 6, -999, SORTED["class"].astype(float))})
    dataset = read(frame, missing=["-999"], positive="1.0")
    assert (dataset.classes, dataset.positive, len(dataset.y)) == (("1", "2"), 0, 300)


def test_na_among_categories_follows_the_numbers_and_says_so(read):
    frame = changed(IRIS.assign(site=["NA", "EU", "AS"] * 50), "petalwidth", "NA")
    assert has_check(read(frame, target="class"), "word-as-missing", column="site", word="NA")
    assert read(frame, target="class", keep=["site"]).columns[-1].levels == ("AS", "EU", "NA")


def test_a_saved_index_would_have_given_no_error_at_all(read):
    saved = SORTED.to_csv()
    assert record_of(read(saved), "rf").test_score > 0.2
    assert record_of(read(saved, keep=["1"]), "rf").test_score < 0.02


def test_a_shuffled_file_still_loses_an_id_that_follows_the_classes(read):
    frame = SORTED.assign(visit=ROWS * 7).sample(frac=1, random_state=0)
    assert same(read(frame, target="class"), "haberman")


def test_kept_dates_and_timestamps_keep_their_differences(read):
    frame = SORTED.assign(
        t=1_700_000_000_000 + ROWS, d=pd.date_range("2020-01-01", periods=len(ROWS))
    )
    X = read(frame, target="class", keep=["t", "d"]).X
    assert sorted(X[:, 3] - 1.7e12) == sorted(X[:, 4]) == ROWS.tolist()


@pytest.mark.parametrize(
    ("frame", "message"),
    [
        (
            changed(IRIS, "petalwidth", "broken"),
            r"line 5, column 'petalwidth': 'broken' is text in",
        ),
        (changed(IRIS, "petalwidth", "-inf"), r"line 5, column 'petalwidth': -inf is infinite"),
        (changed(IRIS, "petalwidth", 1e300), "too large for single precision"),
        (changed(IRIS, "petalwidth", "0,2"), "decimal mark"),
        (changed(IRIS, "class", "IRIS-setosa"), r"line 5.*differ only in case"),
        (changed(IRIS, "class", "Iris-nova"), r"line 5.*'Iris-nova' has only one row"),
        (IRIS[:50], "only one class"),
        (IRIS.drop(columns="class"), "looks continuous"),
        (IRIS[["class"]], "no table"),
        (IRIS[:0], "no table"),
        (CSV[:-30], "line 156: .* cells"),
        (CSV.replace("\n50.0,", '\n"50.0,', 1), "quote"),
        (changed(changed(IRIS, "class", "NA"), "petalwidth", "NA", 7), "may be a class"),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "",
)
def test_a_doubtful_file_gets_a_message_that_names_the_cause(read, frame, message):
    with pytest.raises(StudyError, match=message):
        read(frame)


def test_the_ways_out_that_the_messages_name(read):
    for word in ("broken", "-inf", "-999"):
        assert np.isnan(read(changed(IRIS, "petalwidth", word), missing=[word]).X).sum() == 1
    assert same(read(read_table("vowel"), independent_rows=True), "vowel")
    assert len(read(IRIS.replace("Iris-virginica", "IRIS-setosa"), keep=["class"]).classes) == 3
    cmc = load_packaged("cmc")
    assert same(
        read(read_table("cmc"), categorical=[c.name for c in cmc.columns if c.levels]), "cmc"
    )
    assert same(read(read_table("diabetes"), task="regression"), "diabetes")


def test_classes_called_none_or_na_are_classes(read):
    names = {"Iris-setosa": "None", "Iris-versicolor": "NA", "Iris-virginica": "null"}
    dataset = read(IRIS.replace(names))
    assert dataset.classes == ("NA", "None", "null")
    assert dataset.class_counts.tolist() == [50, 50, 50]


def test_rows_with_no_label_are_left_out_and_counted(read):
    dataset = read(IRIS.to_csv(index=False) + "1,2,3,4,\n1,2,total,4,?\n")
    assert same(dataset, "iris")
    assert has_check(dataset, "rows-without-label", count=2, line=152)


def test_a_near_copy_of_the_target_is_pointed_out(read):
    frame = changed(IRIS.assign(guess=IRIS["class"]), "guess", "Iris-virginica")
    assert has_check(read(frame, target="class"), "leak", columns=["guess"])


@pytest.mark.parametrize("others", [np.nan, 0.5])
def test_a_continuous_column_that_settles_the_labels_is_pointed_out(read, others):
    noise = np.random.default_rng(0).random(len(ROWS))
    frame = SORTED.assign(dose=np.where(SORTED["class"] == "1", 10, others) + noise)
    assert has_check(read(frame, target="class"), "leak", columns=["dose"])


def test_a_test_file_of_training_rows_is_refused_but_chance_twins_are_not(read, here):
    HEPATITIS[90:].to_csv(here / "test.csv", index=False)
    with pytest.raises(StudyError, match="10 of the 65 test rows are also training rows"):
        read(HEPATITIS[:100], test="test.csv")
    with pytest.raises(StudyError, match="its own test file"):
        read(HEPATITIS, test="./data.csv")
    shuffled = read_table("breast-w").sample(frac=1, random_state=0)
    shuffled[450:].to_csv(here / "test.csv", index=False)
    assert has_check(read(shuffled[:450], test="test.csv"), "test-rows-in-training")


def test_a_separate_test_file(read, here):
    HEPATITIS[100:][HEPATITIS.columns[::-1]].to_csv(here / "test.csv", index=False)
    dataset = read(HEPATITIS[:100], test="test.csv")
    assert sorted(dataset.X[dataset.is_test, 0]) == sorted(HEPATITIS["age"][100:])
    assert [record_of(dataset, "svm", repeat=r).measures["n_test"] for r in (0, 1)] == [55, 55]
    with pytest.raises(StudyError, match="Only one has 'age'"):
        read(HEPATITIS[:100].drop(columns="age"), test="test.csv")
    HEPATITIS[100:].replace("LIVE", "ALIVE").to_csv(here / "test.csv", index=False)
    with pytest.raises(StudyError, match=r"of test\.csv.*'ALIVE' has rows in the test file alone"):
        read(HEPATITIS[:100], test="test.csv")


def test_groups_stop_twins_from_leaking(read):
    rng = np.random.default_rng(0)
    people = (
        pd.DataFrame(rng.normal(size=(80, 4))).add_prefix("x").assign(y=rng.choice(["a", "b"], 80))
    )
    frame = pd.concat([people.assign(who=[f"p{i}" for i in range(80)])] * 5)
    free = read(frame, target="y", drop=["who"], independent_rows=True)
    assert record_of(free, "rf").test_score < 0.1
    assert record_of(read(frame, target="y", drop=["who"]), "rf").test_score > 0.25
    grouped = record_of(read(frame, target="y", group="who"), "rf")
    assert min(grouped.test_score, grouped.cv_score) > 0.25
    assert "out_of_bag" not in grouped.details


def test_the_positive_class(read):
    assert read(HEPATITIS).classes[read(HEPATITIS).positive] == "DIE"
    assert read(HEPATITIS, positive="LIVE").positive == 1
    with pytest.raises(StudyError, match="Unknown positive class"):
        read(HEPATITIS, positive="live")
    with pytest.raises(StudyError, match="needs two classes"):
        read(IRIS, positive="Iris-setosa")


@pytest.mark.slow
def test_input_past_a_limit_is_refused(read, monkeypatch):
    with pytest.raises(StudyError, match="limit of 100,000 rows"):
        read("x,y\n" + "1,a\n2,b\n" * 50_001)
    with pytest.raises(StudyError, match="limit of 50,000 columns"):
        read(("1," * 50_000 + "1\n") * 4)
    many = pd.DataFrame({"k": [f"k{i % 1001}" for i in range(4004)], "y": ["a", "b"] * 2002})
    with pytest.raises(StudyError, match="'k' has more than the limit of 1,000 levels"):
        study.compare(many, "y", dry_run=True, verbose=False)
    monkeypatch.setitem(limits.LIMITS, "megabytes", 0.001)
    with pytest.raises(StudyError, match="megabytes"):
        read(CSV)


@pytest.mark.parametrize("file", ["a.xlsx", "a.parquet", "a.arff", "a.csv"])
def test_a_damaged_or_absent_file(read, file):
    with pytest.raises(StudyError, match=f"Cannot read {file}"):
        read(None, file)
    with pytest.raises(StudyError, match=file):
        read(b"PK\x03\x04 nothing else", file)
