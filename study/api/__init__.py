"""Everything that study can do, as Python. `study` itself hands out these names."""
