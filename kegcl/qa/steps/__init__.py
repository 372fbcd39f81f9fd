"""The stages of dvc.yaml, as functions.

Each takes the parameters and a project's folder, reads the files of the steps before it there, and
writes its own. `kegcl.prepare` and `kegcl.train` call the same functions.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
