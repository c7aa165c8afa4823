"""The sections that a layout can pick. One that has nothing to show has no blocks."""
