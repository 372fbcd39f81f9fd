"""The stages on the embedded sample, run in this process with a small random encoder."""

import json
import shutil

import pandas as pd
import pytest
from scipy.special import log_softmax

from kegcl.text._pretrained import load_tokenizer
from tests.factories import SAMPLE, tiny_params


def edited_questions(folder, tiny_lm, edit):
    """Parameters whose questions are the sample's, each changed by `edit`."""
    for path in (SAMPLE / "questions").iterdir():
        records = [json.loads(line) for line in path.read_text("utf-8").splitlines()]
        for record in records:
            edit(record)
        (folder / path.name).write_text("".join(f"{json.dumps(each)}\n" for each in records))
    return tiny_params(tiny_lm, sources={"questions": str(folder)})


def test_changing_the_answer_key_changes_no_other_byte(sample_run, tmp_path, tiny_lm, run_stages):
    run_stages(
        tmp_path, edited_questions(tmp_path, tiny_lm, lambda each: each.update(answerKey="A"))
    )
    written = [path.relative_to(tmp_path) for path in tmp_path.rglob("*.parquet")]
    changed = [
        p.name for p in written if (tmp_path / p).read_bytes() != (sample_run / p).read_bytes()
    ]
    assert changed == ["answers.parquet"]
    assert {"subgraphs.parquet", "contexts.parquet"} < {path.name for path in written}


def test_reordering_choices_reorders_the_scores(sample_run, tmp_path, tiny_lm, run_stages):
    params = edited_questions(tmp_path, tiny_lm, lambda each: each["question"]["choices"].reverse())
    run_stages(tmp_path, params)
    shutil.copytree(sample_run / "data/model", tmp_path / "data/model")
    run_stages(tmp_path, params, "evaluate")
    before, after = (
        pd.read_parquet(at / "data/predictions.parquet") for at in (sample_run, tmp_path)
    )
    for original, reordered in zip(before.scores, after.scores, strict=True):
        assert reordered == pytest.approx(original[::-1], abs=1e-5)
    assert after.prediction.equals(before.prediction)


def test_model_folder_has_its_tokenizer_and_no_source_folder(sample_run):
    assert load_tokenizer(str(sample_run / "data/model/lm"), parameter="").tokenize("Water") == [
        "water"
    ]
    assert str(SAMPLE) not in (sample_run / "data/model/model.json").read_text()


def test_metrics_follow_from_the_stored_predictions_and_the_curve(sample_run):
    metrics = json.loads((sample_run / "metrics/eval.json").read_text())
    predictions = pd.read_parquet(sample_run / "data/predictions.parquet").set_index("id")
    assert metrics["dataset"] == "sample"
    for split in ("dev", "test"):
        key = (
            pd.read_json(SAMPLE / f"questions/{split}.jsonl", lines=True).set_index("id").answerKey
        )
        chosen = predictions[predictions.split == split].prediction
        assert metrics[split]["accuracy"] == pytest.approx((chosen == key).mean(), abs=1e-5)

    def dev_loss(scale):
        rows = predictions[predictions.split == "dev"].itertuples()
        logs = [log_softmax(scale * row.scores)[[*row.labels].index(row.answer)] for row in rows]
        return pytest.approx(-sum(logs) / len(logs), abs=5e-5)

    assert metrics["dev"]["loss"] == dev_loss(1)
    curve = pd.read_csv(sample_run / "metrics/dev_curve.csv")
    assert curve.dev_loss.iloc[-1] == dev_loss(metrics["calibration"]["temperature"])
