"""numba, with its compiled code kept in kegcl's cache."""

import numba

from kegcl.cache import cache_folder

numba.config.CACHE_DIR = numba.config.CACHE_DIR or str(cache_folder() / "numba")

compiled = numba.njit(cache=True, nogil=True)
#: Sums may be reordered into vector instructions. Infinities and NaNs still propagate.
compiled_for_floats = numba.njit(
    cache=True, nogil=True, error_model="numpy", fastmath={"reassoc", "contract"}
)
