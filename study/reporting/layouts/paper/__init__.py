"""The layout of the paper that the default study replicates."""
