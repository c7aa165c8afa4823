"""Arguments in, one call out, and errors as one clear line. Heavy imports wait until needed."""

import io
import shlex
import signal
import sys
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path
from typing import Annotated, Any, Literal

import typer
from typer import Argument, Option

from study import __version__
from study.cli.options import (
    DataOptions,
    FileOptions,
    OutputOptions,
    RunOptions,
    StudyOptions,
    with_option_groups,
)
from study.cli.score_options import ScoreOptions
from study.core.caller import command_line
from study.core.errors import StudyError

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode="markdown")
RunName = Annotated[
    str | None,
    Argument(
        help="The name of a stored run, which is its folder under results/. By default, the only "
        "run that there is, or else the study's.",
        metavar="[RUN]",
    ),
]
Show = Annotated[bool, Option("--open", help="Open the report in your browser.")]


def _commands() -> Any:
    return import_module("study.cli.commands")


@app.callback(invoke_without_command=True)
def _start(
    context: typer.Context,
    version: Annotated[bool, Option("--version", help="Print the version.")] = False,
) -> None:
    """Find out which classifier is better on a dataset, and how sure you can be.

    Use `compare` for your own data. Use `all` to replicate Huang and Zha's 2012 comparison of the
    random forest and the SVM. Add --help after any command to see its options.
    """
    if version or not context.invoked_subcommand:
        print(__version__ if version else context.get_help())
        raise typer.Exit


@app.command("all")
@with_option_groups
def run_everything(
    study: StudyOptions, options: RunOptions, output: OutputOptions, show: Show = False
) -> int:
    """Run a whole study, and write its tables and report. By default, that of the 2012 paper."""
    return _commands().run_everything(study, options, output, show)


@app.command()
@with_option_groups
def run(
    study: StudyOptions,
    options: RunOptions,
    output: OutputOptions,
    experiments: Annotated[
        list[str] | None, Argument(help="The experiments to run. By default, all of the study's.")
    ] = None,
    dry_run: Annotated[
        bool, Option("--dry-run", help="Count the trials that are still to do, and compute none.")
    ] = False,
) -> int:
    """Compute a study's missing or failed trials, without writing a report.

    A trial tunes one learner on one training set, and scores it on the test set.
    """
    return _commands().run_trials(study, options, output, experiments, dry_run)


@app.command()
@with_option_groups
def compare(
    data: Annotated[
        list[str], Argument(help="One or more data files, names from `list`, or openml:ID.")
    ],
    reading: DataOptions,
    options: RunOptions,
    output: OutputOptions,
    metric: Annotated[
        str | None,
        Option(
            help="The score to tune for and compare, such as error (the default), "
            "balanced-accuracy, macro-f1, auc or rmse."
        ),
    ] = None,
    experiments: Annotated[
        str | None,
        Option(
            help="Further experiments to run, such as stability, learning-curve, noise or "
            "imbalance.",
            metavar="A,B",
        ),
    ] = None,
    dry_run: Annotated[
        bool, Option("--dry-run", help="Show how the data is read, and compute nothing.")
    ] = False,
    show: Show = False,
) -> int:
    """Compare learners on your own data."""
    return _commands().compare(
        reading,
        options,
        output,
        show,
        data=data,
        metric=metric,
        experiments=experiments,
        dry_run=dry_run,
    )


@app.command()
@with_option_groups
def analyse(
    scores: Annotated[
        str,
        Argument(help="A file of scores, with a column for each learner or a row for each score."),
    ],
    options: ScoreOptions,
    output: OutputOptions,
    show: Show = False,
) -> int:
    """Rank and test learners from scores that you already have."""
    return _commands().analyse(scores, options, output, show)


@app.command()
@with_option_groups
def fetch(study: StudyOptions, output: OutputOptions) -> int:
    """Download the study's datasets from OpenML into data_cache/."""
    return _commands().fetch(study, output)


StudyName = Annotated[
    str | None, Option("--study", help="Use this study's run when RUN is not given.")
]
Quick = Annotated[bool, Option("--quick", help="Use the quick run when RUN is not given.")]


@app.command()
@with_option_groups
def tables(
    output: OutputOptions, run: RunName = None, study: StudyName = None, quick: Quick = False
) -> int:
    """Write a stored run's tables as CSV, Markdown and LaTeX. Nothing is fitted."""
    return _commands().tables(_commands().stored(run, study, quick, output), output.out)


@app.command()
@with_option_groups
def report(
    output: OutputOptions,
    run: RunName = None,
    study: StudyName = None,
    quick: Quick = False,
    show: Show = False,
    brief: Annotated[
        bool, Option("--brief", help="Leave out the section on each dataset, for a smaller page.")
    ] = False,
) -> int:
    """Write a stored run's HTML report, with its tables and figures. Nothing is fitted."""
    result = _commands().stored(run, study, quick, output)
    return _commands().report(result, output.out, show, brief)


@app.command()
@with_option_groups
def status(
    output: OutputOptions, run: RunName = None, study: StudyName = None, quick: Quick = False
) -> int:
    """Show how many of a run's trials are done, and why any failed."""
    return _commands().status(_commands().stored(run, study, quick, output))


@app.command()
@with_option_groups
def export(
    what: Annotated[Literal["splits", "predictions"], Argument(help="What to export.")],
    output: OutputOptions,
    run: RunName = None,
    study: StudyName = None,
    quick: Quick = False,
) -> int:
    """Write a run's training and test splits, or all its predictions, as CSV files."""
    return _commands().export(what, _commands().stored(run, study, quick, output), output.out)


@app.command()
@with_option_groups
def fit(
    where: OutputOptions,
    run: RunName = None,
    learner: Annotated[
        str | None, Option(help="The learner to fit. By default, the one with the best test score.")
    ] = None,
    dataset: Annotated[
        str | None, Option(help="The dataset to fit on, if the run has several.")
    ] = None,
    output: Annotated[
        Path | None,
        Option(
            help="Where to save the model. By default, results/RUN/model.skops.",
            metavar="FILE.skops",
        ),
    ] = None,
) -> int:
    """Tune and fit a learner on all rows, and save the model."""
    result = _commands().stored(run, None, False, where)
    return _commands().fit(result, learner, dataset, output, where.out)


@app.command()
@with_option_groups
def predict(
    model: Annotated[Path, Argument(help="A model file that `fit` saved.")],
    data: Annotated[
        Path, Argument(help="A file of new rows, with the columns that the model was trained on.")
    ],
    opening: FileOptions,
    output: Annotated[
        Path | None,
        Option(
            help="Where to write the predictions. By default, DATA-predictions.csv.",
            metavar="FILE.csv",
        ),
    ] = None,
    trust: Annotated[
        bool, Option("--trust", help="Load a model that needs your own code, and run that code.")
    ] = False,
) -> int:
    """Predict new rows with a saved model."""
    return _commands().predict(model, data, opening, output, trust)


@app.command("list")
def list_all() -> int:
    """List the datasets, learners and studies."""
    return _commands().list_all()


def invoke(arguments: Sequence[str]) -> int:
    """The exit status: 0 done, 1 some trial failed, 2 bad input, 130 interrupted."""
    command = typer.main.get_command(app)
    try:
        with (
            command_line(shlex.join(["python", "-m", "study", *arguments])),
            command.make_context("python -m study", list(arguments)) as context,
        ):
            return command.invoke(context) or 0
    except typer.Exit as done:
        return done.exit_code
    except KeyboardInterrupt:
        print(
            "Interrupted. Finished trials are kept: give the same command again to continue.",
            file=sys.stderr,
        )
        return 130
    except Exception as error:
        # Typer's usage errors are known by this method: it exports no common class for them.
        if not (isinstance(error, StudyError) or hasattr(error, "format_message")):
            raise
        message = getattr(error, "format_message", error.__str__)()
        print(f"Error: {' '.join(message.splitlines())}", file=sys.stderr)
        return 2


def main() -> None:
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A name that the output cannot take is escaped, since ??? would make two names alike.
        sys.stdout.reconfigure(errors="backslashreplace", line_buffering=True)
    sys.exit(invoke(sys.argv[1:]))
