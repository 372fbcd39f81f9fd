"""Runs that test each part of the method. Each result goes to metrics/studies/ as it finishes.

Finished runs are skipped, and a stopped one resumes, so this can be stopped at any time.
"""

import json
import shutil
from collections.abc import Iterator
from contextlib import chdir
from pathlib import Path
from typing import Any
from unittest.mock import patch

import pandas as pd
import typer

from benchmarks._processes import run
from benchmarks._study_plan import MORE_SEEDS, RESULTS, STUDIES
from benchmarks._study_tools import Data, Folder, Only, claimed, hardware
from benchmarks.evidence import write_tables
from benchmarks.prototypes import facts_as_text, paths_first, pretraining
from kegcl import paths
from kegcl._io.files import write_json
from kegcl._runtime.messages import show_messages
from kegcl._runtime.stage import tune_memory
from kegcl.params import ModelParams, Params
from kegcl.presets import load_preset, preset_text
from kegcl.qa._modeling.run_records import parse_run_record
from kegcl.qa._modeling.training import new_model
from stages import evaluate, train

_ROOT = Path(__file__).parents[1]

# Runs that agree on these share their preprocessing.
_PREPROCESSING = set(Params.model_fields) - {"seed", "lambda_", "graph", "augment", "contrast"}
_REWRITES = {
    "prototypes/paths-first": paths_first.rewrite_subgraphs,
    "prototypes/facts-as-text": facts_as_text.rewrite_contexts,
}
_FIRST_MODELS = {"prototypes/pretrained": pretraining.pretrained_model}


def main(data: Data, folder: Folder, only: Only = None) -> None:
    """Several of these commands at once, each with its own FOLDER, divide the runs between them."""
    runs, prepared = dict(_runs(data.resolve())), None
    _copy_pipeline(folder := folder.resolve())
    for name in claimed(list(runs), only):
        result, params = RESULTS / f"{name}.json", load_preset(*runs[name])
        if _is_finished(result, params):
            continue
        print(f"Running {name}", flush=True)
        variant = name.rpartition("-seed")[0]
        rewrite, first_model = _REWRITES.get(variant), _FIRST_MODELS.get(variant, new_model)
        with chdir(folder):
            Path("params.yaml").write_text(preset_text(*runs[name]))
            if prepared != (
                wanted := (params.model_dump(include=_PREPROCESSING), params.graph.edges, rewrite)
            ):
                run("dvc", "repro", "retrieve", "encode")  # which also undoes an earlier rewrite
                if rewrite:
                    rewrite(params)
                prepared = wanted
            # In this process, since starting DVC and two stages is a sixth of a short run.
            shutil.rmtree(paths.MODEL, ignore_errors=True)
            with patch("kegcl.qa.steps._train.new_model", first_model):
                train.main(params)
            evaluate.main(params)
            write_json(result, [_result()])
    write_tables()


def _runs(data: Path) -> Iterator[tuple[str, tuple[str, dict[str, Any]]]]:
    for study, (preset, variants, seeds, _) in STUDIES.items():
        sources = {
            "questions": str(data / load_preset(preset).dataset),
            "conceptnet": str(data / "conceptnet/assertions-en.csv.gz"),
            "wiktionary": str(data / "wiktionary/wiktionary-en.jsonl.gz"),
        }
        for variant, changes in variants.items():
            for seed in range(MORE_SEEDS.get(f"{study}/{variant}", seeds)):
                name = f"{study}/{variant}-seed{seed}"
                yield name, (preset, changes | {"seed": seed, "sources": sources})


def _is_finished(result: Path, params: ModelParams) -> bool:
    """Under these very parameters. After a change of code, delete the result."""
    if not result.exists():
        return False
    stored = parse_run_record(result.read_bytes(), str(result)).params
    return stored.model_dump() == params.model_dump(include=set(ModelParams.model_fields))


def _copy_pipeline(folder: Path) -> None:
    """A copy, so that the checkout's own run stays as it is."""
    for name in ("kegcl", "stages", "encoders"):
        ignored = shutil.ignore_patterns("__pycache__")
        shutil.copytree(_ROOT / name, folder / name, ignore=ignored, dirs_exist_ok=True)
    for name in ("dvc.yaml", ".dvcignore"):
        shutil.copy(_ROOT / name, folder)
    (folder / "data/raw").mkdir(parents=True, exist_ok=True)
    if not (folder / ".dvc").exists():
        run("dvc", "init", "--no-scm", "--quiet", folder=folder)
        run("dvc", "config", "core.analytics", "false", folder=folder)


def _result() -> dict[str, Any]:
    """A run record, which `kegcl compare` reads, with the rest of the run's figures."""
    return json.loads(paths.RUN_RECORD.read_bytes())[0] | {
        "metrics": json.loads((paths.METRICS / "eval.json").read_bytes()),
        "dev_accuracy_by_epoch": pd.read_csv(paths.DEV_CURVE).dev_accuracy.tolist(),
        "hardware": hardware(),
    }


if __name__ == "__main__":
    tune_memory()
    show_messages()
    typer.run(main)
