import gzip
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kegcl._io.reading import lines
from kegcl.errors import KegclError


@given(st.text("aé猫 \r\n", max_size=40), st.integers(1, 9))
def test_lines_equal_pythons_wherever_blocks_end(tmp_path_factory, text, block_bytes):
    path = tmp_path_factory.mktemp("case") / "text.gz"
    path.write_bytes(gzip.compress(text.encode()))
    plain = [(at, line) for at, line in enumerate(io.StringIO(text, newline=""), 1) if line.strip()]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(lines, "_BLOCK_BYTES", block_bytes)
        assert list(lines.read_lines(path)) == plain


def test_endless_line_is_refused_before_its_end(tmp_path):
    # The damage at the end would be reported if the reader got that far.
    content = gzip.compress(b"first\n") + gzip.compress(b"x" * 2**20) * 40 + b"damage"
    (tmp_path / "text.gz").write_bytes(content)
    with pytest.raises(
        KegclError, match=r"text\.gz:2: the line is longer than the limit of 16 MiB"
    ):
        list(lines.read_lines(tmp_path / "text.gz"))
