"""The model to take away: fitted on all rows, saved, and loaded again."""
