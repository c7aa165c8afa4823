"""Numbers with a unit or a limit, and a number as an ID, from the file to the predictions."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import compared, has_check

import study
from study.core.errors import StudyError
from study.data.formats.frame_cells import cells_from_frame
from study.data.formats.measurements import value_beyond_limit
from study.data.new_rows.reader import NewTable
from study.data.user_table import dataset_from_cells
from study.options.reading import TableOptions

N = 120
RNG, ROWS = np.random.default_rng(0), np.arange(N)
WEIGHTS = RNG.normal(78, 12, N).round(1)
TROPONIN = RNG.lognormal(-2.5, 1, N).round(2)
OTHERS = {"noise": RNG.normal(size=N), "y": (WEIGHTS + RNG.normal(0, 8, N) > 78) * 1}
IN_KG = [f"{weight} kg" for weight in WEIGHTS]
LIMITED = ["<0.05" if value < 0.05 else str(value) for value in TROPONIN]


def read(cells, name="x", **options):
    frame = pd.DataFrame({name: np.resize(cells, N)} | OTHERS)
    return dataset_from_cells("t", cells_from_frame("t", frame), TableOptions(**options))


def first_column(dataset):
    return dataset.X[np.argsort(dataset.source_rows), 0].tolist()


def coded(dataset, cells):
    table = NewTable(dataset.reading, pd.DataFrame({"x": cells, "noise": 0.0}), None)
    return next(iter(list(table))).X[:, 0].tolist(), table


@pytest.mark.parametrize(
    "form",
    ["{} kg", "{}kg", "{}m", "{} °C", "{} µg/dL", "{} kg/m²", "{} x10^9/L", "{} NTU", "{}公斤"],
)
@pytest.mark.parametrize("mark", ".,")
def test_numbers_with_one_unit_are_the_plain_numbers(form, mark):
    cells = [form.format(str(weight).replace(".", mark)) for weight in WEIGHTS]
    assert read(cells).fingerprint == read(WEIGHTS).fingerprint


def test_spellings_of_a_unit_are_one_and_zero_and_gaps_need_none():
    dataset = read(["1 year", "2 years", "3 Yrs", "0", "NA"])
    np.testing.assert_array_equal(first_column(dataset)[:5], [1, 2, 3, 0, np.nan])
    assert (dataset.roles[0].role, dataset.roles[0].reason) == ("number", "in year")


@pytest.mark.parametrize(
    "levels",
    [
        ["1st", "2nd", "3rd", "4th"],
        [f"{n}th" for n in range(4, 20)],
        ["3a", "4a", "5a"],
        [f"{n}{letter}" for n in range(1, 9) for letter in "ghm"],
        ["10k-20k", "20k-30k", "30k-40k"],
        ["20s", "30s", "40s"],
        ["2WD", "4WD"],
        ["1 week", "2 weeks", "1 month"],
        ["10 mg", "20 mg", "placebo"],
        ["10 mg", "20 mg", "None"],
        ["<0", "0<=X<200", ">=200", "no checking"],
        ["<0.5", ">0.5"],
        ["0", "1", "2", ">2"],
    ],
    ids=lambda levels: levels[-1],
)
def test_codes_and_bands_stay_levels(levels):
    assert read(levels).columns[0].levels == tuple(sorted(levels))


@pytest.mark.parametrize(
    ("form", "odd"),
    [("{} kg", "170 lb"), ("{} kg", "170"), ("${}", "€70"), ("{} MW", "7 mW"), ("{} kg", "heavy")],
)
def test_a_cell_in_another_unit_is_refused_unless_the_column_is_not_read(form, odd):
    cells = [odd if row == 6 else form.format(weight) for row, weight in enumerate(WEIGHTS)]
    with pytest.raises(StudyError, match=f"line 7, column 'x': '{odd}'.*categorical='x'"):
        read(cells)
    assert odd in read(cells, categorical="x").columns[0].levels
    assert len(read(cells, drop="x").columns) == 1


@pytest.mark.parametrize("unit", ["", " ng/mL"])
def test_a_limit_is_a_number_beyond_it(unit):
    cells = [cell + unit for cell in [">90", "≥90", "90+", *LIMITED[3:]]]
    dataset = read(cells)
    assert first_column(dataset) == [90.5, 90, 90, *np.where(TROPONIN < 0.05, 0.045, TROPONIN)[3:]]
    assert has_check(dataset, "limits", count=3 + (TROPONIN[3:] < 0.05).sum())


def test_most_of_a_column_can_be_below_its_limit():
    assert first_column(read(["<0.5"] * 9 + ["0.6", "0.9", "1.4"]))[8:12] == [0.45, 0.6, 0.9, 1.4]


@given(st.floats(-1e30, 1e30))
def test_a_limit_keeps_the_order(limit):
    assert value_beyond_limit(limit, "<") < limit < value_beyond_limit(limit, ">")
    assert limit <= 0 or value_beyond_limit(limit, "<") >= 0


def test_new_rows_are_read_in_the_models_unit():
    dataset = read(IN_KG)
    values, table = coded(dataset, ["70.5 KG", "80", "<40 kg"])
    assert values == [70.5, 80, 39.5] and has_check(
        table, "limits-in-new-rows", value=39.5, example="<40 kg"
    )
    with pytest.raises(StudyError, match=r"line 2, .* in kg, and this is '170 lb'"):
        coded(dataset, ["70 kg", "170 lb"])
    with pytest.raises(StudyError, match="without a unit, and this is '70 kg'"):
        coded(read(WEIGHTS), ["70 kg"])
    with pytest.raises(StudyError, match=r"in \$, and this is '€70'"):
        coded(read([f"${weight}" for weight in WEIGHTS]), ["€70"])


def test_days_are_not_taken_for_a_time_span_in_seconds():
    assert coded(read([f"{n} days" for n in range(2, 9)]), ["3 days"])[0] == [3]


def test_a_model_that_was_trained_on_levels_keeps_them():
    dataset = read(["10 mg", "20 mg", "<5 mg"], categorical="x")
    assert coded(dataset, ["<5 mg", "10 mg"])[0] == [2, 0]


def test_a_target_with_a_unit_is_a_quantity_only_in_regression():
    dataset = read(IN_KG, target="x", task="regression")
    assert sorted(dataset.y) == sorted(WEIGHTS)
    assert read(["0.5 mg", "1 mg"], target="x").classes == ("0.5 mg", "1 mg")


SERIALS = 40_000 + RNG.choice(9000, N, replace=False)


@pytest.mark.parametrize(
    ("name", "values", "role"),
    [
        *(
            (name, SERIALS, "left out")
            for name in ("CaseNr_Chk", "account number", "MRN", "住院号")
        ),
        ("x", RNG.integers(10**9, 10**10, N), "left out"),
        *((name, SERIALS, "number") for name in ("salary", "cell_number", "nr_employed", "paid")),
        ("revenue", RNG.lognormal(20, 1, N).round(), "number"),
        ("x", RNG.integers(15 * 10**8, 17 * 10**8, N), "number"),
    ],
)
def test_a_unique_number_is_an_id_if_its_name_or_its_digits_show_it(name, values, role):
    assert read(values, name).roles[0].role == role
    assert read(values, name, keep=name).roles[0].role == "number"


def test_a_slip_in_an_id_stops_nothing():
    assert read(["40017a", *map(str, SERIALS[1:])], "CaseNr").roles[0].role == "left out"


def test_from_the_file_to_a_saved_models_predictions(here):
    ids = RNG.integers(10**9, 10**10, N)
    table = pd.DataFrame({"CaseNr_Chk": ids, "weight": IN_KG, "troponin": LIMITED} | OTHERS)
    table.to_csv("t.csv", index=False)
    study.fit(compared("t.csv", learners=["logistic"]), output="m.skops", verbose=False)
    plain = table.assign(weight=WEIGHTS, troponin=np.where(TROPONIN < 0.05, 0.045, TROPONIN))
    predicted, expected = (study.predict("m.skops", new) for new in ("t.csv", plain))
    assert predicted["p_1"].tolist() == expected["p_1"].tolist()
    assert predicted["CaseNr_Chk"].tolist() == list(map(str, ids))
    with pytest.raises(StudyError, match="trained on numbers in kg"):
        study.validate(table.assign(weight="170 lb"), model="m.skops")
