"""Dependency graphs: their store, their file formats and their picture."""
