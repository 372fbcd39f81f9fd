"""Knowledge: the stores of graphs and glossaries, the schema of subgraphs, and their retrieval.

`_sources` reads the stores from files, and `_linking` finds their names in text. It imports no task
and no torch.
"""
