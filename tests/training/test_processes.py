"""Two CPU processes on loopback."""

import os
import shutil
import signal
import socket
import subprocess
import sys
from functools import partial

import pandas as pd
import pytest
import torch
from torch.testing import assert_close

from kegcl.errors import KegclError
from kegcl.presets import preset_text
from kegcl.training.processes import launch
from tests.commands import run
from tests.distributed import fail, gradients_and_scores, save_gradients_and_scores
from tests.factories import tiny_changes, tiny_params
from tests.imports import ROOT


@pytest.fixture(autouse=True)
def on_the_cpu(monkeypatch):
    """For the processes that a test starts, so that a machine with one GPU runs these too."""
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    monkeypatch.setenv("GLOO_SOCKET_IFNAME", socket.if_indextoname(1))  # loopback
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return str(probe.getsockname()[1])


@pytest.mark.slow
def test_two_processes_get_the_gradients_and_scores_of_one(tiny_lm, tmp_path):
    launch(partial(save_gradients_and_scores, tiny_lm, tmp_path), processes=2)
    alone = gradients_and_scores(tiny_lm)
    parts = [torch.load(tmp_path / f"{rank}.pt") for rank in range(2)]
    pairs = [each.pop("pairs") for each in parts]
    assert min(pairs) > 0
    assert sum(pairs) == alone.pop("pairs"), "each question is scored once"
    assert all(each["contrastive"] > 0.1 for each in alone["losses"])
    for part in parts:
        assert_close(part, alone, rtol=1e-4, atol=1e-6)


def start_machine(sample_run, folder, tiny_lm, environment, **changes):
    shutil.copytree(sample_run / "data", folder / "data", ignore=shutil.ignore_patterns("model"))
    (folder / "params.yaml").write_text(preset_text("sample", tiny_changes(tiny_lm, **changes)))
    return subprocess.Popen(
        [sys.executable, "-m", "stages.train"],
        cwd=folder,
        env=os.environ | environment | {"PYTHONPATH": str(ROOT), "OMP_NUM_THREADS": "1"},
        stderr=subprocess.PIPE,
        text=True,
    )


@pytest.mark.slow
def test_two_machines_train_the_model_of_one_and_the_first_stores_it(
    sample_run, tmp_path, tiny_lm, run_stages
):
    address = {"MASTER_ADDR": "127.0.0.1", "MASTER_PORT": free_port()}
    still = {"augment": {"node_drop": 0, "edge_drop": 0}, "scorer": {"dropout": 0}}
    machines = [
        start_machine(
            sample_run,
            tmp_path / rank,
            tiny_lm,
            address | {"NODE_RANK": rank},
            train={"machines": 2},
            **still,
        )
        for rank in "01"
    ]
    outputs = [each.communicate(timeout=300)[1] for each in machines]
    assert [each.returncode for each in machines] == [0, 0], outputs
    assert not (tmp_path / "1/data/model").exists()
    run_stages(tmp_path / "1", tiny_params(tiny_lm, **still), "train")
    together, alone = (pd.read_csv(tmp_path / rank / "metrics/dev_curve.csv") for rank in "01")
    assert together.to_numpy() == pytest.approx(alone.to_numpy(), abs=1e-3)


@pytest.mark.parametrize(
    ("rank", "message"), [("", "set MASTER_ADDR and MASTER_PORT"), ("2", "numbered from 0")]
)
def test_several_machines_need_their_addresses(monkeypatch, rank, message):
    for name, value in {"MASTER_ADDR": "127.0.0.1", "MASTER_PORT": "1", "NODE_RANK": rank}.items():
        monkeypatch.setenv(name, value)
    with pytest.raises(KegclError, match=message):
        launch(print, processes=1, machines=2)


@pytest.mark.slow
def test_torchrun_divides_the_batch_resumes_and_allows_idle_weights(tiny_lm, tmp_path):
    torchrun = "python -m torch.distributed.run --nproc-per-node 2 --master-addr 127.0.0.1"
    script = f"--no-python python -m tests.distributed {tiny_lm} {tmp_path}"
    output = run(ROOT, f"{torchrun} --master-port {free_port()} {script}")
    assert output.count("float32, in 2 processes") == 3
    assert "find_unused_parameters" not in output
    assert output.count("Resuming after step") == 1
    first, second = (torch.load(tmp_path / f"{rank}.pt") for rank in range(2))
    assert first["pairs"] + second["pairs"] == first["pairs in all"]
    assert 0 < first["pairs"] < first["pairs in all"]
    for part in (first, second):
        assert_close(part["resumed"], first["unbroken"], rtol=0, atol=0)


@pytest.mark.slow
def test_a_fault_in_one_process_is_raised_and_signals_are_given_back():
    handler = signal.getsignal(signal.SIGINT)
    with pytest.raises(KegclError, match=r"^the second gives up$"):
        launch(fail, processes=2)
    assert signal.getsignal(signal.SIGINT) is handler


def test_torchrun_and_the_parameters_must_agree(monkeypatch):
    for name in ("RANK", "LOCAL_RANK", "MASTER_ADDR", "WORLD_SIZE"):
        monkeypatch.setenv(name, "2")
    with pytest.raises(KegclError, match=r"torchrun started 2 processes, but .* is 4"):
        launch(print, processes=4)
