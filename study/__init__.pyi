# Made by `tox -e docs`. Edit the options and the docstrings, and not this file.
"""Compare learners honestly: which is better on this data, and how sure can you be?"""

from collections.abc import Iterable
from collections.abc import Mapping
from collections.abc import Sequence
from pathlib import Path
from study.api.analyse import Analysis as Analysis
from study.api.benchmark import Benchmark as Benchmark
from study.api.explain import Explanation as Explanation
from study.api.result import Result as Result
from study.api.validate import Validation as Validation
from study.core.errors import StudyError as StudyError
from study.models.trained_model import TrainedClassifier
from study.models.trained_model import TrainedModel
from study.options.argument_types import DataFrame
from study.options.argument_types import Estimator
from study.options.argument_types import NumPyArray
from study.options.argument_types import NumPyScalar
from study.options.argument_types import Splitter
from study.options.argument_types import Transformer
from typing import Any
from typing import Literal
import pandas

__all__ = ['StudyError', 'compare', 'run_study', 'load', 'Result', 'fit', 'load_model', 'predict', 'explain', 'Explanation', 'validate', 'Validation', 'analyse', 'Analysis', 'benchmark', 'Benchmark', 'available', 'fetch']
__version__: str

def compare(
    data: DataFrame | NumPyArray | str | Path | Sequence[str | Path] | Mapping[str, DataFrame | NumPyArray | str | Path],
    target: str | int | None = None,
    *,
    name: str | None = None,
    out: str | Path | None = None,
    quick: bool = False,
    dry_run: bool = False,
    repeats: int | None = None,
    preprocessing: str | Iterable[str] | None = (),
    forest_tuning: Literal['paper', 'grid'] | None = None,
    source: Literal['packaged', 'openml'] = 'packaged',
    seed: int = 0,
    test_fraction: float | None = None,
    resampling: str | Splitter | Iterable[Sequence[Any]] | None = None,
    outer_folds: int | None = None,
    folds: int | None = None,
    missing_cells: Literal['impute', 'mark'] = 'mark',
    select: int | Literal['auto'] | None = None,
    calibration: Literal['none', 'out-of-fold'] | None = None,
    threshold: str | float | None = None,
    engine: Literal['fast', 'sklearn'] = 'fast',
    budget: Literal['full', 'auto'] = 'auto',
    jobs: int | None = None,
    scheduler: str | None = None,
    timeout: float | None = None,
    report: bool = False,
    verbose: bool = True,
    learners: str | Estimator | Iterable[str | Estimator] | Mapping[str, str | Estimator] | None = None,
    grids: Mapping[str, Any] | None = None,
    steps: Transformer | Iterable[Transformer] | None = None,
    metric: str | None = None,
    experiments: str | Iterable[str] | None = (),
    focus: str | None = None,
    added_value: str | int | Iterable[str | int] | None = (),
    test: DataFrame | NumPyArray | str | Path | None = None,
    skip_rows: int = 0,
    decimal: Literal['.', ','] | None = None,
    encoding: str = 'utf-8',
    sheet: str | int | None = None,
    missing: str | float | NumPyScalar | Iterable[str | float | NumPyScalar] | Mapping[Any, Any] | None = (),
    header: bool | None = None,
    transpose: bool = False,
    weight: str | int | None = None,
    count: str | int | None = None,
    follow_up: str | int | None = None,
    horizon: float | None = None,
    task: Literal['classification', 'regression'] = 'classification',
    group: str | int | None = None,
    time: str | int | None = None,
    split_by: str | int | None = None,
    centre: str | int | None = None,
    coordinates: str | int | Iterable[str | int] | None = (),
    predict_at: str | Path | None = None,
    independent_rows: bool | None = False,
    drop: str | int | Iterable[str | int] | None = (),
    keep: str | int | Iterable[str | int] | None = (),
    categorical: str | int | Iterable[str | int] | None = (),
    positive: str | float | NumPyScalar | None = None,
    complete_rows: bool = False,
) -> Result:
    """Find out which learner is better on a table, and how sure that is.

    Trials are stored, and reused, only if `out` is given. If the data or the settings have
    changed, the stored run is kept, and the new one gets the next free name.

    Args:
        data: A DataFrame, an array, a file's path, a packaged dataset's name or "openml:ID". For several tables, a list of paths and names, or a dict from your names to any of these.
        target: The column to predict. By default, the last one.
        name: A name for the run, and for its folders under results/ and reports/. By default, that of the study or of the first table.
        out: The folder in which results/ and reports/ are kept. In Python, None stores nothing.
        quick: Try things out, with fewer datasets, repeats and folds.
        dry_run: Say what was read and how long the run would take, and compute nothing.
        repeats: How many times to split the rows anew and repeat the test. By default 4 for cv, 10 for holdout, 2 for time and 1 for your own splits, and fewer on large tables.
        preprocessing: How to prepare numeric columns: raw, scaled (0 to 1) or standardised. Of several, cross-validation picks the best. By default, each learner gets what suits it.
        forest_tuning: Tune the forest in the paper's two steps, or by cross-validating all its settings in one grid. By default paper. Behind steps or a selection, or if rows belong together, it is always grid.
        source: Read the shipped datasets from this package, or download them from OpenML.
        seed: The random seed. The same seed gives the same splits and scores.
        test_fraction: Test by hold-out, on this share of the rows. By default, a hold-out tests on a third.
        resampling: How to split the rows for testing: cv for cross-validation, holdout for one random split, or time to go forward in time. By default cv, unless another option or the table calls for another way. Python also takes a scikit-learn splitter, or a list of (train, test) row numbers.
        outer_folds: The number of test folds in cross-validation, or of test blocks in time. By default 5 folds, or 10 blocks.
        folds: The number of cross-validation folds for tuning. By default 10, or fewer in a quick run or under a large table's budget.
        missing_cells: impute fills in missing cells. mark also tells the learners which were missing.
        select: Keep only this many columns, which are selected anew inside every fold. auto tunes their number, and prefers few.
        calibration: out-of-fold corrects each classifier's probabilities from the tuning folds, and takes its labels from them and a threshold. none keeps each learner's own. By default out-of-fold, or none in regression.
        threshold: With two classes, the risk from which a row is called positive, or a sensitivity or specificity to reach on the tuning folds. By default 0.5 for error, and else the positive class's share of the training rows.
        engine: Tune the learners with our fast code, or with plain scikit-learn.
        budget: auto saves time by tuning less on large or wide tables. full never does. Folds and grids that you set win over the budget.
        jobs: How many trials to run at once. By default, one for each core.
        scheduler: Run the trials on the Dask cluster at this address.
        timeout: Stop any trial that takes longer than this, and count it as failed.
        report: Also write the HTML report.
        verbose: Print what is read and done.
        learners: The learners to compare: shipped names, or module:Class for your own estimator. Python also takes estimator objects, and a dict from your names to any of these. By default rf, svm and logistic, or in regression elastic-net in place of logistic.
        grids: For a learner's name, the values of each parameter to tune over, or a list of such dicts.
        steps: A scikit-learn transformer, such as PCA or SelectKBest, or a list of them. They come between the preprocessing and every learner, and are fitted anew in each fold.
        metric: The score to tune for and compare, such as auc or mae. By default AUC for two classes, error for more, and RMSE in regression. Where one of more classes has over 55% of the rows, it is balanced accuracy, or log-loss if a test set would lack a class.
        experiments: Further experiments to run, such as stability, learning-curve, noise or imbalance.
        focus: Test this learner against each of the others, and adjust for those tests alone. Choose it before you see the scores.
        added_value: Test what these columns add, by running each learner again without them on the same splits.
        test: Test on the rows of this table, in place of random splits.
        skip_rows: Skip this many lines at the top of the file.
        decimal: The decimal mark, for a file whose numbers can be read in two ways.
        encoding: The text file's encoding, such as cp1252 or gbk.
        sheet: The sheet to read, if the workbook has several.
        missing: Read this word or number as a missing cell: in every column, or as COL=WORD only in that one. You can give several. Python also takes a dict from columns to words.
        header: Say whether the first row holds the column names. By default, this is detected.
        transpose: Swap rows and columns, for a table that has a sample in each column.
        weight: The column of sampling weights: how many of the population each row stands for.
        count: The column that counts how many independent rows each row stands for.
        follow_up: The column with the time of each row's event, or of its censoring.
        horizon: The outcome is the event by this time, in the unit of the follow-up column.
        task: classification, or regression if the target is a quantity. The packaged regression datasets are read as such either way.
        group: Keep rows with the same value in this column, such as a patient ID, in the same fold.
        time: Train on earlier rows and test on later ones, by this column.
        split_by: Take the test folds from this column: each of its values is tested in turn. Rows with the value train or -1 are only trained on.
        centre: Leave out each value of this column in turn, such as a hospital, so that the verdict is about new centres.
        coordinates: The two columns that place each row on a map, with the longitude first.
        predict_at: A table with the coordinates of the places that are to be mapped.
        independent_rows: Split at random, without looking for copies, subjects or time.
        drop: Leave out these columns.
        keep: Use these columns even if they look like IDs, dates or leaks.
        categorical: Read these columns as categories, even if they hold numbers.
        positive: Which of two classes counts as positive. By default, 1 against 0, true, yes and the like, and otherwise the rarer one.
        complete_rows: Leave out rows with missing cells.

    >>> result = study.compare("mydata.csv", target="diagnosis", learners=["rf", "logistic"])
    >>> print(result)
    >>> result.differences
    """

def run_study(
    study: str | Path = 'paper',
    *,
    name: str | None = None,
    out: str | Path | None = '.',
    quick: bool = False,
    dry_run: bool = False,
    repeats: int | None = None,
    preprocessing: str | Iterable[str] | None = (),
    forest_tuning: Literal['paper', 'grid'] | None = None,
    source: Literal['packaged', 'openml'] = 'packaged',
    seed: int | None = None,
    test_fraction: float | None = None,
    resampling: str | None = None,
    outer_folds: int | None = None,
    folds: int | None = None,
    missing_cells: Literal['impute', 'mark'] | None = None,
    select: int | Literal['auto'] | None = None,
    calibration: Literal['none', 'out-of-fold'] | None = None,
    threshold: str | float | None = None,
    engine: Literal['fast', 'sklearn'] | None = None,
    budget: Literal['full', 'auto'] | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    timeout: float | None = None,
    report: bool = False,
    verbose: bool = True,
    datasets: str | Iterable[str] | None = (),
    learners: str | Estimator | Iterable[str | Estimator] | Mapping[str, str | Estimator] | None = (),
    experiments: str | Iterable[str] | None = (),
    add: bool = False,
) -> Result:
    """Run a shipped study or a study file. Only the trials that are not yet stored are computed.

    Args:
        study: The name of a shipped study, or a study file (TOML).
        name: A name for the run, and for its folders under results/ and reports/. By default, that of the study or of the first table.
        out: The folder in which results/ and reports/ are kept. In Python, None stores nothing.
        quick: Try things out, with fewer datasets, repeats and folds.
        dry_run: Say what was read and how long the run would take, and compute nothing.
        repeats: How many times to split the rows anew and repeat the test. By default, as the study says.
        preprocessing: How to prepare numeric columns: raw, scaled (0 to 1) or standardised. Of several, cross-validation picks the best. By default, as the study says.
        forest_tuning: Tune the forest in the paper's two steps, or by cross-validating all its settings in one grid. By default, as the study says.
        source: Read the shipped datasets from this package, or download them from OpenML.
        seed: The random seed. The same seed gives the same splits and scores. By default, as the study says.
        test_fraction: Test by hold-out, on this share of the rows. By default, as the study says.
        resampling: How to split the rows for testing: cv for cross-validation, holdout for one random split, or time to go forward in time. By default, as the study says.
        outer_folds: The number of test folds in cross-validation, or of test blocks in time. By default, as the study says.
        folds: The number of cross-validation folds for tuning. By default, as the study says.
        missing_cells: impute fills in missing cells. mark also tells the learners which were missing. By default, as the study says.
        select: Keep only this many columns, which are selected anew inside every fold. auto tunes their number, and prefers few. By default, as the study says.
        calibration: out-of-fold corrects each classifier's probabilities from the tuning folds, and takes its labels from them and a threshold. none keeps each learner's own. By default, as the study says.
        threshold: With two classes, the risk from which a row is called positive, or a sensitivity or specificity to reach on the tuning folds. By default, as the study says.
        engine: Tune the learners with our fast code, or with plain scikit-learn. By default, as the study says.
        budget: auto saves time by tuning less on large or wide tables. full never does. Folds and grids that you set win over the budget. By default, as the study says.
        jobs: How many trials to run at once. By default, one for each core.
        scheduler: Run the trials on the Dask cluster at this address.
        timeout: Stop any trial that takes longer than this, and count it as failed.
        report: Also write the HTML report.
        verbose: Print what is read and done.
        datasets: Use these datasets in place of the study's own.
        learners: Use these learners in place of the study's own: shipped names, or module:Class. Python also takes estimator objects, and a dict from your names to any of these.
        experiments: Run only these of the study's experiments.
        add: Let the run go on covering what earlier calls asked for, and not only what this one does.

    >>> result = study.run_study("paper", quick=True, datasets=["iris"])
    >>> result.tables["table3"]
    """

def load(
    name: str | None = None,
    out: str | Path = '.',
    *,
    study: str | Path | None = None,
    quick: bool = False,
) -> Result:
    """Open a stored run, to read its results or write its report. Nothing is fitted.

    Args:
        name: The run's name. By default the only run that there is, or else the study's.
        out: The folder in which results/ and reports/ are kept.
        study: Without a name, use this study's run.
        quick: Without a name, use the quick run.

    >>> study.load("mydata").findings
    """

def fit(
    run: Result | str | None = None,
    learner: str | None = None,
    *,
    dataset: str | None = None,
    output: str | Path | None = None,
    overwrite: bool = False,
    threshold: str | float | None = None,
    out: str | Path = '.',
    verbose: bool = True,
) -> TrainedClassifier | Any:
    """Tune and fit one of a run's learners on all rows, just as the run did on its training rows.

    The rows of a separate test file are left out.

    Args:
        run: A `Result`, or the name of a stored run. By default the only run that there is.
        learner: The learner to fit. By default, the one with the best test score.
        dataset: The dataset to fit on, if the run has several.
        output: Where to save the model, with its card beside it. By default Python saves nothing, and the command saves results/RUN/model.skops.
        overwrite: Replace a file at the output's place that study did not write, or that has changed since. An input or a store is never replaced.
        threshold: Call a row positive from this risk on, or from the one that reaches this sensitivity or specificity on the tuning folds. By default, the threshold stays as it was.
        out: The folder in which results/ and reports/ are kept.
        verbose: Print what is read and done.

    >>> result = study.compare(table, "diagnosis")
    >>> model = study.fit(result, output="model.skops")
    >>> model.predict_proba(new_rows)
    """

def load_model(
    path: str | Path,
    *,
    trust: bool = False,
) -> TrainedClassifier | Any:
    """Open a model that `fit` saved. It is a scikit-learn estimator that takes your DataFrame.

    Args:
        path: The skops file.
        trust: Load a model that needs your own code, and import and run that code.

    >>> model = study.load_model("model.skops")
    >>> print(model.card)
    """

def predict(
    model: TrainedModel | str | Path,
    data: DataFrame | NumPyArray | str | Path,
    *,
    trust: bool = False,
    output: str | Path | None = None,
    overwrite: bool = False,
    threshold: str | float | None = None,
    skip_rows: int = 0,
    decimal: Literal['.', ','] | None = None,
    encoding: str = 'utf-8',
    sheet: str | int | None = None,
    missing: str | float | NumPyScalar | Iterable[str | float | NumPyScalar] | Mapping[Any, Any] | None = (),
    header: bool | None = None,
    transpose: bool = False,
    verbose: bool = True,
) -> pandas.DataFrame:
    """Predict new rows, in their order: their IDs, `prediction`, and a `p_CLASS` for each class.

    Args:
        model: What `fit` gave, or the file that it saved.
        data: A DataFrame or a file's path, with the training table's columns in any order.
        trust: Load a model that needs your own code, and import and run that code.
        output: Where to write the predictions: a .csv, .tsv, .xlsx or .parquet file. By default Python writes nothing, and the command writes DATA-predictions.csv.
        overwrite: Replace a file at the output's place that study did not write, or that has changed since. An input or a store is never replaced.
        threshold: Call a row positive from this risk on, or from the one that reaches this sensitivity or specificity on the tuning folds. By default, the threshold stays as it was.
        skip_rows: Skip this many lines at the top of the file.
        decimal: The decimal mark, for a file whose numbers can be read in two ways.
        encoding: The text file's encoding, such as cp1252 or gbk.
        sheet: The sheet to read, if the workbook has several.
        missing: Read this word or number as a missing cell: in every column, or as COL=WORD only in that one. You can give several. Python also takes a dict from columns to words.
        header: Say whether the first row holds the column names. By default, this is detected.
        transpose: Swap rows and columns, for a table that has a sample in each column.
        verbose: Print what is read and done.

    >>> study.predict("model.skops", "new.csv")
    """

def explain(
    model: TrainedModel | str | Path,
    data: DataFrame | NumPyArray | str | Path,
    background: DataFrame | NumPyArray | str | Path | None = None,
    *,
    trust: bool = False,
    background_rows: int = 100,
    waterfall: str | int | Iterable[str | int] | None = (),
    seed: int = 0,
    output: str | Path | None = None,
    overwrite: bool = False,
    name: str | None = None,
    out: str | Path = '.',
    jobs: int | None = None,
    skip_rows: int = 0,
    decimal: Literal['.', ','] | None = None,
    encoding: str = 'utf-8',
    sheet: str | int | None = None,
    missing: str | float | NumPyScalar | Iterable[str | float | NumPyScalar] | Mapping[Any, Any] | None = (),
    header: bool | None = None,
    transpose: bool = False,
    report: bool = False,
    verbose: bool = True,
) -> Explanation:
    """Give each row's interventional Shapley (SHAP) values, by the table's own columns.

    They describe the model, and not causes.

    Args:
        model: What `fit` gave, or the file that it saved.
        data: A DataFrame or a file's path, with the rows to explain. It is read as `predict` reads it.
        background: The rows to compare them with, such as the training table. By default, a sample of `data`.
        trust: Load a model that needs your own code, and import and run that code.
        background_rows: The most rows of the background. A longer table is sampled at random.
        waterfall: The rows to draw a waterfall for: their IDs, or in a table without IDs their numbers from 1. By default, those with the highest, the median and the lowest output.
        seed: The random seed for the background, and for values that are sampled.
        output: Where to write the table of values: a .csv, .tsv, .xlsx or .parquet file. By default Python writes nothing, and the command writes DATA-explanation.csv.
        overwrite: Replace a file at the output's place that study did not write, or that has changed since. An input or a store is never replaced.
        name: The page's folder under reports/. By default, the file's name and -explanation.
        out: The folder in which results/ and reports/ are kept.
        jobs: How many cores to use for exact values. By default, all of them.
        skip_rows: Skip this many lines at the top of the file.
        decimal: The decimal mark, for a file whose numbers can be read in two ways.
        encoding: The text file's encoding, such as cp1252 or gbk.
        sheet: The sheet to read, if the workbook has several.
        missing: Read this word or number as a missing cell: in every column, or as COL=WORD only in that one. You can give several. Python also takes a dict from columns to words.
        header: Say whether the first row holds the column names. By default, this is detected.
        transpose: Swap rows and columns, for a table that has a sample in each column.
        report: Also write the HTML report.
        verbose: Print what is read and done.

    >>> study.explain("model.skops", "new.csv").values
    >>> study.explain(model, table.head(1), background=table).figures["shapley-waterfall-row-1"]
    """

def validate(
    data: DataFrame | NumPyArray | str | Path,
    model: TrainedModel | str | Path | None = None,
    *,
    trust: bool = False,
    weight: str | int | None = None,
    count: str | int | None = None,
    follow_up: str | int | None = None,
    horizon: float | None = None,
    risk: str | int | None = None,
    target: str | int | None = None,
    positive: str | float | NumPyScalar | None = None,
    threshold: str | float | None = None,
    risk_scale: Literal['fraction', 'percent', 'points'] | None = None,
    cutoff: float | None = None,
    prevalence: float | None = None,
    keep: str | int | Iterable[str | int] | None = (),
    by: str | int | None = None,
    group: str | int | None = None,
    independent_rows: bool = False,
    task: Literal['classification', 'regression'] | None = None,
    name: str | None = None,
    out: str | Path = '.',
    skip_rows: int = 0,
    decimal: Literal['.', ','] | None = None,
    encoding: str = 'utf-8',
    sheet: str | int | None = None,
    missing: str | float | NumPyScalar | Iterable[str | float | NumPyScalar] | Mapping[Any, Any] | None = (),
    header: bool | None = None,
    transpose: bool = False,
    report: bool = False,
    verbose: bool = True,
) -> Validation:
    """Score a saved model, or a column of risks from anywhere, on rows whose outcomes are known.

    Either `model` or `risk` must be given.

    Args:
        data: A DataFrame or a file's path, with the outcomes, and the model's columns or the risks.
        model: What `fit` gave, or the file that it saved.
        trust: Load a model that needs your own code, and import and run that code.
        weight: The column of sampling weights: how many of the population each row stands for.
        count: The column that counts how many independent rows each row stands for.
        follow_up: The column with the time of each row's event, or of its censoring.
        horizon: The outcome is the event by this time, in the unit of the follow-up column.
        risk: In place of a model: the column with each row's risk, from 0 to 1 or in percent, or its points on a score. In regression, its predicted value.
        target: The column of outcomes. By default, the model's own target.
        positive: The class whose risk is meant. By default a model's own. For a column of risks it is 1, true, yes or the like, and otherwise the rarer class.
        threshold: The risk from which a row is flagged. By default the model's own, or 0.5 for a column of risks. A model meets a sensitivity or specificity on its tuning folds.
        risk_scale: What the column of risks holds: fraction, percent, or the points of a score. By default, this is detected.
        cutoff: For a score: the points from which a row is flagged.
        prevalence: For a case-control sample: the share of events in the population.
        keep: Do not take these columns for weights, counts or follow-up times.
        by: Repeat the measures for each value of this column.
        group: Count rows that share this column, such as a patient ID, as one unit.
        independent_rows: Do not look for copies or subjects, and score subjects that were trained on too.
        task: regression, if the column of risks holds predicted quantities.
        name: The report's folder under reports/. By default, the file's name and -validation.
        out: The folder in which results/ and reports/ are kept.
        skip_rows: Skip this many lines at the top of the file.
        decimal: The decimal mark, for a file whose numbers can be read in two ways.
        encoding: The text file's encoding, such as cp1252 or gbk.
        sheet: The sheet to read, if the workbook has several.
        missing: Read this word or number as a missing cell: in every column, or as COL=WORD only in that one. You can give several. Python also takes a dict from columns to words.
        header: Say whether the first row holds the column names. By default, this is detected.
        transpose: Swap rows and columns, for a table that has a sample in each column.
        report: Also write the HTML report.
        verbose: Print what is read and done.

    >>> study.validate("later.csv", model="model.skops", by="sex").measures
    >>> study.validate(table, risk="score", target="died", threshold=0.2).net_benefit
    >>> study.validate(table, risk="risk_5y", target="died", follow_up="years", horizon=5)
    """

def analyse(
    scores: DataFrame | NumPyArray | str | Path,
    *,
    higher_is_better: bool | None = None,
    lower_is_better: bool | None = None,
    outer_folds: int | None = None,
    test_fraction: float | None = None,
    metric: str | None = None,
    focus: str | None = None,
    missing: str | float | NumPyScalar | Iterable[str | float | NumPyScalar] | None = (),
    as_written: bool = False,
    common_unit: bool | None = None,
    experiment: str | None = None,
    name: str | None = None,
    out: str | Path = '.',
    dataset: str | int | None = None,
    learner: str | int | None = None,
    score: str | int | None = None,
    split: str | int | Iterable[str | int] | None = (),
    drop: str | int | Iterable[str | int] | None = (),
    learners_in_rows: bool = False,
    skip_rows: int = 0,
    decimal: Literal['.', ','] | None = None,
    encoding: str = 'utf-8',
    sheet: str | int | None = None,
    report: bool = False,
    verbose: bool = True,
) -> Analysis:
    """Rank and test learners from their scores, wherever those were computed.

    Either `higher_is_better` or `lower_is_better` must be given.

    Args:
        scores: A file's path or a DataFrame: wide, with a column for each learner, or long, with a row for each score. It has one score a dataset and learner, or one a split. A run's own scores.csv works too.
        higher_is_better: A higher score is better, as with accuracy.
        lower_is_better: A lower score is better, as with error.
        outer_folds: If each score is from one fold of a cross-validation: the number of folds.
        test_fraction: If each score is from one hold-out split: the share of rows that it tested on.
        metric: What to call the score, such as AUC. With a column of metrics, the one to use.
        focus: Test this learner against each of the others, and adjust for those tests alone. Choose it before you see the scores.
        missing: Read this word or number, such as -1, as no score. You can give several.
        as_written: Take the scores as they are, even if some look like failure codes, sizes, averages or another scale, or their metric's name says that the other way is better.
        common_unit: Say whether the scores of all datasets are on one scale, as accuracies are and RMSEs are not. By default, that is judged from the score's name and size.
        experiment: The experiment to analyse, if the file is a run's scores.csv. By default, the first.
        name: The report's folder under reports/. By default, the file's name and -analysis.
        out: The folder in which results/ and reports/ are kept.
        dataset: The column that names the dataset.
        learner: The column that names the learner.
        score: The column that holds the score.
        split: The columns that name the split, such as repeat and fold.
        drop: Leave out these columns.
        learners_in_rows: Each row is a learner, each column a dataset.
        skip_rows: Skip this many lines at the top of the file.
        decimal: The decimal mark, for a file whose numbers can be read in two ways.
        encoding: The text file's encoding, such as cp1252 or gbk.
        sheet: The sheet to read, if the workbook has several.
        report: Also write the HTML report.
        verbose: Print what is read and done.

    >>> analysis = study.analyse("auc.csv", higher_is_better=True, metric="AUC")
    >>> analysis.tables["scores-ranks"]
    >>> analysis.figures["scores-ranks"]
    """

def benchmark(
    estimators: str | Estimator | Iterable[str | Estimator] | Mapping[str, str | Estimator] | None = None,
    *,
    datasets: str | Iterable[str] | None = (),
    metric: Literal['error', 'brier', 'log-loss'] = 'error',
    grid: str | Mapping[str, Any] | Iterable[str | Mapping[str, Any]] | None = (),
    grids: Mapping[str, Any] | None = None,
    name: str | None = None,
    out: str | Path | None = None,
    dry_run: bool = False,
    jobs: int | None = None,
    scheduler: str | None = None,
    timeout: float | None = None,
    report: bool = False,
    verbose: bool = True,
) -> Benchmark:
    """Rank classifiers among tuned rivals on 60 datasets. Only yours are computed.

    Trials are stored, and a stopped run resumes, only if `out` is given.

    Args:
        estimators: An estimator, "module:Class" or a shipped learner's name. For several, a list of these, or a dict from your names to them. With none, you get the rivals' leaderboard.
        datasets: Use only these of the 60 datasets.
        metric: The score to rank by. All three are kept, so a change computes nothing anew.
        grid: Tune each of your estimators over these values, as in C=0.1,1,10. Give it once for each parameter. Python also takes a dict, or a list of dicts.
        grids: For a learner's name, the values of each parameter to tune over, or a list of such dicts.
        name: A name for the run. By default, benchmark- and your first estimator's.
        out: The folder in which results/ and reports/ are kept. In Python, None stores nothing.
        dry_run: Say how long the run would take, and compute nothing.
        jobs: How many trials to run at once. By default, one for each core.
        scheduler: Run the trials on the Dask cluster at this address.
        timeout: Stop any trial that takes longer than this, and count it as failed.
        report: Also write the HTML report.
        verbose: Print what is read and done.

    >>> result = study.benchmark(LogisticRegression(), grid={"C": [0.1, 1, 10]})
    >>> result.leaderboard
    """

def available(
) -> dict[str, pandas.DataFrame]:
    """The shipped "datasets", "learners" and "studies", each as a table.

    >>> study.available()["learners"]
    """

def fetch(
    study: str | Path = 'paper',
    *,
    datasets: str | Iterable[str] | None = (),
    out: str | Path = '.',
    verbose: bool = True,
) -> Path:
    """Download a study's datasets from OpenML, and give the folder that they are kept in.

    Args:
        study: The name of a shipped study, or a study file (TOML).
        datasets: Use these datasets in place of the study's own.
        out: The folder in which data_cache/ is kept.
        verbose: Print what is read and done.

    >>> study.fetch(datasets=["iris", "openml:31"])
    """
