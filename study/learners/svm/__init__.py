"""The support vector machine, and the compiled code that solves it."""
