"""The learners and their searches. `general/` and `ensemble_studies/` declare the shipped ones."""
