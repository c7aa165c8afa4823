"""What ships with study, and what it can download."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from study.api.session import listed
from study.core.caller import in_callers_terms, public
from study.core.console_text import printable
from study.core.files import require_writable
from study.data.loading import load_all
from study.data.packaged.catalog import catalog
from study.data.source import is_file
from study.learners.registry import LEARNERS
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
    learners = [(learner.name, learner.about) for learner in LEARNERS.values()]
    studies = [(name, read_study(name)[0]["title"]) for name in shipped_studies()]
    return {
        "datasets": pd.DataFrame(datasets, columns=columns).astype({"number": "Int64"}),
        "learners": pd.DataFrame(learners, columns=["name", "about"]),
        "studies": pd.DataFrame(studies, columns=["name", "about"]),
    }


@public
def fetch(
    study: str | Path = "paper",
    *,
    datasets: Sequence[str] | None = None,
    out: str | Path = ".",
    verbose: bool = True,
) -> Path:
    """Download a study's datasets from OpenML, and give the folder that they are kept in.

    Parameters
    ----------
    study
        A shipped study's name, or the path of a TOML file.
    datasets
        Download these instead of the study's own.
    out
        The folder that holds data_cache/.
    verbose
        Print a line for each dataset.

    Examples
    --------
    >>> study.fetch(datasets=["iris", "openml:31"])
    """
    request = Request(*read_study(str(study)), datasets=listed(datasets))
    sources = [
        source
        for source in narrowed(defined_study(request), request).datasets
        if not (is_file(source.data) and Path(source.data).suffix)
    ]
    local = [s for s in sources if s.data in catalog() and catalog()[s.data].openml_id is None]
    lines = [f"{source.data}: packaged only, nothing to fetch" for source in local]
    cache = Path(out) / "data_cache"
    require_writable(cache)

    def say(text: str) -> None:
        if verbose:
            print(printable(in_callers_terms(text)))

    for some in load_all([s for s in sources if s not in local], "openml", cache, say).values():
        lines += [f"{d.name}: {len(d.y)} rows, fingerprint {d.fingerprint}" for d in some]
    say("\n".join(lines))
    return cache
