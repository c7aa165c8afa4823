"""`study.available` lists what ships with the package, and `study.fetch` downloads datasets."""

from pathlib import Path

import pandas as pd

from study.api.with_options import with_options
from study.core.console_text import printer
from study.core.files import require_writable
from study.data.loading import load_all
from study.data.packaged.catalog import catalog
from study.data.source import is_file
from study.learners.registry import ENSEMBLE_STUDY_LEARNERS, LEARNERS
from study.options.runs import FetchOptions, Scope
from study.studies.request import Request, defined_study, narrowed
from study.studies.study_file import read_study, shipped_studies


def available() -> dict[str, pd.DataFrame]:
    """The shipped "datasets", "learners" and "studies", each as a table.

    Examples
    --------
    >>> study.available()["learners"]
    """
    datasets = [(e.name, e.number, e.task, e.rows, e.features) for e in catalog().values()]
    columns = ["name", "number", "task", "rows", "attributes"]
    learners = [
        (name, learner.about, name in ENSEMBLE_STUDY_LEARNERS) for name, learner in LEARNERS.items()
    ]
    studies = [(name, read_study(name)[0]["title"]) for name in shipped_studies()]
    return {
        "datasets": pd.DataFrame(datasets, columns=columns).astype({"number": "Int64"}),
        "learners": pd.DataFrame(learners, columns=["name", "about", "for_ensemble_studies"]),
        "studies": pd.DataFrame(studies, columns=["name", "about"]),
    }


@with_options("study")
def fetch(options: FetchOptions) -> Path:
    """Download a study's datasets from OpenML, and give the folder that they are kept in.

    Examples
    --------
    >>> study.fetch(datasets=["iris", "openml:31"])
    """
    request = Request(*read_study(str(options.study)), scope=Scope(datasets=options.datasets))
    sources = [
        source
        for source in narrowed(defined_study(request), request).datasets
        if not (is_file(source.data) and Path(source.data).suffix)
    ]
    local = [s for s in sources if s.data in catalog() and catalog()[s.data].openml_id is None]
    lines = [f"{source.data}: packaged only, nothing to fetch" for source in local]
    cache, say = options.out / "data_cache", printer(options.verbose)
    require_writable(cache)

    for some in load_all([s for s in sources if s not in local], "openml", cache, say).values():
        lines += [f"{d.name}: {len(d.y)} rows, fingerprint {d.fingerprint}" for d in some]
    say("\n".join(lines))
    return cache
