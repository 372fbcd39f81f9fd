"""Node classification and link prediction on citation networks. It imports `nn` and `training`."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
