"""The learners that serve only the shipped studies of ensembles, declared as in `general/`."""
