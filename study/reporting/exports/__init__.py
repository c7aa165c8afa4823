"""A run's splits and predictions, for use in other tools."""
