"""One trial, many trials at once, and the store that keeps them."""
