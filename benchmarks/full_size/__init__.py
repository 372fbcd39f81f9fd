"""Benchmarks on inputs generated to the full sources' size and shape, with real rows mixed in.

Each takes the folder of real data that docs/development.md lays out, and a folder to work in.
"""
