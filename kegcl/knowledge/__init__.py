"""Knowledge sources: the graph, grounding, subgraph retrieval and definitions."""
