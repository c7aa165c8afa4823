"""`study.compare`: turns the user's tables and learners into a study, and runs it."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from study.api.compare_inputs import (
    Data,
    is_packaged,
    learner_definitions,
    named_learners,
    named_tables,
    sources_of,
)
from study.api.execution import prepare_and_describe, run_prepared
from study.api.result import Result
from study.api.with_options import with_options
from study.core.errors import StudyError
from study.core.option_names import option
from study.core.settings import listed
from study.data.packaged.catalog import catalog
from study.data.source import default_name, is_file
from study.learners.user.transformers import checked_steps
from study.options.argument_types import Table
from study.options.runs import CompareOptions
from study.studies.request import Request
from study.studies.study_file import comparison_study
from study.studies.variants import stability_variants


@with_options("target")
def compare(
    data: Table | Sequence[str | Path] | Mapping[str, Table], options: CompareOptions
) -> Result:
    """Find out which learner is better on a table, and how sure that is.

    Trials are stored, and reused, only if `out` is given. If the data or the settings have
    changed, the stored run is kept, and the new one gets the next free name.

    Parameters
    ----------
    data
        A DataFrame, an array, a file's path, a packaged dataset's name or "openml:ID". For several
        tables, a list of paths and names, or a dict from your names to any of these.

    Examples
    --------
    >>> result = study.compare("mydata.csv", target="diagnosis", learners=["rf", "logistic"])
    >>> print(result)
    >>> result.differences
    """
    tables, resampling = named_tables(data), _requested_resampling(options)
    sources, frames = sources_of(tables, options.test, options.table, resampling)
    named, grids = named_learners(options.learners), options.grids or {}
    specs, objects = learner_definitions(named, grids)
    further = [experiment for experiment in options.experiments if experiment != "stability"]
    variants = {}
    if "stability" in options.experiments:
        has_fixed_splits = options.has_own_splits or options.table.centre
        variants = stability_variants(
            options.protocol.seed, "" if has_fixed_splits else resampling or "cv"
        )
    definition = comparison_study(
        options.name or _default_run_name(tables),
        list(named),
        _is_regression(tables, options),
        further,
        datasets=sources,
        learner=specs,
        variant=variants,
        protocol={"metric": options.metric},
        repeats=options.repeats or "auto",
        added_value=list(options.added_value),
        focus=_full_learner_name(options.focus or "", named),
    )
    if unknown_names := set(grids) - set(definition["learners"]):
        raise StudyError(f"grids names {min(unknown_names)!r}, which is not among the learners.")
    request = Request(
        definition,
        options=options,
        fits_metric=True,
        keeps_packaged_positive=False,
        given_datasets=frames,
        given_learners=objects,
        splits=options.splits,
        steps=checked_steps(listed(options.steps)),
    )
    prepared = prepare_and_describe(request, describe_packaged=True, may_rename=True)
    if inapplicable := set(further) - {cell.experiment for cell in prepared.run.plan}:
        raise StudyError(
            f"The experiment {min(inapplicable)} does not apply to any of these datasets."
        )
    return run_prepared(prepared, options, "compare", may_rename=True)


def _full_learner_name(name: str, learners: Iterable[str]) -> str:
    """Expand "Class" to "module:Class", if exactly one of the learners has such a name."""
    matches = [known for known in learners if known.endswith(f":{name}")]
    return matches[0] if len(matches) == 1 and name not in learners else name


def _requested_resampling(options: CompareOptions) -> str | None:
    """Give the resampling that the options name or imply, if any. Refuse options that conflict."""
    given = options.protocol.model_fields_set
    resampling = options.protocol.resampling if "resampling" in given else None
    if options.test is not None and given & {"resampling", "outer_folds", "test_fraction"}:
        raise StudyError(
            f"{option('test')} takes the place of resampling, so give only one of them."
        )
    conflicting = given & {"resampling", "outer_folds", "test_fraction"}
    conflicting |= {"time"} if options.table.time else set()
    if options.has_own_splits and conflicting:
        raise StudyError(
            f"Your own splits take the place of {option(min(conflicting))}. Leave it out."
        )
    if options.table.centre and (conflicting - {"time"} or options.splits is not None):
        raise StudyError(
            f"{option('centre')} decides the splits, so leave out "
            f"{option(min(conflicting - {'time'}, default='resampling'))}."
        )
    if options.table.time and (resampling not in (None, "time") or "test_fraction" in given):
        raise StudyError(
            f"{option('time')} tests forward in time, so it cannot be used with another "
            f"{option('resampling')}."
        )
    return resampling or ("holdout" if "test_fraction" in given else None)


def _default_run_name(tables: list[tuple[str | None, Data]]) -> str:
    """Name the run after the first of the user's own tables, or else after the first table."""
    own = [table for table in tables if not isinstance(table[1], str) or is_file(table[1])]
    name, item = (own or tables)[0]
    is_path = isinstance(item, str | Path) and name in (None, str(item))
    return default_name(str(item)) if is_path else str(name)


def _is_regression(tables: list[tuple[str | None, Data]], options: CompareOptions) -> bool:
    packaged = {catalog()[str(item)].task for _, item in tables if is_packaged(item)}
    return options.table.task == "regression" or packaged == {"regression"}
