"""Users' own estimators, as learners."""
