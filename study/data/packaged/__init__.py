"""The tables that ship with the package."""
