from dataclasses import replace

import pyarrow as pa
import pytest

from kegcl._io.artifacts import TableFormat
from kegcl.errors import KegclError

NUMBERS = TableFormat("numbers", 1, pa.schema({"n": pa.int32()}))


def test_interrupted_write_keeps_the_old_file(tmp_path):
    def interrupted():
        yield NUMBERS.table({"n": [2]})
        raise KeyboardInterrupt

    NUMBERS.write(tmp_path / "file", [NUMBERS.table({"n": [1]})], unit="apples")
    with pytest.raises(KeyboardInterrupt):
        NUMBERS.write(tmp_path / "file", interrupted())
    table, header = NUMBERS.read(tmp_path / "file")
    assert (table["n"].to_pylist(), header["unit"]) == ([1], "apples")
    assert [path.name for path in tmp_path.iterdir()] == ["file"]


@pytest.mark.parametrize(
    ("change", "message"),
    [({"version": 2}, "format 2 is newer"), ({"name": "words"}, "not a kegcl numbers file")],
)
def test_other_formats_are_refused(tmp_path, change, message):
    replace(NUMBERS, **change).write(tmp_path / "file", [])
    with pytest.raises(KegclError, match=message):
        NUMBERS.read(tmp_path / "file")


def test_missing_and_damaged_files_are_named(tmp_path):
    with pytest.raises(KegclError, match="file: no such file"):
        NUMBERS.read(tmp_path / "file")
    (tmp_path / "file").write_text("PAR1 cut off")
    with pytest.raises(KegclError, match="file: damaged"):
        NUMBERS.read(tmp_path / "file")
