"""The section on places."""

from study.reporting.findings import Findings
from study.reporting.report import Section


def places(found: Findings) -> Section:
    return Section("places", "", [])
