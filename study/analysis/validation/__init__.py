"""How fixed predictions fare on a labelled table."""
