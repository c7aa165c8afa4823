"""What other programs and people leave in a table: error words, strays, formulas and slips."""

from zipfile import ZipFile

import numpy as np
import openpyxl
import pandas as pd
import pytest
from support import checks_of, has_check

from study.core.errors import StudyError
from study.data.formats.arff import read_arff
from study.data.formats.frame_cells import cells_from_frame
from study.data.loading import load_all
from study.data.source import DataSource

N = 60
RNG, ROWS = np.random.default_rng(0), np.arange(N)
PLAIN = pd.DataFrame(
    {
        "a": RNG.normal(size=N).round(2),
        "b": RNG.normal(size=N).round(2),
        "site": RNG.choice(["north", "south"], N),
        "y": RNG.choice(["no", "yes"], N),
    }
)
CSV, YES = PLAIN.to_csv(index=False), PLAIN.y == "yes"


@pytest.fixture
def read(here):
    def reader(content, file="t.csv", **options):
        if isinstance(content, pd.DataFrame):
            content = content.to_csv(index=False)
        if content is not None:
            (here / file).write_text(content, encoding="utf-8")
        source = DataSource(data=file, independent_rows=True, **options)
        return load_all([source], "packaged", here)[source][0]

    return reader


@pytest.mark.parametrize("word", ["#NULL!", "#DIV/0!", "#NAME?", "#N/A", "#¡VALOR!", "Err:502"])
def test_an_error_word_is_a_missing_cell_in_any_column(read, word):
    gaps = PLAIN.mask(ROWS[:, None] % 15 == np.arange(4))
    dataset = read(gaps.to_csv(index=False, na_rep=word))
    assert dataset.fingerprint == read(gaps).fingerprint
    assert has_check(dataset, "error-cells", example=word, line=5)
    assert cells_from_frame("t", pd.DataFrame({"y": [word, "#1"]})).frame.y.tolist() == ["", "#1"]


def test_truth_values_in_several_spellings_are_two(read):
    digits = YES.astype(int)
    mixed = np.where(ROWS % 3, YES.map({True: "TRUE", False: "false"}), digits)
    assert read(PLAIN.assign(y=mixed)).fingerprint == read(PLAIN).fingerprint
    assert read(PLAIN.assign(b=mixed[::-1])).fingerprint == (
        read(PLAIN.assign(b=digits.to_numpy()[::-1])).fingerprint
    )
    with pytest.raises(StudyError, match=r"'yes' and '1' seem to be one answer.*keep='y'"):
        read(PLAIN.assign(y=np.where(ROWS % 5, PLAIN.y, digits)))


@pytest.mark.parametrize(
    "labels",
    [
        *[("01", "10"), ("+1", "-1"), ("1.0", "2.0"), ("0.5", "1"), ("1.10", "1.2")],
        *[("1e3", "2e3"), ("FALSE", "TRUE"), ("False", "True"), ("0", "1"), ("1.00", "2.00")],
    ],
)
def test_labels_print_as_they_were_typed(read, labels):
    dataset = read(PLAIN.assign(y=np.where(YES, *labels)))
    assert tuple(map(str, dataset.labels)) == labels


@pytest.mark.parametrize(
    "header",
    [
        "continuous\tcontinuous\tdiscrete\tdiscrete\n\t\t\tclass",
        "c\tc\td\td\n\t\t\t",
        "c\tc\tnorth south\tno yes\n\t\t\tc",
        "number\tnumber\tfactor\tfactor\n\t\t\toutcome",
    ],
)
def test_rows_of_types_and_roles_are_no_data(read, header):
    text = PLAIN.to_csv(index=False, sep="\t").replace("\n", f"\n{header}\n", 1)
    assert read(text, "t.tab").fingerprint == read(PLAIN).fingerprint


def test_oranges_roles_are_followed(read):
    table = PLAIN[["y", "a", "site"]].assign(grade=ROWS % 3)
    text = table.to_csv(index=False, sep="\t").replace("\n", "\nd\tc\td\td\nclass\tmeta\n", 1)
    dataset = read(text, "t.tab")
    assert [role.role for role in dataset.roles] == ["target", "dropped", "category", "category"]
    assert read(text, "t.tab", target="SITE", keep="a").columns[1].name == "a"


def with_ending(text, line, ending, others=""):
    rows = enumerate(text.splitlines(), start=1)
    return "".join(f"{row}{ending if i == line else others}\n" for i, row in rows)


STRAYS = {
    "a remark": with_ending(CSV, 7, ",check this"),
    "a number past a gap": with_ending(CSV, 2, ",,0.53"),
    "in a padded file": with_ending(CSV, 7, ",0.53", ","),
    "beside the header": with_ending(CSV, 1, ",,by Ann"),
    "beside the header, padded": with_ending(CSV, 1, ",,by Ann", ",,"),
    "on the left": "".join(f",{row}\n" for row in CSV.splitlines()).replace("\n,", "\nx,", 1),
    "below": CSV + ",,,,,42\n",
    "a fence": f"```\n{CSV}```\n",
    "a source": CSV + "Source: the 2020 survey\n",
    "commas after the header": with_ending(CSV, 1, ",,,"),
    "commas after the rows": with_ending(CSV, 1, "", ","),
    "no header": with_ending(CSV, 7, ",,x", ",,").split("\n", 1)[1],
}


@pytest.mark.parametrize("form", STRAYS)
def test_a_stray_cell_or_trailing_commas_change_nothing(read, form):
    assert read(STRAYS[form]).fingerprint == read(PLAIN).fingerprint


@pytest.mark.parametrize("text", [CSV + "1,5,2,north,yes\n", "a,y\n" + "1,2\n" * 60 + "1,5,2\n"])
def test_a_stray_separator_is_still_refused(read, text):
    with pytest.raises(StudyError, match=r"line 62: .* stray separator"):
        read(text)


def test_a_level_with_a_full_stop_is_pointed_out(read):
    assert has_check(read(CSV.replace("north", "north.", 1)), "levels-differ-in-punctuation")


def workbook(cells, saved=None):
    """`saved` is the XML of the value that each formula gets."""
    book = openpyxl.Workbook()
    for row in (list(PLAIN), *PLAIN.to_numpy().tolist()):
        book.active.append(row)
    for place, value in cells.items():
        book.active[place] = value
    book.save("plain.xlsx")
    with ZipFile("plain.xlsx") as old, ZipFile("t.xlsx", "w") as new:
        for name in old.namelist():
            content = old.read(name)
            for empty in (b"<v />", b"<v/>", b"<v></v>") if saved else ():
                content = content.replace(empty, saved)
            new.writestr(name, content)


@pytest.mark.parametrize("saved", [None, b"<v>0</v>"])
def test_formulas_that_were_never_computed_are_refused(read, saved):
    workbook({"B5": "=A5*2", "B9": "=A9*2"}, saved)
    with pytest.raises(StudyError, match=r"line 5, column 2.*2 in all.*Open the workbook"):
        read(None, "t.xlsx")


def test_computed_formulas_and_those_beside_the_table_do_no_harm(read):
    workbook({"G3": "=SUM(A:A)", "F9": "check", "A70": "=SUM(A2:A61)"})
    assert read(None, "t.xlsx").fingerprint == read(PLAIN).fingerprint
    workbook({"B5": "=3+4"}, b"<v>7</v>")
    assert 7 in read(None, "t.xlsx").X[:, 1]


def test_an_extreme_target_is_named(read):
    def cautions(prices, **options):
        return checks_of(read(PLAIN.assign(y=prices), task="regression", **options), "caution")

    prices = RNG.normal(200, 50, N).round(1)
    slips = np.where(ROWS == 7, 212_000, np.where(ROWS == 30, -150_000, prices))
    [(code, facts)] = cautions(slips)
    assert (code, facts["values"], facts["lines"]) == ("extreme-target", [212e3, -150e3], [9, 32])
    assert not cautions(slips, keep="y") and not cautions(prices)
    assert not cautions(np.exp(np.linspace(0, 9, N))[RNG.permutation(N)])


def test_a_no_break_space_is_part_of_an_arff_word():
    text = "@relation r\n@attribute a real\n@attribute c {New\xa0York,x}\n@data\n1,New\xa0York\n"
    assert read_arff("t", text).frame.c.tolist() == ["New\xa0York"]


@pytest.mark.parametrize(
    ("pattern", "written", "meant"),
    [
        ("dd/MM/yyyy", "03/04/2024", "2024-04-03"),
        ("MM/dd/yy", "3/4/99", "1999-03-04"),
        ("yyyyMMddHHmm", "202404031705", "2024-04-03 17:05"),
        ("EEE, d MMM yyyy h:mm a", "Wed, 3 April 2024 12:05 AM", "2024-04-03 00:05"),
        ("yyyy-MM-dd'T'HH:mm:ss.SSSZ", "2024-04-03T17:05:00.250-0130", "2024-04-03 18:35:00.25"),
        ("yyyy.DDD", "2024.060", "2024-02-29"),
    ],
)
def test_arff_dates_follow_their_declared_format(pattern, written, meant):
    head = f'@relation r\n@attribute d date "{pattern}"\n@data\n'
    dates = read_arff("t", f'{head}"{written}"\n?\n').frame.d.tolist()
    assert (pd.Timestamp(dates[0]), dates[1]) == (pd.Timestamp(meant), "")
    with pytest.raises(StudyError, match=r"line 4.*not a date in the declared format"):
        read_arff("t", f"{head}31/31/31\n")
