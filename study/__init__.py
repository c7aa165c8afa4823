"""Compare learners honestly: which is better on this data, and how sure can you be?"""

__version__ = "0.1.0"
