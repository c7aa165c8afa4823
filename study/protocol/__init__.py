"""What every learner shares: resampling, treatments, preprocessing, remedies and metrics."""
