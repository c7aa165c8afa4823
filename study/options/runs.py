"""The options of the commands that make or open a run."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal

from pydantic import BeforeValidator, Field, field_validator, model_validator

from study.core.protocol import COMPARE_DEFAULTS, Protocol
from study.core.settings import Accepts, Option, Override, Settings, listed
from study.options.argument_types import Learners, Splitter, Table, Transformer
from study.options.keywords import keywords_of
from study.options.reading import ColumnNames, TableOptions

Names = Annotated[tuple[str, ...], BeforeValidator(listed), Accepts(str | Iterable[str] | None)]
AS_IN_STUDY = "By default, as the study says."
OUT = Option("The folder in which results/ and reports/ are kept.", "DIR")
Verbose = Annotated[bool, Option("Print what is read and done.", python_only=True)]
Report = Annotated[bool, Option("Also write the HTML report.", python_only=True)]
OutOrNone = Annotated[Path | None, Option(f"{OUT.help} In Python, None stores nothing.", "DIR")]
Grids = Annotated[
    dict[str, Any] | None,
    Accepts(Mapping[str, Any]),
    Option(
        "For a learner's name, the values of each parameter to tune over, or a list of such dicts.",
        python_only=True,
    ),
]
Focus = Annotated[
    str | None,
    Option(
        "Test this learner against each of the others, and adjust for those tests alone. Choose it "
        "before you see the scores.",
        "LEARNER",
    ),
]
StudyName = Annotated[
    str | Path, Option("The name of a shipped study, or a study file (TOML).", "NAME|FILE")
]
Datasets = Annotated[
    Names, Option("Use these datasets in place of the study's own.", "A,B", split_at_commas=True)
]


class Computing(Settings):
    """The options that say where and how trials run. None of them changes a score."""

    heading = "Computing"

    jobs: Annotated[
        int | None, Option("How many trials to run at once. By default, one for each core.")
    ] = Field(default=None, ge=1)
    scheduler: Annotated[
        str | None, Option("Run the trials on the Dask cluster at this address.", "ADDRESS")
    ] = None
    timeout: Annotated[
        float | None,
        Option("Stop any trial that takes longer than this, and count it as failed.", "SECONDS"),
    ] = Field(default=None, gt=0, le=4e6)


class Scope(Settings):
    """The options that say which part of a study to run."""

    datasets: Datasets = ()
    learners: Annotated[
        Any,
        Accepts(Learners),
        BeforeValidator(lambda given: given if isinstance(given, dict) else tuple(listed(given))),
        Option(
            "Use these learners in place of the study's own: shipped names, or module:Class. "
            "Python also takes estimator objects, and a dict from your names to any of these.",
            "A,B",
            split_at_commas=True,
        ),
    ] = ()
    experiments: Annotated[
        Names, Option("Run only these of the study's experiments.", "A,B", split_at_commas=True)
    ] = ()


class RunOptions(Settings):
    """The options that `run_study` and `compare` share."""

    name: Annotated[
        str | None,
        Option(
            "A name for the run, and for its folders under results/ and reports/. By default, that "
            "of the study or of the first table.",
            "RUN",
        ),
    ] = None
    out: OutOrNone = Path()
    quick: Annotated[bool, Option("Try things out, with fewer datasets, repeats and folds.")] = (
        False
    )
    dry_run: Annotated[
        bool, Option("Say what was read and how long the run would take, and compute nothing.")
    ] = False
    repeats: Annotated[
        int | None,
        Option("How many times to split the rows anew and repeat the test."),
    ] = Field(default=None, ge=1, le=1000)
    preprocessing: Annotated[
        Names,
        Option(
            "How to prepare numeric columns: raw, scaled (0 to 1) or standardised. Of several, "
            "cross-validation picks the best.",
            "A,B",
            split_at_commas=True,
        ),
    ] = ()
    forest_tuning: Annotated[
        Literal["paper", "grid"] | None,
        Option(
            "Tune the forest in the paper's two steps, or by cross-validating all its "
            "settings in one grid."
        ),
    ] = None
    source: Annotated[
        Literal["packaged", "openml"],
        Option("Read the shipped datasets from this package, or download them from OpenML."),
    ] = "packaged"
    protocol: Protocol = Field(default_factory=Protocol)
    computing: Computing = Field(default_factory=Computing)
    report: Report = False
    verbose: Verbose = True


class StudyOptions(RunOptions):
    """The options of `run_study`. Those that are left out keep the study's own values."""

    overrides: ClassVar[Mapping[str, Override]] = {
        **dict.fromkeys(
            [*keywords_of(Protocol), "repeats", "forest_tuning"], Override(AS_IN_STUDY)
        ),
        "preprocessing": Override(AS_IN_STUDY, default=()),
    }

    study: StudyName = "paper"
    scope: Scope = Field(default_factory=Scope)
    add: Annotated[
        bool,
        Option(
            "Let the run go on covering what earlier calls asked for, and not only what this one "
            "does.",
            python_only=True,
        ),
    ] = False


class CompareOptions(RunOptions):
    """The options of `compare`."""

    overrides: ClassVar[Mapping[str, Override]] = {
        **{name: Override(default=value) for name, value in COMPARE_DEFAULTS.items()},
        "repeats": Override(
            "By default 4 for cv, 10 for holdout, 2 for time and 1 for your own splits, and fewer "
            "on large tables."
        ),
        "preprocessing": Override("By default, each learner gets what suits it.", default=()),
        "forest_tuning": Override(
            "By default paper. Behind steps or a selection, or if rows belong together, it is "
            "always grid."
        ),
        "test_fraction": Override("By default, a hold-out tests on a third."),
        "resampling": Override(
            "By default cv, unless another option or the table calls for another way. Python also "
            "takes a scikit-learn splitter, or a list of (train, test) row numbers.",
            accepts=str | Splitter | Iterable[Sequence[Any]],
        ),
        "outer_folds": Override("By default 5 folds, or 10 blocks."),
        "folds": Override(
            "By default 10, or fewer in a quick run or under a large table's budget."
        ),
        "calibration": Override("By default out-of-fold, or none in regression."),
        "threshold": Override(
            "By default 0.5 for error, and else the positive class's share of the training rows."
        ),
        "independent_rows": Override(default=False),
    }

    out: OutOrNone = None
    learners: Annotated[
        Any,
        Accepts(Learners),
        Option(
            "The learners to compare: shipped names, or module:Class for your own estimator. "
            "Python also takes estimator objects, and a dict from your names to any of these. By "
            "default rf, svm and logistic, or in regression elastic-net in place of logistic.",
            "A,B",
            split_at_commas=True,
        ),
    ] = None
    grids: Grids = None
    splits: Any = Field(default=None, exclude=True)  # what `resampling` holds, if that is no name
    steps: Annotated[
        Any,
        Accepts(Transformer | Iterable[Transformer]),
        Option(
            "A scikit-learn transformer, such as PCA or SelectKBest, or a list of them. They come "
            "between the preprocessing and every learner, and are fitted anew in each fold.",
            python_only=True,
        ),
    ] = None
    metric: Annotated[
        str | None,
        Option(
            "The score to tune for and compare, such as auc or mae. By default AUC for two "
            "classes, error for more, and RMSE in regression. Where one of more classes has over "
            "55% of the rows, it is balanced accuracy, or log-loss if a test set would lack a "
            "class."
        ),
    ] = None
    experiments: Annotated[
        Names,
        Option(
            "Further experiments to run, such as stability, learning-curve, noise or imbalance.",
            "A,B",
            split_at_commas=True,
        ),
    ] = ()
    focus: Focus = None
    added_value: Annotated[
        ColumnNames,
        Option(
            "Test what these columns add, by running each learner again without them on the same "
            "splits.",
            "A,B",
        ),
    ] = ()
    test: Annotated[
        Any,
        Accepts(Table),
        Option("Test on the rows of this table, in place of random splits.", "FILE"),
    ] = None
    table: TableOptions = Field(default_factory=TableOptions)

    @property
    def has_own_splits(self) -> bool:
        """Whether the user gave a splitter, a list of splits or a column of folds."""
        return self.splits is not None or self.table.split_by is not None

    @model_validator(mode="before")
    @classmethod
    def _take_splits_from_resampling(cls, given: Any) -> Any:
        """Move a splitter or a list of splits to `splits`: a stored protocol holds only names."""
        protocol = given.get("protocol")
        if not isinstance(protocol, dict) or isinstance(protocol.get("resampling", ""), str):
            return given
        rest = {key: value for key, value in protocol.items() if key != "resampling"}
        splits = protocol["resampling"]
        if not (hasattr(splits, "split") or isinstance(splits, Iterable)):
            return given  # for the protocol to refuse
        is_used_up = isinstance(splits, Iterator)  # by the first of several tables
        return given | {
            "protocol": rest,
            "splits": list(islice(splits, 10_000)) if is_used_up else splits,
        }

    @field_validator("metric")
    @classmethod
    def _in_any_spelling(cls, metric: str | None) -> str | None:
        return metric and metric.lower().replace("_", "-").replace(" ", "-")


class BenchmarkOptions(Settings):
    """The options of `benchmark`."""

    datasets: Annotated[
        Names, Option("Use only these of the 60 datasets.", "A,B", split_at_commas=True)
    ] = ()
    metric: Annotated[
        Literal["error", "brier", "log-loss"],
        Option("The score to rank by. All three are kept, so a change computes nothing anew."),
    ] = "error"
    grid: Annotated[
        tuple[Any, ...],
        BeforeValidator(listed),
        Accepts(str | Mapping[str, Any] | Iterable[str | Mapping[str, Any]] | None),
        Option(
            "Tune each of your estimators over these values, as in C=0.1,1,10. Give it once for "
            "each parameter. Python also takes a dict, or a list of dicts.",
            "PARAMETER=A,B",
        ),
    ] = ()
    grids: Grids = None
    name: Annotated[
        str | None,
        Option("A name for the run. By default, benchmark- and your first estimator's.", "RUN"),
    ] = None
    out: OutOrNone = None
    dry_run: Annotated[bool, Option("Say how long the run would take, and compute nothing.")] = (
        False
    )
    computing: Computing = Field(default_factory=Computing)
    report: Report = False
    verbose: Verbose = True


class FetchOptions(Settings):
    """The options of `fetch`."""

    study: StudyName = "paper"
    datasets: Datasets = ()
    out: Annotated[Path, Option("The folder in which data_cache/ is kept.", "DIR")] = Path()
    verbose: Verbose = True


class LoadOptions(Settings):
    """The options of `load`, and of the commands that open a stored run."""

    name: Annotated[
        str | None,
        Option(
            "The run's name. By default the only run that there is, or else the study's.", "RUN"
        ),
    ] = None
    out: Annotated[Path, OUT] = Path()
    study: Annotated[
        str | Path | None, Option("Without a name, use this study's run.", "NAME|FILE")
    ] = None
    quick: Annotated[bool, Option("Without a name, use the quick run.")] = False
