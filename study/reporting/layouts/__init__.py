"""A layout is a function that picks the sections of one kind of report."""
