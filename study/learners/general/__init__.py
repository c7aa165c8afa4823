"""The learners for any comparison. Each file declares its own, in a list named `LEARNERS`."""
