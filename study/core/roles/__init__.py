"""What a dataset keeps of the columns that say how its rows were gathered. One file a role."""
