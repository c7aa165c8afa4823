"""Tables of thousands of columns, and tables past a limit."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest
from sklearn.impute import SimpleImputer
from sklearn.preprocessing import OneHotEncoder
from support import checks_of

from study.core.errors import StudyError
from study.data import limits
from study.data.formats.frame_cells import cells_from_frame
from study.data.loading import load_all
from study.data.source import DataSource
from study.data.user_table import dataset_from_cells
from study.evaluation.preprocessing import Preprocessor


def read(path):
    source = DataSource(data=str(path), target="y")
    return load_all([source], "packaged", path.parent)[source][0]


def from_frame(table):
    return dataset_from_cells("t", cells_from_frame("t", table), DataSource(data="t", target="y"))


def as_arff(table):
    names = "".join(f"@attribute {name} numeric\n" for name in table.columns[:-1])
    return f"@relation t\n{names}@attribute y {{a,b}}\n@data\n" + table.to_csv(
        index=False, header=False
    )


def noise(rows, columns):
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(rows, columns)).round(5))
    return table.add_prefix("gene").assign(y=["a", "b"] * (rows // 2))


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["csv", "parquet", "arff"])
def test_a_gene_table_is_read_whole(kind, tmp_path):
    table, path = noise(12, 2308), tmp_path / f"genes.{kind}"
    if kind == "parquet":
        table.to_parquet(path)
    else:
        path.write_text(as_arff(table) if kind == "arff" else table.to_csv(index=False))
    dataset = read(path)
    assert np.array_equal(dataset.X, table.to_numpy()[dataset.source_rows - 1, :-1])


def test_a_line_may_be_longer_than_the_largest_cell_of_pythons_csv(tmp_path):
    table = noise(6, 200).rename(columns=lambda name: name if name == "y" else name + "x" * 700)
    table.to_csv(tmp_path / "long.csv", index=False)
    assert read(tmp_path / "long.csv").X.shape == (6, 200)


@pytest.mark.slow
@pytest.mark.parametrize("rows", [12, 20])
def test_chance_drops_and_flags_no_column(rows):
    rng = np.random.default_rng(0)
    shape = rows, 1000
    X = np.hstack([rng.normal(size=shape), rng.integers(0, 18, shape), rng.random(shape) < 0.15])
    table = pd.DataFrame(X).add_prefix("gene").assign(y=["a"] * 2 + ["b"] * (rows - 2))
    dataset = from_frame(table)
    assert dataset.X.shape == (rows, 3000) and not dataset.checks


def test_real_leaks_are_still_found_in_a_wide_table():
    table = noise(60, 500)
    is_a = table["y"] == "a"
    dataset = from_frame(table.assign(copy=1 * is_a, row=range(60), tell=table["gene0"] + 9 * is_a))
    assert [role.name for role in dataset.roles if role.role == "left out"] == ["copy", "row"]
    assert checks_of(dataset, "caution") == [("leak", {"columns": ["tell"]})]
    assert len(dataset.columns) == 501


@pytest.mark.parametrize("kind", ["csv", "arff"])
def test_a_table_past_a_limit_is_refused_before_it_is_in_memory(kind, tmp_path, monkeypatch):
    monkeypatch.setitem(limits.LIMITS, "cells", 100_000)
    table, path = noise(2400, 50), tmp_path / f"big.{kind}"
    path.write_text(as_arff(table) if kind == "arff" else table.to_csv(index=False))
    source = DataSource(data=str(path))
    assert source.key  # this loads the catalog, which is not to be counted
    tracemalloc.start()
    try:
        with pytest.raises(StudyError, match="100,000 cells"):
            load_all([source], "packaged", tmp_path)
        assert tracemalloc.get_traced_memory()[1] < path.stat().st_size / 2
    finally:
        tracemalloc.stop()


def test_preprocessing_agrees_with_scikit_learn():
    rng = np.random.default_rng(0)
    X = np.hstack([rng.normal(size=(41, 30)), 2.0 * rng.integers(0, 4, (41, 30))])
    X[rng.random(X.shape) < 0.2] = np.nan
    fitted = Preprocessor(np.arange(60) >= 30, encoding="one-hot").fit(X)
    numbers = SimpleImputer(strategy="median").fit_transform(X[:, :30])
    levels = SimpleImputer(strategy="most_frequent").fit_transform(X[:, 30:])
    expected = np.hstack([numbers, OneHotEncoder(sparse_output=False).fit_transform(levels)])
    assert np.array_equal(fitted.transform(X), expected)
