"""Finetuning infused with dependency graphs. It imports `text`, `nn` and `training`.

_data        tasks, and their readers
_graphs      dependency graphs, and their file formats
_parsing     the parser, and other sources of a text's graph
_modeling    SIFT, and training, storing and using it
_analysis    HANS, the diagnostics, sample efficiency and probes
steps        the pipeline's stages as functions
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
