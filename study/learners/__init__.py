"""The learners. `registry` lists them, one entry each."""
