"""The sentences of the methods on how columns were selected."""

from collections.abc import Iterator

from study.core.wording import counted, listing
from study.learners.selection import sizes_to_try
from study.studies.run import Run


def selection_methods(run: Run) -> Iterator[str]:
    """Describe the selection of columns, if any trial of the run has one."""
    tried = {
        (trial.protocol.select, size)
        for cell, trial in run.default_plan.items()
        if trial.protocol.select
        for size in sizes_to_try(trial.protocol.select, len(run.datasets[cell.dataset].columns))
    }
    if not tried:
        return
    yield (
        "Columns were selected anew in every tuning fold and for every refit, from those training "
        "rows alone, by forward selection on their ranks. It allowed for trends, bends, "
        "categories, missing cells and products of two columns."
    )
    sizes = sorted({size for _, size in tried})
    if all(select != "auto" for select, _ in tried):
        yield f"It kept {counted(sizes[0], 'column')}."
        return
    yield (
        f"Each learner was tuned on the best {listing([str(size) for size in sizes])} columns, and "
        "kept the fewest whose cross-validated score was within one bootstrap standard error of "
        "the best. For a calibrated classifier, that score was the log-loss."
    )
