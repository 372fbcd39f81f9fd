"""Language models that reason over graphs.

`__init__.pyi` lists the supported names, here and in the packages that have one. Each is imported
on first use, so that `kegcl --help` waits for neither torch nor Arrow.
"""

import sys

import lazy_loader

from kegcl import errors as errors
from kegcl._aliases import AliasImporter

sys.meta_path.append(AliasImporter())
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
