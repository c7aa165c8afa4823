"""What every learner shares: resampling, treatments, preprocessing and remedies."""
