"""What every learner shares: splits, preprocessing, remedies, metrics and the search."""
