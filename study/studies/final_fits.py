"""The fits on all training rows that a run makes, so that its report can show coefficients."""

from dataclasses import replace

from study.core.trial import Plan, Trial
from study.learners.linear.coefficients import is_linear
from study.studies.plan import BASELINE
from study.studies.run import Run


def as_final(trial: Trial) -> Trial:
    """Turn a trial into the fit on all training rows, the same for every split of a learner."""
    return replace(trial, repeat=0, fold=0, is_final=True)


def final_plan(run: Run) -> Plan:
    """Plan the linear learners' fits on all training rows, whose coefficients a report shows.

    These follow from the run's plan, so a store keeps only their records.
    """
    linear = [
        name for name, info in run.learners.items() if is_linear(info.settings, info.is_users)
    ]
    return {
        replace(cell, repeat=0, fold=0): as_final(trial)
        for cell, trial in run.default_plan.items()
        if cell.learner in linear and cell.experiment == BASELINE and trial.protocol.explain
    }
