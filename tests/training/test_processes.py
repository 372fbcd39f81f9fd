"""Two CPU processes on loopback."""

import os
import shutil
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
from tests.distributed import gradients_and_scores, save_gradients_and_scores
from tests.factories import tiny_changes, tiny_params
from tests.imports import ROOT

on_cpu = pytest.mark.skipif(torch.cuda.is_available(), reason="two processes would need two GPUs")


@on_cpu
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


@on_cpu
@pytest.mark.slow
def test_two_machines_train_the_model_of_one_and_the_first_stores_it(
    sample_run, tmp_path, tiny_lm, run_stages
):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        address = {"MASTER_ADDR": "127.0.0.1", "MASTER_PORT": str(probe.getsockname()[1])}
    address["GLOO_SOCKET_IFNAME"] = socket.if_indextoname(1)  # loopback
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
