"""Comparing learners on one's own data."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from study.api.compare_inputs import (
    Data,
    is_packaged,
    learners_of,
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
from study.options.runs import CompareOptions
from study.studies.request import Request
from study.studies.study_file import comparison_study
from study.studies.variants import stability_variants


@with_options("target")
def compare(
    data: Data | Sequence[str | Path] | Mapping[str, Data], options: CompareOptions
) -> Result:
    """Find out which learner is better on a table, and how sure that is.

    Trials are stored, and reused, only if `out` is given. Changed data or settings then start the
    next free name.

    Parameters
    ----------
    data
        A DataFrame, a file's path, a packaged dataset's name or "openml:ID". For several tables,
        a list of paths and names, or a dict from your names to any of these.

    Examples
    --------
    >>> result = study.compare("mydata.csv", target="diagnosis", learners=["rf", "logistic"])
    >>> print(result)
    >>> result.differences
    """
    tables, resampling = named_tables(data), _named_resampling(options)
    sources, frames = sources_of(tables, options.test, options.table, resampling)
    named, grids = named_learners(options.learners), options.grids or {}
    specs, objects = learners_of(named, grids)
    more = [experiment for experiment in options.experiments if experiment != "stability"]
    variants = {}
    if "stability" in options.experiments:
        variants = stability_variants(
            options.protocol.seed, "" if options.has_own_splits else resampling or "cv"
        )
    table = comparison_study(
        options.name or _first_name(tables),
        list(named),
        _is_regression(tables, options),
        more,
        datasets=sources,
        learner=specs,
        variant=variants,
        protocol={"metric": options.metric},
        repeats=options.repeats or "auto",
        added_value=list(options.added_value),
        focus=_name_among(options.focus or "", named),
    )
    if strays := set(grids) - set(table["learners"]):
        raise StudyError(f"grids names {min(strays)!r}, which is not among the learners.")
    request = Request(
        table,
        options=options,
        fits_metric=True,
        keeps_packaged_positive=False,
        given_datasets=frames,
        given_learners=objects,
        splits=options.splits,
        steps=checked_steps(listed(options.steps)),
    )
    prepared = prepare_and_describe(request, describe_packaged=True, may_rename=True)
    if idle := set(more) - {cell.experiment for cell in prepared.run.plan}:
        raise StudyError(f"The experiment {min(idle)} does not apply to any of these datasets.")
    return run_prepared(prepared, options, "compare", may_rename=True)


def _name_among(name: str, learners: Iterable[str]) -> str:
    """Class will do for module:Class."""
    fitting = [known for known in learners if known.endswith(f":{name}")]
    return fitting[0] if len(fitting) == 1 and name not in learners else name


def _named_resampling(options: CompareOptions) -> str | None:
    """The one that was asked for or implied, if any. It must go with the other options."""
    given = options.protocol.model_fields_set
    resampling = options.protocol.resampling if "resampling" in given else None
    if options.test is not None and given & {"resampling", "outer_folds", "test_fraction"}:
        raise StudyError(
            f"{option('test')} takes the place of resampling, so give only one of them."
        )
    rivals = given & {"resampling", "outer_folds", "test_fraction"}
    rivals |= {"time"} if options.table.time else set()
    if options.has_own_splits and rivals:
        raise StudyError(f"Your own splits take the place of {option(min(rivals))}. Leave it out.")
    if options.table.time and (resampling not in (None, "time") or "test_fraction" in given):
        raise StudyError(
            f"{option('time')} tests forward in time, so it cannot be used with another "
            f"{option('resampling')}."
        )
    return resampling or ("holdout" if "test_fraction" in given else None)


def _first_name(tables: list[tuple[str | None, Data]]) -> str:
    """Of the user's first table, if there is one."""
    own = [table for table in tables if not isinstance(table[1], str) or is_file(table[1])]
    name, item = (own or tables)[0]
    is_path = isinstance(item, str | Path) and name in (None, str(item))
    return default_name(str(item)) if is_path else str(name)


def _is_regression(tables: list[tuple[str | None, Data]], options: CompareOptions) -> bool:
    packaged = {catalog()[str(item)].task for _, item in tables if is_packaged(item)}
    return options.table.task == "regression" or packaged == {"regression"}
