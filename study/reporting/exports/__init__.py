"""Writes Word documents, spreadsheets, splits and predictions, for use in other tools."""
