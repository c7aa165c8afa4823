"""New rows, read as a training table was, so that a fitted model can take them."""
