"""Graph layers, heads and losses: tensors in, tensors out. It imports no task."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
