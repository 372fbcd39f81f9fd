"""Losses and layers that a parameter puts in the place of KE-GCL's own, or beside them."""
