"""The support vector machine, and the compiled code that solves it.

`search` calls `sweep`, which solves the problem of `dual` by `smo`, or on many rows by
`working_sets`. A row is *free* if its weight lies strictly between its bounds. *Scored rows* are
those to be predicted, such as a fold's held-out rows.

Constants that are said to "steer the solver" decide its path and so its speed. Every path ends
within the same tolerance, but not on the same digits. A change to one can therefore move a score,
by a row that lies on the boundary.
"""
