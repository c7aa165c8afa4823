"""Finds the columns that say how a table's rows were gathered. Each file owns one role."""
