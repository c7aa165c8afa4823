"""Random forests, and the compiled code that grows them."""
