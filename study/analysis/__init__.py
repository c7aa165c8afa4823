"""Statistics, tables and verdicts from stored records. Nothing here fits a model."""
