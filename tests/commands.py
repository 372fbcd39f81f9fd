"""Running kegcl, git and DVC as a user does."""

import json
import os
import re
import shlex
import subprocess
import sys
from contextlib import chdir
from pathlib import Path

import pandas as pd
import pytest
from typer.testing import CliRunner

from kegcl.cli.main import app
from kegcl.qa.questions import load_questions
from tests.imports import ROOT

ALL_STAGES = {path.stem for path in (ROOT / "stages").glob("[!_]*.py")}


def kegcl_in(folder, *arguments):
    """In this process, which has torch loaded already."""
    with chdir(folder):
        return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


def start(folder, command):
    """A process in a group of its own. An `environment` beside `folder` comes first on its path."""
    programs = [Path(folder).parent / "environment/bin", Path(sys.executable).parent]
    environment = os.environ | {
        "PATH": os.pathsep.join([*map(str, programs), os.environ["PATH"]]),
        "HF_HUB_OFFLINE": "1",
        "CUDA_VISIBLE_DEVICES": "",
        "DVC_NO_ANALYTICS": "1",
    }
    return subprocess.Popen(
        shlex.split(command),
        cwd=folder,
        env=environment,
        text=True,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        process_group=0,
    )


def run(folder, command, check=True):
    with start(folder, command) as process:
        output = process.stdout.read()
    assert (process.returncode == 0) == check, output
    return output


def stages_run(output):
    return set(re.findall(r"Running stage '(\w+)'", output))


def set_author(folder):
    run(folder, "git config user.name test")
    run(folder, "git config user.email test@example.org")


def assert_answers_as_evaluated(project, model):
    stored = pd.read_parquet(project / "data/predictions.parquet").set_index("id").scores
    questions = load_questions(project / "data/questions.parquet")
    for answer in model.answer_many(each for each in questions if each.split == "dev"):
        assert answer.scores == pytest.approx(stored[answer.question.id], abs=1e-4)


def assert_diff_shows_the_new_loss(folder):
    assert not re.search("WARNING|ERROR|failed", run(folder, "dvc metrics diff"))
    diff = json.loads(run(folder, "dvc metrics diff --json"))
    assert diff["metrics/eval.json"]["dev.loss"]["diff"] != 0
    assert set(diff) <= {"metrics/eval.json", "metrics/train.json"}
