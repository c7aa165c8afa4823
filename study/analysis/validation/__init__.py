"""External validation: how well a fixed model's predictions do on a labelled table."""
