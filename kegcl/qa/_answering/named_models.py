"""Which folder a user means by a model's name. It needs no torch."""

from os import PathLike
from pathlib import Path

from kegcl._io.last_good import usable_model
from kegcl.qa._modeling.model_header import MODEL_FORMAT


def named_model(name: str | PathLike[str], *, quiet: bool = False) -> Path:
    """`reader` is the one in the package, unless there is a folder of that name."""
    folder = Path(name).expanduser()
    if folder == Path("reader") and not folder.exists():
        return Path(__file__).parents[1] / "_reader"
    return usable_model(folder, MODEL_FORMAT.header, quiet=quiet)
