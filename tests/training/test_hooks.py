import sys

import pandas as pd
import pytest
import torch
from torch.testing import assert_close

from kegcl import DVCLiveHook, Hook, KegclError, TensorBoardHook
from kegcl.presets import load_preset
from kegcl.training.loop import fit
from tests.regression import POINTS, Points, Regression


class Noisy(Regression):
    def forward(self, batch):
        return super().forward(torch.nn.functional.dropout(batch, 0.3, self.training))


def train(*hooks, model=None, points=POINTS, **options):
    model, accuracies = model or Noisy(), iter([0.5, 0.7, 0.6])
    changes = {"epochs": 3, "batch_size": 4, "precision": "float32"}
    history = fit(
        model,
        Points(points),
        learning_rates=[(model, 0.1)],
        validate=lambda: {"accuracy": next(accuracies), "loss": 1.0},
        monitor="accuracy",
        params=load_preset("sample", {"train": changes}).train,
        seed=0,
        hooks=hooks,
        **{"device": "cpu"} | options,
    )
    return model.state_dict(), history


class Diary(Hook):
    def __init__(self):
        self.events = []

    def on_start(self, state):
        self.events.append(f"start/{state.total_steps}")

    def on_step(self, state, losses):
        self.events.append(state.step)
        torch.rand(5)
        state.model.eval()
        losses.clear()

    def on_epoch(self, state, dev):
        self.events.append((state.epoch, dev["accuracy"]))

    def on_end(self, state):
        self.events.append(f"end/{state.history.best_epoch}")

    def close(self):
        self.events.append("close")


def test_hooks_see_every_event_and_change_nothing():
    weights, history = train(diary := Diary())
    assert diary.events == [
        *("start/9", 1, 2, 3, (1, 0.5), 4, 5, 6, (2, 0.7), 7, 8, 9, (3, 0.6), "end/2", "close")
    ]
    plain_weights, plain_history = train()
    assert_close(weights, plain_weights, rtol=0, atol=0)
    assert history == plain_history


def test_a_hook_stops_the_run_after_the_epoch():
    class Stop(Hook):
        def on_step(self, state, losses):
            state.stop |= state.step == 4

    _, history = train(Stop())
    assert (history.step_count, history.best_epoch) == (6, 2)


def test_a_failed_run_closes_its_hooks():
    with pytest.raises(KegclError):
        train(diary := Diary(), points=POINTS * torch.nan)
    assert diary.events == ["start/9", "close"]


def test_a_worker_gives_the_same_batches_and_draws_nothing():
    assert_close(train(prefetch=True)[0], train()[0], rtol=0, atol=0)


def test_a_workers_batches_hold_no_shared_memory():
    class Checking(Noisy):
        def forward(self, batch):
            assert not batch.is_shared()
            return super().forward(batch)

    assert train(model=Checking(), prefetch=True)[1].step_count == 9


@pytest.mark.gpu
def test_one_process_trains_on_each_device_in_turn():
    for device in ("cpu", "cuda", "cpu"):
        weights, _ = train(Diary(), device=device, prefetch=device == "cuda")
        assert {each.device.type for each in weights.values()} == {device}


def test_dvclive_gets_the_history_and_touches_nothing_else(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    hook = DVCLiveHook(tmp_path / "live")
    for _ in range(2):  # a second run starts afresh
        _, history = train(hook)
    read = {
        name: pd.read_csv(f"live/plots/metrics/{name}.tsv", sep="\t")
        for name in ("train/loss", "dev/accuracy")
    }
    assert read["dev/accuracy"].to_numpy().tolist() == [[3, 0.5], [6, 0.7], [9, 0.6]]
    assert read["train/loss"].loss.tolist() == pytest.approx([at["loss"] for at in history.steps])
    assert [path.name for path in tmp_path.iterdir()] == ["live"]


@pytest.mark.parametrize("name", ["params.yaml", "metrics.json"])
def test_dvclive_is_not_let_into_a_folder_with_a_users_files(tmp_path, name):
    (tmp_path / name).write_text("mine")
    with pytest.raises(KegclError, match="would be lost"):
        DVCLiveHook(tmp_path)


def test_tensorboard_gets_the_history(tmp_path):
    from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

    _, history = train(TensorBoardHook(tmp_path))
    events = EventAccumulator(str(tmp_path)).Reload()
    assert [each.step for each in events.Scalars("dev/accuracy")] == [3, 6, 9]
    losses = [each.value for each in events.Scalars("train/loss")]
    assert losses == pytest.approx([each["loss"] for each in history.steps])


def test_a_missing_tracker_is_named_before_training(monkeypatch):
    monkeypatch.setitem(sys.modules, "dvclive", None)
    with pytest.raises(KegclError, match="pip install dvclive"):
        DVCLiveHook()
