"""The parts of `blend`: its estimator, the search for its weights, and a member of its own."""
