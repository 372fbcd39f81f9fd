"""Questions that are written from a graph, or from an invented world, by rules of grammar."""
