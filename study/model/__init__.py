"""Plain data: a dataset, a protocol, a trial and its record."""
