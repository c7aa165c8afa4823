"""The public functions and their results. Users import them from `study` itself."""
