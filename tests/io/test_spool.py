import mmap

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kegcl._io import spool
from kegcl._io.ragged import Ragged

ROWS = st.lists(st.lists(st.integers(-99, 99), max_size=4), max_size=4)


@given(st.lists(ROWS, min_size=1, max_size=4))
def test_parts_are_joined_and_large_columns_are_mapped(parts):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(spool, "_BYTES_IN_MEMORY", 8)
        joined = spool.concatenate_columns(
            {"x": Ragged.from_rows(rows, np.int16)} for rows in parts
        )["x"]
    assert [joined[at].tolist() for at in range(len(joined))] == [
        row for rows in parts for row in rows
    ]
    holder = getattr(joined.values.base, "obj", joined.values.base)
    assert isinstance(holder, mmap.mmap) == (joined.values.nbytes > 8)
