"""Runs that test each part of the method. Each result goes to metrics/studies/ as it finishes.

Finished runs are skipped, and a stopped one resumes, so this can be stopped at any time.
"""

import json
import platform
import shutil
from collections.abc import Iterator, Mapping
from fnmatch import fnmatch
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd
import torch
import typer

from benchmarks._processes import run
from kegcl import paths
from kegcl.artifacts import write_json
from kegcl.params import ModelParams
from kegcl.presets import load_preset, preset_text
from kegcl.qa.run_records import parse_run_record

_ROOT = Path(__file__).parents[1]
_RESULTS = _ROOT / "metrics/studies"

_ALONE = {"graph": {"encoder": "none"}}
_COUNTING = {"graph": {"encoder": "edge_count"}}
_CONTROLS: dict[str, dict[str, Any]] = {
    "full": {},
    "lm-alone": _ALONE,
    "edge-count": _COUNTING,
    "shuffled": {"graph": {"shuffled": True}},
    "lambda-0": {"lambda": 0.0},
    "lambda-0.2": {"lambda": 0.2},
    "lambda-0.5": {"lambda": 0.5},
    "uniform-augmentation": {"augment": {"adaptive": False}},
    "no-hard-negatives": {"contrast": {"hard_negative_weight": 0.0}},
    "no-scattering": {"graph": {"scatter_edges": False}},
    "no-descriptions": {"context": {"max_description_tokens": 0}},
}


class _Study(NamedTuple):
    preset: str
    variants: Mapping[str, dict[str, Any]]
    seeds: int


_STUDIES = {
    "controls": _Study("csqa-sweep", _CONTROLS, 3),
    "csqa": _Study("csqa-cpu", {"full": {}, "lm-alone": _ALONE, "edge-count": _COUNTING}, 1),
    "obqa": _Study("obqa-cpu", {"full": {}, "lm-alone": _ALONE}, 1),
}


def main(data: Path, folder: Path, only: str = "*") -> None:
    """DATA is the folder of real data, and the runs work in FOLDER. ONLY is a pattern of names.

    Give each of several commands at once its own FOLDER and pattern, such as 'controls/*-seed0'.
    """
    _copy_pipeline(folder)
    for name, preset, changes in _runs(data.resolve()):
        result = _RESULTS / f"{name}.json"
        if not fnmatch(name, only) or _is_finished(result, load_preset(preset, changes)):
            continue
        print(f"Running {name}", flush=True)
        (folder / "params.yaml").write_text(preset_text(preset, changes))
        run("dvc", "repro", folder=folder)
        write_json(result, [_result(folder)])


def _runs(data: Path) -> Iterator[tuple[str, str, dict[str, Any]]]:
    for study, (preset, variants, seeds) in _STUDIES.items():
        sources = {
            "questions": str(data / load_preset(preset).dataset),
            "conceptnet": str(data / "conceptnet/assertions-en.csv.gz"),
            "wiktionary": str(data / "wiktionary/wiktionary-en.jsonl.gz"),
        }
        for variant, changes in variants.items():
            for seed in range(seeds):
                name = f"{study}/{variant}-seed{seed}"
                yield name, preset, changes | {"seed": seed, "sources": sources}


def _is_finished(result: Path, params: ModelParams) -> bool:
    """Under these very parameters. After a change of code, delete the result."""
    if not result.exists():
        return False
    stored = parse_run_record(result.read_bytes(), str(result)).params
    return stored.model_dump() == params.model_dump(include=set(ModelParams.model_fields))


def _copy_pipeline(folder: Path) -> None:
    """A copy, so that the checkout's own run stays as it is and its code can be edited."""
    for name in ("kegcl", "stages"):
        ignored = shutil.ignore_patterns("__pycache__")
        shutil.copytree(_ROOT / name, folder / name, ignore=ignored, dirs_exist_ok=True)
    shutil.copy(_ROOT / "dvc.yaml", folder)
    (folder / "data/raw").mkdir(parents=True, exist_ok=True)
    if not (folder / ".dvc").exists():
        run("dvc", "init", "--no-scm", "--quiet", folder=folder)
        run("dvc", "config", "core.analytics", "false", folder=folder)


def _result(folder: Path) -> dict[str, Any]:
    """A run record, which `kegcl compare` reads, with the rest of the run's figures."""
    return json.loads((folder / paths.RUN_RECORD).read_bytes())[0] | {
        "metrics": json.loads((folder / paths.METRICS / "eval.json").read_bytes()),
        "dev_accuracy_by_epoch": pd.read_csv(folder / paths.DEV_CURVE).dev_accuracy.tolist(),
        "hardware": _hardware(),
    }


def _hardware() -> str:
    if torch.cuda.is_available():
        return torch.cuda.get_device_name()
    features = torch.cpu.get_capabilities()
    name = features.get("cpu_name") or platform.machine()
    return f"{name}, {torch.backends.cpu.get_cpu_capability()}, {torch.get_num_threads()} thread(s)"


if __name__ == "__main__":
    typer.run(main)
