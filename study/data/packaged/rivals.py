"""The scores of the benchmark's rivals, which ship with the package."""

import json
from functools import cache
from pathlib import Path
from typing import Any

import pandas as pd

FOLDER = Path(__file__).parent / "rival_scores"


@cache
def rival_provenance(learner: str) -> dict[str, Any]:
    """How a rival's scores were made.

    It gives the `settings`, the method's `revision`, library `versions` and the speed test's time.
    """
    return json.loads((FOLDER / f"{learner}.json").read_text(encoding="utf-8"))


def rival_trials(learner: str) -> pd.DataFrame:
    """A rival's trials by dataset, repeat and fold, with metrics, seconds and chosen params."""
    file = FOLDER / f"{learner}.csv"
    return pd.read_csv(file, encoding="utf-8").assign(learner=learner)
