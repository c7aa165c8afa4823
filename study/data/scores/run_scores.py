"""Reads a run's own scores.csv, cut down to the trials behind the run's main table."""

from dataclasses import replace

from study.core.checks import Check
from study.core.errors import unknown
from study.data.formats.cells import Cells, as_text
from study.data.scores.score_table import ScoreTable, numbers_in, read_scores
from study.metrics.registry import METRICS
from study.options.scores import AnalyseOptions, ColumnHints

TRIAL_COLUMNS = {"experiment", "dataset", "repeat", "learner", "preprocessing", "level", "remedy"}


def is_of_a_run(cells: Cells) -> bool:
    """Whether the table has the columns of a run's scores.csv."""
    return TRIAL_COLUMNS | {"metric", "cv_score", "test_score"} <= set(cells.names)


def read_run_scores(cells: Cells, experiment: str | None, score: str | None) -> ScoreTable:
    """Read one experiment's scores: by default the test scores of the first."""
    frame = cells.frame
    experiments = list(dict.fromkeys(frame["experiment"]))
    if experiment is not None and experiment not in experiments:
        raise unknown("experiment", experiment, experiments)
    trials = frame[frame["experiment"] == (experiment or experiments[0])]
    tuned_for = trials["metric"].iloc[0]
    if tuned_for not in METRICS:
        raise unknown("metric", tuned_for, METRICS)
    if "variant" in trials:
        variants = trials["variant"].map(as_text)
        trials = trials[variants == variants.iloc[0]]
    trials = trials[trials["remedy"] == trials["remedy"].iloc[0]]
    numbers = numbers_in(cells.with_frame(trials), ["level", "cv_score"])
    numbers = numbers[numbers["level"] == numbers["level"].max()]

    splits = tuple(name for name in ("repeat", "fold") if name in frame)
    # As in a run, "scaled" wins a tie, and a split with a failed candidate has no score.
    candidates = trials.loc[numbers.index].assign(
        loss=(numbers["cv_score"] * (1 if METRICS[tuned_for].lower_is_better else -1)).round(12),
        is_second=trials["preprocessing"] != "scaled",
    )
    ordered = candidates.sort_values(["loss", "is_second"], kind="stable", na_position="first")
    chosen = ordered.drop_duplicates(["dataset", "learner", *splits]).sort_index()

    hints = ColumnHints(
        dataset="dataset", learner="learner", score=score or "test_score", split=splits
    )
    scores = cells.with_frame(frame.loc[chosen.index].drop(columns="metric"))
    table = read_scores(scores, AnalyseOptions(hints=hints, as_written=True), "")
    first = chosen.iloc[0]
    trial = {"experiment": first["experiment"], "remedy": first["remedy"]}
    check = Check("scores-of-a-run", column=hints.score, level=numbers["level"].max(), **trial)
    metric = tuned_for if hints.score in ("test_score", "cv_score") else table.metric
    return replace(table, metric=metric, checks=[*cells.checks, check], is_of_a_run=True)
