"""SIFT and its batches, and training, storing and using it."""
