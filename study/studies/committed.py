"""The three runs that come with the repository, and what they found of the paper's claims."""

import json
from functools import cache
from typing import Any

from study.studies.committed_names import COMMITTED
from study.studies.run import Run
from study.studies.study_file import PRESETS, read_study, validate

VERDICTS = PRESETS / "committed_verdicts.json"


@cache
def committed_verdicts() -> dict[str, list[dict[str, Any]]]:
    """Read each claim's `verdict` by study, with the variants that give another in `otherwise`."""
    return json.loads(VERDICTS.read_text(encoding="utf-8"))


def repeats_a_committed_run(run: Run) -> bool:
    """Whether the run's study is that of a committed run, unchanged."""
    if run.study.name not in COMMITTED.values():
        return False
    shipped = validate(read_study(run.study.name)[0])
    idle = {
        "experiment": (shipped.experiment | run.study.experiment).keys() - {*shipped.experiments}
    }
    return run.study.model_dump(exclude=idle) == shipped.model_dump(exclude=idle)
