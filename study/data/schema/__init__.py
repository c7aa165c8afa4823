"""From cells to columns: each one's type and role."""
