"""Graph layers, heads and losses: tensors in, tensors out."""
