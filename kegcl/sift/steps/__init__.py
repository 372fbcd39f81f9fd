"""The stages of pipelines/sift/dvc.yaml, as functions. They work in the current folder."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
