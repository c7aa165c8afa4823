"""Each option's name, type, default and help, once for the command line, Python and study files.

Nothing here is slow to import, so that --help answers at once.
"""
