"""Numbers only: scores, differences, tests and verdicts. `reporting` finds the words."""
