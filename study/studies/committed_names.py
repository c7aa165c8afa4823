"""The names of the runs that come with the repository. No user's run may have one."""

# Each run's name, and its study.
COMMITTED = {"reference": "paper", "reference-wide": "wide", "reference-stability": "stability"}
