"""numba, with its compiled code kept in kegcl's cache. A fault of the cache only costs time."""

import hashlib
import pickle
import zlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numba
from numba.core.caching import FunctionCache, IndexDataCacheFile

from kegcl._io.cache import cache_folder
from kegcl._runtime.messages import warn
from kegcl.errors import first_line

numba.config.CACHE_DIR = numba.config.CACHE_DIR or str(cache_folder() / "numba")

# numba watches only a function's own file, and these too end up in its machine code.
_ALSO_COMPILED = (Path(__file__), Path(__file__).parents[1] / "nn/_kernels/vector_rows.py")


class _CheckedFiles(IndexDataCacheFile):
    def _save_data(self, name: str, data: Any) -> None:
        super()._save_data(name, (zlib.crc32(packed := self._dump(data)), packed))

    def _load_data(self, name: str) -> Any:
        checksum, packed = super()._load_data(name)
        if zlib.crc32(packed) != checksum:
            raise ValueError("its checksum differs")
        return pickle.loads(packed)


class _Cache(FunctionCache):
    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        sources = b"".join(path.read_bytes() for path in _ALSO_COMPILED)
        stamp = self._impl.locator.get_source_stamp(), hashlib.sha256(sources).hexdigest()
        self._cache_file = _CheckedFiles(self.cache_path, self._impl.filename_base, stamp)

    def load_overload(self, *arguments: Any) -> Any:
        try:
            return super().load_overload(*arguments)
        except Exception as error:  # a damaged pickle can raise anything
            warn(f"{self.cache_path}: damaged ({first_line(error):.100}); compiling again")
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, *arguments: Any) -> None:
        with suppress(Exception):  # a full disk, or a damaged index that cannot be replaced
            super().save_overload(*arguments)


def _compiler(**options: Any) -> Callable[[Callable[..., Any]], Any]:
    def decorate(function: Callable[..., Any]) -> Any:
        loop = numba.njit(nogil=True, **options)(function)
        with suppress(RuntimeError):  # no folder can be written to
            loop._cache = _Cache(function)
        return loop

    return decorate


compiled = _compiler()
#: Sums may be reordered into vector instructions. Infinities and NaNs still propagate.
compiled_for_floats = _compiler(error_model="numpy", fastmath={"reassoc", "contract"})
