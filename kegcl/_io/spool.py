"""Ragged arrays that may be larger than memory."""

import mmap
import tempfile
from collections import defaultdict
from collections.abc import Iterable, Mapping
from contextlib import ExitStack, suppress

import numpy as np

from kegcl._io.cache import _writing_to_cache, cache_folder
from kegcl._io.ragged import Ragged, offsets_from_lengths

_BYTES_IN_MEMORY = 1 << 24


def concatenate_columns(parts: Iterable[Mapping[str, Ragged]]) -> dict[str, Ragged]:
    """Join the parts of each column, holding one part at a time.

    A large column is mapped from a nameless file, so that the system pages it in and out, and
    removes it however the process ends.
    """
    lengths, dtypes = defaultdict(list), {}
    with ExitStack() as stack:
        files = defaultdict(lambda: _new_file(stack))  # type: ignore[var-annotated]
        for part in parts:
            for name, column in part.items():
                with _writing_to_cache():
                    files[name].write(np.ascontiguousarray(column.values).data)
                    files[name].flush()
                lengths[name].append(column.lengths)
                dtypes[name] = column.values.dtype
        return {
            name: Ragged(
                np.frombuffer(_content(file), dtypes[name]),
                offsets_from_lengths(np.concatenate(lengths[name])),
            )
            for name, file in files.items()
        }


def _new_file(stack: ExitStack) -> tempfile.SpooledTemporaryFile[bytes]:
    # Not the system's temporary folder, which is often memory itself.
    with suppress(OSError):  # a small column never reaches the disk
        cache_folder().mkdir(parents=True, exist_ok=True)
    file = tempfile.SpooledTemporaryFile(_BYTES_IN_MEMORY, dir=str(cache_folder()))  # noqa: SIM115
    stack.callback(_close, file)
    return file


def _close(file: tempfile.SpooledTemporaryFile[bytes]) -> None:
    with suppress(OSError):  # after a full disk, closing would try to write again
        file.close()


def _content(file: tempfile.SpooledTemporaryFile[bytes]) -> bytes | mmap.mmap:
    size = file.tell()
    file.seek(0)
    if size <= _BYTES_IN_MEMORY:
        return file.read()
    return mmap.mmap(file.fileno(), size, access=mmap.ACCESS_READ)
