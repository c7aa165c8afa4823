"""The metrics. `registry` lists them, and `metric` says what each declares."""
