"""Which folder a user means by a model's name. It needs no torch."""

import os
from functools import partial
from os import PathLike
from pathlib import Path, PurePosixPath

from kegcl._io.last_good import usable_model
from kegcl.errors import KegclError, first_line
from kegcl.qa._modeling.model_header import MODEL_FORMAT


def named_model(name: str | PathLike[str], *, quiet: bool = False) -> Path:
    """`reader` is the one in the package, unless there is a folder of that name.

    hf://owner/name, with @revision if wanted, is downloaded to Hugging Face's cache.
    """
    folder = Path(name).expanduser()
    if folder.parts[:1] == ("hf:",):  # a Path drops the second slash
        return _from_hub("/".join(folder.parts[1:]))
    if folder == Path("reader") and not folder.exists():
        return Path(__file__).parents[1] / "_reader"
    return usable_model(folder, MODEL_FORMAT.header, quiet=quiet)


def _from_hub(address: str) -> Path:
    """Only the files that its header lists, all from one commit."""
    from huggingface_hub import hf_hub_download

    repository, _, revision = address.partition("@")
    if repository.count("/") != 1:
        raise KegclError(f"write hf://owner/name or hf://owner/name@revision, not hf://{address}")
    fetch = partial(hf_hub_download, repository, endpoint=os.environ.get("HF_ENDPOINT"))
    try:
        folder = Path(fetch(MODEL_FORMAT.header, revision=revision or None)).parent
        with MODEL_FORMAT.open(folder) as header:
            names = list(map(PurePosixPath, header["files"]))
        for name in names:
            if name.is_absolute() or ".." in name.parts:
                raise KegclError(f"hf://{address} lists a file outside itself: {str(name)!r:.80}")
            fetch(str(name), revision=folder.name)
    except KegclError:
        raise
    except Exception as error:  # also those of whichever HTTP client the library uses
        raise KegclError(
            f"hf://{address}: no kegcl model could be fetched ({first_line(error)})"
        ) from None
    return folder
