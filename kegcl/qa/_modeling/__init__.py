"""The KE-GCL model and its batches, and training, scoring and storing it. It needs no spaCy."""
