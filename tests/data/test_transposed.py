"""A table with a sample in each column gives what the same table gives with one in each row."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from support import compared

import study
from study.api.compare_inputs import named_tables, sources_of
from study.core.errors import StudyError
from study.data.loading import load_all
from study.data.source import DataSource
from study.options.reading import TableOptions

RNG = np.random.default_rng(0)
NAMES = pd.Index([f"S{i:02}" for i in range(18)], name="sample")
GENES = pd.DataFrame(RNG.poisson(30, (18, 12)), NAMES, [f"GENE{i}" for i in range(12)])
CLASSES = pd.Series(RNG.permutation(["tumour", "normal"] * 9), NAMES, name="class")
IN_ROWS = pd.concat([CLASSES, GENES], axis=1)
IN_COLUMNS = IN_ROWS.T.rename_axis("gene")


def from_file(file, **options):
    source = DataSource(data=file, **options)
    return load_all([source], "packaged", Path())[source][0]


def from_frame(frame, **options):
    return sources_of(named_tables(frame), None, TableOptions(**options), None)[1]["frame 1"]


EXPECTED = from_frame(IN_ROWS, target="class").fingerprint
WRITERS = {
    "plain.csv": IN_COLUMNS.to_csv,
    "no-corner.tsv": lambda file: IN_COLUMNS.to_csv(file, sep="\t", index_label=False),
    "classes-last.csv": IN_COLUMNS.iloc[[*range(1, 13), 0]].to_csv,
    "title.csv": lambda file: Path(file).write_text("Counts\n\n" + IN_COLUMNS.to_csv(), "utf-8"),
    "classes-as-names.csv": GENES.set_axis(CLASSES.tolist()).T.rename_axis("class").to_csv,
    "sheet.xlsx": IN_COLUMNS.to_excel,
    "text.parquet": IN_COLUMNS.astype(str).to_parquet,
}


@pytest.mark.parametrize("file", WRITERS)
def test_a_file_gets_a_message_and_is_read_with_the_option(here, file):
    WRITERS[file](file)
    with pytest.raises(StudyError, match=r"samples in columns: the row 'class'.*transpose=True"):
        from_file(file)
    assert from_file(file, transpose=True).fingerprint == EXPECTED


@pytest.mark.parametrize("frame", [IN_COLUMNS, IN_ROWS.T, IN_COLUMNS.reset_index()])
def test_a_frame_has_its_names_in_the_index_or_the_first_column(frame):
    assert from_frame(frame, transpose=True).fingerprint == EXPECTED


def test_classes_can_be_numbers_and_the_target_can_be_named(here):
    IN_ROWS.assign(**{"class": (CLASSES == "tumour") * 1}).T.to_csv("t.csv")
    with pytest.raises(StudyError, match="the row 'class' seems to hold their classes"):
        from_file("t.csv")
    with pytest.raises(StudyError, match="'GENE3' names a row and no column"):
        from_file("t.csv", target="GENE3")
    assert from_file("t.csv", transpose=True).classes == ("0", "1")


def test_a_second_header_of_units_is_no_row_of_classes(here):
    header, *rows = GENES.assign(y=(CLASSES == "tumour") * 1).to_csv().splitlines()
    units = ",".join(["unit", *["mg", "mmol/L"] * 6, "mg"])
    Path("t.csv").write_text("\n".join([header, units, *rows]), "utf-8")
    assert from_file("t.csv", drop="sample").X.shape == GENES.shape


def test_a_packaged_table_is_not_transposed():
    with pytest.raises(StudyError, match="has a sample in each row already"):
        from_file("iris", transpose=True)


def test_a_study_file_and_the_command_line_take_the_option(cli):
    IN_COLUMNS.to_csv("t.csv")
    assert cli("compare t.csv --dry-run").code == 2
    assert "18 rows, target 'class'" in cli("compare t.csv --transpose --folds 2 --dry-run").out
    entry = '{ data = "t.csv", transpose = true }'
    Path("s.toml").write_text(f'datasets = [{entry}]\nlearners = ["knn"]\n', "utf-8")
    assert cli("run --study s.toml --folds 2 --dry-run").code == 0


def test_a_model_predicts_samples_in_columns(here):
    IN_COLUMNS.to_csv("t.csv")
    model = study.fit(compared("t.csv", transpose=True, learners=["logistic"]), verbose=False)
    GENES.T.to_csv("new.csv")
    with pytest.raises(StudyError, match="the model's columns, such as 'GENE0', are rows"):
        study.predict(model, "new.csv")
    expected = study.predict(model, GENES).to_numpy().tolist()
    for new in ("new.csv", GENES.T):
        assert study.predict(model, new, transpose=True).to_numpy().tolist() == expected
