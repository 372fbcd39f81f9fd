"""The one training loop, with its hooks, checkpoints, processes and statistics.

It takes any model that returns its losses, and imports no task.
"""
