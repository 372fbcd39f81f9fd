"""SIFT's sample, with parameters that make it quick."""

from contextlib import chdir
from importlib import import_module

from kegcl._io.param_files import with_changes
from kegcl.sift.presets import load_sift_preset
from tests.imports import ROOT

SAMPLE = ROOT / "data/sift/sample"
TO_EVALUATE = "download read_task train_parser parse train evaluate"


def tiny_changes(tiny_lm, **changes):
    sources = {name: name for name in ("task", "dm", "syntax")}
    sources |= {name: f"{name}.tsv" for name in ("hans", "diagnostics")}
    quick = {"epochs": 1, "batch_size": 32, "precision": "float32"}
    tiny = {
        "sources": {key: str(SAMPLE / name) for key, name in sources.items()},
        "parser": {
            "lm": {"name": tiny_lm, "learning_rate": 3e-3},
            "arc_width": 32,
            "label_width": 16,
            "learning_rate": 2e-2,
            "train": quick | {"epochs": 3, "batch_size": 8},
        },
        "lm": {"name": tiny_lm},
        "graph": {"width": 8, "bases": 3},
        "train": quick,
    }
    return with_changes(tiny, changes)


def tiny_params(tiny_lm, **changes):
    return load_sift_preset("sample", tiny_changes(tiny_lm, **changes))


def run_sift(folder, params, names=TO_EVALUATE):
    with chdir(folder):
        for name in names.split():
            import_module(f"stages.sift.{name}").main(params)
    return folder
