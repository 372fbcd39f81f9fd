"""Running kegcl, git and DVC as a user does."""

import atexit
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from contextlib import chdir
from functools import cache
from pathlib import Path

import pandas as pd
import pytest
from typer.testing import CliRunner

from kegcl.cli.main import app
from kegcl.qa._data.questions import load_questions
from tests import warm_start
from tests.imports import ROOT

ALL_STAGES = {path.stem for path in (ROOT / "stages").glob("[!_]*.py")}
# Compiling the kernels in each copy of the code would take longer than running them plainly.
_SETTINGS = {
    "NUMBA_DISABLE_JIT": "1",
    "HF_HUB_SETTINGS": "1",
    "CUDA_VISIBLE_DEVICES": "",
    "DVC_NO_ANALYTICS": "1",
}


def kegcl_in(folder, *arguments):
    """In this process, which has torch loaded already."""
    with chdir(folder):
        return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


@cache
def _warm_programs():
    folder = tempfile.mkdtemp(prefix="kegcl-warm-")  # a socket's path must be short
    atexit.register(shutil.rmtree, folder)
    warm_start.write_programs(folder)
    command, pipe = [sys.executable, warm_start.__file__, "serve", folder], subprocess.PIPE
    server = subprocess.Popen(command, env=os.environ | _SETTINGS, stdin=pipe, stdout=pipe)
    atexit.register(server.communicate)
    server.stdout.readline()
    return folder


def start(folder, command, *, cold=False):
    """A process in a group of its own. Unless `cold`, it starts as warm_start.py says."""
    programs = [*([] if cold else [_warm_programs()]), str(Path(sys.executable).parent)]
    environment = (
        os.environ | _SETTINGS | {"PATH": os.pathsep.join([*programs, os.environ["PATH"]])}
    )
    return subprocess.Popen(
        shlex.split(command),
        cwd=folder,
        env=environment,
        text=True,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        process_group=0,
    )


def run(folder, command, check=True, *, cold=False):
    with start(folder, command, cold=cold) as process:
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
