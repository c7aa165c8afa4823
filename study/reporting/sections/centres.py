"""The section on centres."""

from study.reporting.findings import Findings
from study.reporting.report import Section


def centres(found: Findings) -> Section:
    return Section("centres", "", [])
