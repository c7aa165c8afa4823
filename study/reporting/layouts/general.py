"""The report on any run: each experiment in turn."""

from study.reporting.findings import Findings
from study.reporting.report import (
    Section,
)
from study.reporting.sections import claims
from study.reporting.sections.added_value import added_value
from study.reporting.sections.coefficients import coefficients
from study.reporting.sections.data import data
from study.reporting.sections.each_dataset import each_dataset
from study.reporting.sections.experiment import experiment_section
from study.reporting.sections.methods import methods
from study.reporting.sections.opening import opening
from study.reporting.sections.own_results import own_results
from study.reporting.sections.reading_the_tests import reading_the_tests
from study.reporting.sections.stability import stability


def general_layout(found: Findings, brief: bool) -> list[Section]:
    """The sections for any run: the answer, the data, each experiment in turn, and the methods."""
    results = []
    for name, comparison in found.comparisons.items():
        results.append(experiment_section(comparison, found.evidence.title(name), found.styles))
        results += own_results(comparison, found.styles)
    return [
        opening(found),
        claims.scorecard(found),
        stability(found),
        reading_the_tests(found, brief),
        data(found),
        *results,
        added_value(found),
        coefficients(found),
        claims.evidence(found, results),
        each_dataset(found, results, brief),
        methods(found),
    ]
