"""Input past a limit ends in one line, without being unpacked whole."""

import pytest

from kegcl.errors import KegclError
from kegcl.params import load_params
from kegcl.qa._reading.question_files import read_question_file
from tests.factories import CASES


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("aliases.yaml", "seed: should be a valid integer"),
        ("bad-date.yaml", "put it in quotes"),
        ("deep.yaml", "nested too deeply"),
        ("deep.jsonl", ":1: a choice must be text"),
        ("blank-lines.csv.zst", "more empty lines in a row than the limit"),
        ("long-cell.parquet", "the limit is 10,000"),
    ],
)
def test_is_refused_in_one_short_line(name, message):
    with pytest.raises(KegclError, match=message) as raised:
        (load_params if name.endswith(".yaml") else read_question_file)(CASES / "limits" / name)
    assert len(raised.value.problem) < 300


def test_a_large_column_that_is_not_needed_is_not_read():
    assert read_question_file(CASES / "limits/large-unused-column.parquet")
