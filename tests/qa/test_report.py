"""The report's figures. tests/test_pages.py has the page itself."""

import json
import shutil

import numpy as np
import pandas as pd
import pytest

from kegcl.qa._data.findings import Evidence
from kegcl.qa._reporting.statistics import Traits, accuracy, calibration, slices
from tests.commands import kegcl_in
from tests.factories import tiny_params


def test_interval_is_wilsons():
    # (p + z²/2n ± z √(p(1 − p)/n + z²/4n²)) / (1 + z²/n), for 8 of 10 and z = 1.96
    assert accuracy(np.arange(10) < 8)["interval"] == pytest.approx([0.4902, 0.9433], abs=1e-4)


def test_calibration_error_of_a_worked_case():
    found = calibration(np.array([0.32, 0.38, 0.9, 1.0, 0.95]), np.array([1, 0, 1, 1, 1], bool))
    assert [each["questions"] for each in found["bins"]] == [2, 3]
    assert found["error"] == pytest.approx(2 / 5 * (0.5 - 0.35) + 3 / 5 * (1 - 0.95))


@pytest.mark.parametrize(
    ("text", "negated"),
    [
        ("What ISN\u2019T hot?", True),
        ("Who has no hat?", True),
        ("Who knows a knot? Note it.", False),
    ],
)
@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_negation_is_a_whole_word(text, negated):
    assert (Traits.of(Evidence(text, [], None, [])).negation == "negation word") == negated


def test_equal_sizes_share_a_slice():
    found = slices([Traits("", size, "") for size in (0, 0, 0, 0, 5, 9)])["graph_size"]
    assert {name: mask.sum() for name, mask in found.items()} == {
        "0 facts": 4,
        "5 to 9 facts": 2,
    }


@pytest.mark.parametrize("split", ["dev", "test"])
def test_figures_agree_with_the_metrics_and_the_tables(sample_run, tmp_path, split):
    result = kegcl_in(sample_run, "report", "--json", "--split", split, "-o", tmp_path / "r.html")
    found, metrics = (
        json.loads(result.stdout),
        json.loads((sample_run / "metrics/eval.json").read_text()),
    )
    assert {key: found[key] for key in metrics[split]} == pytest.approx(metrics[split], abs=1e-5)
    for way in found["slices"].values():
        assert sum(part["questions"] for part in way.values()) == found["questions"] == 40
    rows = pd.read_parquet(sample_run / "data/predictions.parquet").query("split == @split")
    rows = rows.merge(pd.read_parquet(sample_run / "data/groundings.parquet"), on="id")
    empty = rows[rows.question.str.len() == 0]
    assert found["slices"]["grounding"]["question not grounded"]["questions"] == len(empty)


def test_predictions_of_another_model_are_refused(sample_run, tmp_path, tiny_lm, run_stages):
    shutil.copytree(sample_run, tmp_path, dirs_exist_ok=True)
    params = tiny_params(tiny_lm, graph={"encoder": "none"})
    run_stages(tmp_path, params, "train")
    assert "not all of one run" in kegcl_in(tmp_path, "report").stderr
    assert not (tmp_path / "report.html").exists()
    run_stages(tmp_path, params, "evaluate")
    assert kegcl_in(tmp_path, "report").exit_code == 0
