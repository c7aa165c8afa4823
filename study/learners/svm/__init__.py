"""The support vector machine, and the compiled code that solves it.

Constants that are said to "steer the solver" decide its path and so its speed. Every path ends
within the same tolerance, but not on the same digits. A change to one can therefore move a score,
by a row that lies on the boundary.
"""
