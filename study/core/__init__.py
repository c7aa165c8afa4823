"""What all else builds on: datasets, protocols, trials, errors and files."""
