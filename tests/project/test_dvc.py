"""The pipeline under real DVC, in a temporary repository, with a small random encoder."""

import gzip
import json
import os
import re
import shutil
import signal
from pathlib import Path

import pytest

from kegcl._project import template
from kegcl._project.first_locks import write_first_lock
from kegcl.presets import preset_text
from tests.commands import (
    ALL_STAGES,
    assert_diff_shows_the_new_loss,
    kegcl_in,
    run,
    set_author,
    stages_run,
    start,
)
from tests.factories import SAMPLE, tiny_changes, write_files
from tests.imports import ROOT

pytestmark = pytest.mark.slow

# It spares each run of `describe` the import of transformers.
QUICK = {"describe": {"sense": "first"}}
ASK = "ask", "Where do fish live?", "-c", "river", "-c", "desert", "--json"


@pytest.fixture(scope="module")
def baseline(tmp_path_factory, tiny_lm):
    """A repository that has been reproduced once and committed."""
    folder = tmp_path_factory.mktemp("repository")
    ignored = shutil.ignore_patterns("__pycache__", "dvc.lock", "ind.*", "predictions")
    samples = "data/sample", "data/citation", "data/sift/sample", "metrics/sift"
    write_files(folder, {"data/empty-corpus.txt": ""})
    for name in ("kegcl", "stages", "encoders", "pipelines", *samples):
        shutil.copytree(ROOT / name, folder / name, ignore=ignored)
    (folder / ".dvc").mkdir()
    for name in ("dvc.yaml", ".gitignore", ".dvcignore", ".dvc/config", ".dvc/.gitignore"):
        shutil.copy(ROOT / name, folder / name)
    hiding = template.optional_files().items()
    write_files(
        folder,
        {name: text for name, text in hiding if name.startswith(("data/sift", "data/citation"))},
    )
    for lock in template.FIRST_LOCKS:
        write_first_lock(folder, lock)
    changes = tiny_changes(tiny_lm, **QUICK)
    del changes["sources"]
    (folder / "params.yaml").write_text(preset_text("sample", changes))
    run(folder, "git init")
    set_author(folder)
    assert stages_run(output := run(folder, "dvc repro")) == ALL_STAGES | {"fingerprint"}
    assert re.findall("Running stage '(\\w+)", output)[1] == "download", "its checks come first"
    run(folder, "git add --all")
    run(folder, "git commit -m baseline")
    return folder


@pytest.fixture
def repository(baseline):
    yield baseline
    run(baseline, "git reset --hard")
    run(baseline, "dvc checkout --force dvc.yaml")


@pytest.fixture(scope="module", autouse=True)
def queue(baseline, tmp_path_factory):
    """A sweep in a copy. DVC's queue mostly waits, so it runs beside the other tests."""
    folder = shutil.copytree(baseline, tmp_path_factory.mktemp("sweep") / "copy")
    run(folder, "dvc exp run --queue --name sweep -S graph.encoder=edge_count -S seed=0,1")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("KEGCL_CACHE", str(folder.parent / "cache"))
        process = start(folder, "dvc exp run --run-all")
    with process:
        yield folder, process
        process.stdout.read()


def test_second_repro_runs_nothing(baseline):
    output = run(baseline, "dvc repro")
    assert not stages_run(output)
    assert "up to date" in output
    assert not re.search("WARNING|citation", output)


def test_status_is_short_and_has_each_stage_that_has_not_run(baseline):
    status = run(baseline, "dvc status")
    assert len(status.splitlines()) < 60, status
    assert re.findall(r"(?m)^\S+", status) == re.findall(r"(?m)^pipelines/\S+", status)
    assert status.count("fingerprints/") == len([*ROOT.glob("stages/*/[!_]*.py")])


def test_lambda_reruns_training_alone_and_shows_in_the_diff(repository):
    output = run(repository, "dvc exp run -S lambda=0.2")
    assert stages_run(output) == {"train", "evaluate"}
    assert not re.search("WARNING|citation", output)
    assert_diff_shows_the_new_loss(repository)
    assert not stages_run(run(repository, "dvc exp run -S lambda=0.1")), "the run cache has it"


def test_experiment_in_a_fresh_clone_reproduces_preprocessing(baseline, tmp_path):
    run(tmp_path, f"git clone {baseline} .")
    set_author(tmp_path)
    output = run(tmp_path, "dvc exp run -S lambda=0.2 retrieve tokenize")
    assert stages_run(output) == ALL_STAGES - {"encode", "train", "evaluate"}
    assert "WARNING" not in run(tmp_path, "dvc metrics diff")
    for path in ("data/subgraphs/subgraphs.parquet", "data/contexts.parquet"):
        assert (tmp_path / path).read_bytes() == (baseline / path).read_bytes()


def test_pushed_model_answers_in_a_clone_that_ran_nothing(repository, tmp_path):
    run(repository, f"dvc remote add --default store {tmp_path}/store")
    run(repository, "dvc push")
    run(tmp_path, f"git clone {repository} clone")
    shutil.copy(repository / ".dvc/config", (clone := tmp_path / "clone") / ".dvc")
    run(clone, "dvc pull data/model")
    assert not (clone / "data/graph").exists()
    ask = "kegcl ask 'Where do fish live?' -c river -c desert --json"
    # Not in this process, whose kernels are compiled and so add up in another order.
    there, here = (json.loads("{" + run(at, ask).partition("{")[2]) for at in (clone, repository))
    assert there == here
    run(clone, "dvc pull")
    assert not stages_run(run(clone, "dvc repro"))


def test_inspect_reads_the_stores_only_while_they_are_current(repository):
    inspect = "inspect", "Where does a zorble live?", "-c", "river", "-c", "desert"
    result = kegcl_in(repository, *inspect)
    assert result.exit_code == 0
    assert "Reading the sources" not in result.stderr
    with (repository / "data/sample/conceptnet.csv").open("a") as file:
        file.write('/a/x\t/r/AtLocation\t/c/en/zorble\t/c/en/river\t{"weight": 1.0}\n')
    assert "zorble —at location→ river" in kegcl_in(repository, *inspect).stdout


def test_another_language_model_keeps_grounding_and_retrieval(repository, tiny_lm, tmp_path):
    other = shutil.copytree(tiny_lm, tmp_path / "other")
    output = run(repository, f"dvc exp run -S lm.name={other} retrieve encode")
    assert stages_run(output) == {"tokenize", "encode"}


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("data/sample/wiktionary.jsonl", {"read_glossary"}),
        ("kegcl/qa/_prepare/contexts.py", {"fingerprint", "tokenize", "evaluate"}),
        ("kegcl/qa/_modeling/reasoner.py", {"fingerprint", "train", "evaluate"}),
        ("kegcl/cli/main.py kegcl/qa/_reporting/run_page.py", set()),
    ],
)
def test_editing_a_source_or_code_reruns_what_depends_on_it(repository, path, expected):
    # A blank line changes no output, so nothing further down has to run.
    for each in path.split():
        with (repository / each).open("a") as file:
            file.write("\n")
    assert stages_run(run(repository, "dvc repro")) == expected


def test_first_stage_to_run_reports_a_later_stages_bad_value(repository):
    output = run(repository, "dvc exp run -S ground.max_ngram=4 -S train.epochs=0", check=False)
    assert stages_run(output) == {"read_questions"}
    assert "error: params.yaml: train.epochs: should be greater than or equal to 1, got 0" in output
    assert "Traceback" not in output


def test_the_last_good_model_answers_after_a_typo_and_is_no_result(repository):
    before = kegcl_in(repository, *ASK)
    run(repository, "dvc exp run -S graph.encoder=gcnn", check=False)
    after = kegcl_in(repository, *ASK)
    assert (after.exit_code, after.stdout) == (0, before.stdout)
    assert "graph.encoder: should be" in after.stderr
    assert not (repository / "data/model").exists()
    assert "holds no trained model" in kegcl_in(repository, "report").stderr


def test_training_killed_with_dvc_resumes_and_ends_with_the_same_bytes(repository, monkeypatch):
    monkeypatch.setenv("KEGCL_CHECKPOINT_SECONDS", "0")
    params = repository / "params.yaml"
    params.write_text(
        params.read_text().replace("epochs: 1", "epochs: 4  # longer, so that git sees it")
    )
    with start(repository, "dvc repro") as process:
        next(line for line in process.stdout if "Epoch 1: dev" in line)
        os.killpg(process.pid, signal.SIGKILL)
    assert not (repository / "data/model").exists()
    assert "last model that finished" in kegcl_in(repository, *ASK).stderr
    assert "Resuming after step" in run(repository, "dvc repro train")
    assert not list(Path(os.environ["KEGCL_CACHE"]).glob("checkpoints/*"))
    resumed = (repository / "dvc.lock").read_text()
    unbroken = run(repository, "dvc repro --force --single-item train")
    assert "Epoch 1: dev" in unbroken
    assert "Resuming" not in unbroken
    assert (repository / "dvc.lock").read_text() == resumed


def test_run_record_stays_out_of_the_metrics_table(baseline):
    shown = run(baseline, "dvc metrics show")
    assert "dev.accuracy" in shown
    assert not re.search("splits|params|WARNING|citation|failed", shown)


def test_plots_draw_the_curves(baseline):
    plots = json.loads(run(baseline, "dvc plots show --json"))
    assert not plots.get("errors")
    assert set(plots["data"]) == {
        "metrics/train_curve.csv",
        "metrics/dev_curve.csv",
        "Parts of the loss",
    }


@pytest.fixture
def official_sources(server, tmp_path, tiny_lm, monkeypatch):
    """params.yaml for `csqa`, with the sample served in the official files' place."""
    monkeypatch.setenv("KEGCL_CACHE", str(tmp_path / "cache"))
    train = (SAMPLE / "questions/train.jsonl").read_bytes()
    files = {
        "csqa_train": train,
        "csqa_dev": (SAMPLE / "questions/dev.jsonl").read_bytes(),
        "csqa_test": (SAMPLE / "questions/test.jsonl").read_bytes(),
        "csqa_ids": "\n".join(json.loads(line)["id"] for line in train.splitlines()[9:]).encode(),
        "conceptnet": gzip.compress((SAMPLE / "conceptnet.csv").read_bytes()),
        "wiktionary": gzip.compress((SAMPLE / "wiktionary.jsonl").read_bytes()),
    }
    server.files |= {f"/{key}": body for key, body in files.items()}
    download = {key: {"url": f"{server.url}/{key}", "sha256": None} for key in files}
    changes = tiny_changes(tiny_lm, download=download, **QUICK)
    del changes["sources"]
    return changes


def test_official_data_is_fetched_once_and_stays_out_of_git(
    baseline, tmp_path, server, official_sources
):
    run(tmp_path, f"git clone {baseline} clone")
    set_author(clone := tmp_path / "clone")
    (clone / "params.yaml").write_text(preset_text("csqa", official_sources))
    (clone / "data/raw/mine.txt").write_text("a user's own file")
    output = run(clone, "dvc exp run --name first tokenize")
    assert stages_run(output) == ALL_STAGES - {"encode", "train", "evaluate"}
    assert (clone / "data/raw/mine.txt").exists()
    first = run(clone, "git for-each-ref --format=%(objectname) refs/exps/*/*/first")
    assert run(clone, f"git ls-tree -r --name-only {first} data/raw") == "data/raw/.gitignore\n"
    assert not stages_run(run(clone, "dvc repro tokenize"))

    # Another question set, in a copy without data/raw, reads neither dump again.
    other = f"-S dataset=custom -S sources.questions={ROOT}/data/astronomy/questions.csv"
    output = run(clone, f"dvc exp run --temp {other} tokenize")
    assert stages_run(output) == {
        "download",
        "read_questions",
        "search",
        "ground",
        "retrieve",
        "describe",
        "tokenize",
    }
    assert sorted(server.paths) == sorted(server.files)


def test_bad_question_is_reported_before_any_download(
    repository, tmp_path, server, official_sources
):
    (tmp_path / "q.csv").write_text("id,question,A,B,answer\n1,?,x,y,A\n1,?,x,y,B\n")
    changes = official_sources | {"sources": {"questions": str(tmp_path / "q.csv")}}
    (repository / "params.yaml").write_text(preset_text("custom", changes))
    assert "q.csv:3: id '1' is already used" in run(repository, "dvc repro", check=False)
    assert not server.requests


def test_a_queued_sweep_is_compared_over_its_seeds(queue):
    folder, process = queue
    output = process.stdout.read()
    assert process.wait() == 0, output
    assert run(folder, "git status --porcelain") == ""
    baseline, counting = json.loads(run(folder, "kegcl compare --json"))["groups"]
    assert (baseline["runs"], counting["runs"]) == (["HEAD"], ["sweep-1", "sweep-2"])
    assert counting["changes"] == {"graph.encoder": "edge_count"}
    shown = json.loads(run(folder, "dvc metrics diff HEAD sweep-2 --all --json"))
    assert counting["accuracies"][1] == shown["metrics/eval.json"]["dev.accuracy"]["new"]
    assert "graph.encoder=edge_count" in run(folder, "kegcl compare HEAD sweep-1")
