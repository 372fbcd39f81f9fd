import os
import resource
from itertools import count

import pytest
import torch
from torch import nn
from torch.testing import assert_close

from kegcl.errors import KegclError
from kegcl.training.checkpoints import Checkpoint, Checkpoints, read_checkpoint, run_identity
from kegcl.training.history import History
from tests.regression import Regression, train

POINTS = torch.randn(90, 3, generator=torch.Generator().manual_seed(0))


@pytest.fixture(autouse=True)
def at_every_step(tmp_path, monkeypatch):
    monkeypatch.setenv("KEGCL_CACHE", str(tmp_path))
    monkeypatch.setenv("KEGCL_CHECKPOINT_SECONDS", "0")


class Stopped(BaseException):
    pass


class Noisy(Regression):
    """Has dropout and running statistics, and stops at its `stop`-th step or validation."""

    def __init__(self, stop=None):
        super().__init__()
        self.noise = nn.Sequential(nn.BatchNorm1d(3), nn.Dropout(0.3))
        self.calls, self.stop = count(), stop

    def forward(self, batch):
        if next(self.calls) == self.stop:
            raise Stopped
        return super().forward(self.noise(batch))


def run(stop=None, checkpoints=None):
    """23 steps an epoch, so that curve points span two. Epoch 2 is best, and epoch 4 the last."""
    model = Noisy(stop)

    def validate():
        loss = model(POINTS.to(model.line.bias.device))["loss"].item()
        return {"accuracy": -abs(model.noise[0].num_batches_tracked.item() - 46), "loss": loss}

    history = train(model, POINTS, validate, checkpoints, epochs=6, batch_size=4, patience=2)
    return model, history


@pytest.mark.parametrize("stops", [[0], [7], [23], [24], [47, 1, 30], [95]])
def test_a_run_stopped_anywhere_ends_as_an_unbroken_one(stops, capsys):
    unbroken, expected = run()
    assert (expected.best_epoch, len(expected.epochs)) == (2, 4)
    for stop in stops:
        with pytest.raises(Stopped):
            run(stop, Checkpoints("run"))
    capsys.readouterr()
    resumed, history = run(checkpoints=Checkpoints("run"))
    assert history == expected
    assert_close(resumed.state_dict(), unbroken.state_dict(), rtol=0, atol=0)
    assert next(resumed.calls) == 4 * 24 - sum(stops), "no step is taken twice"
    assert ("Resuming after step" in capsys.readouterr().err) == (stops != [0])


def test_a_run_stopped_after_its_last_epoch_takes_no_more_steps():
    first, expected = run(checkpoints=Checkpoints("run"))
    again, history = run(stop=0, checkpoints=Checkpoints("run"))
    assert history == expected
    assert_close(again.state_dict(), first.state_dict(), rtol=0, atol=0)


def test_identity_follows_settings_files_and_first_weights(tmp_path):
    (tmp_path / "folder").mkdir()
    file = tmp_path / "folder/input"

    def identity(seed=0, text="a", weight=1.0):
        file.write_text(text)
        return run_identity({"seed": seed}, [file.parent], {"w": torch.tensor(weight)})

    assert (
        len({identity(), identity(), identity(seed=1), identity(text="b"), identity(weight=2.0)})
        == 4
    )


def at_step(step, size=1):
    return Checkpoint(History(step_count=step), {"weights": {"w": torch.zeros(size)}})


def test_a_full_disk_keeps_the_last_good_checkpoint(capsys):
    checkpoints = Checkpoints("run")
    checkpoints.save(at_step(1))
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (2**22, limits[1]))
    try:
        checkpoints.save(at_step(2, size=2**21))
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert "the last one is kept" in capsys.readouterr().err
    assert list(checkpoints.path.parent.iterdir()) == [checkpoints.path]
    assert checkpoints.load().history.step_count == 1


def test_a_damaged_checkpoint_is_reported_and_not_used(capsys):
    checkpoints = Checkpoints("run")
    checkpoints.save(at_step(1))
    checkpoints.path.write_bytes(checkpoints.path.read_bytes()[:-1])
    assert checkpoints.load() is None
    assert "training starts afresh" in capsys.readouterr().err


def test_half_written_and_long_abandoned_files_go_and_other_runs_stay():
    own, recent, abandoned = all_three = [Checkpoints(name) for name in "abc"]
    for each in all_three:
        each.save(at_step(1))
    own.path.with_name(".half.partial").touch()
    for each in (own, abandoned):
        os.utime(each.path.parent, (0, 0))
    assert own.load()
    assert set(own.path.parents[1].glob("*/*")) == {own.path, recent.path}
    assert read_checkpoint(recent.path).tensors["weights"]["w"].tolist() == [0]


def test_interval_must_be_a_number(monkeypatch):
    monkeypatch.setenv("KEGCL_CHECKPOINT_SECONDS", "5m")
    with pytest.raises(KegclError, match="KEGCL_CHECKPOINT_SECONDS: should be a number"):
        Checkpoints("run")


@pytest.mark.parametrize(("seconds", "saved"), [("3600", False), ("0", True)])
def test_a_large_model_is_saved_by_the_clock_alone(monkeypatch, tmp_path, seconds, saved):
    monkeypatch.setattr("kegcl.training.loop._FEW_WEIGHTS", 2)
    monkeypatch.setenv("KEGCL_CACHE", str(tmp_path))
    monkeypatch.setenv("KEGCL_CHECKPOINT_SECONDS", seconds)
    train(Regression(), checkpoints=(checkpoints := Checkpoints("large")), epochs=2)
    found = checkpoints.load()
    assert (len(found.history.epochs) if found else 0) == 2 * saved
