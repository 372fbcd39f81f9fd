"""Which runs SIFT's study consists of, and where their results are."""

from pathlib import Path
from typing import Any, NamedTuple

from benchmarks import _study_plan
from kegcl.sift.params import SiftParams
from kegcl.sift.presets import load_sift_preset

RESULTS = _study_plan.RESULTS / "sift"
_ALL = {"lm": 3, "sift": 3, "light": 3, "syntax": 3}
#: How many, by task and model.
SEEDS = {"rte": _ALL, "cola": _ALL, "stsb": {"lm": 1, "sift": 1}, "mnli": {"lm": 3, "sift": 1}}
SIZES = (500, 1500, 4500)
#: The language model that the preset's was chosen over, and the tasks that they were tried on.
RIVAL_LM = {"name": "sentence-transformers/all-MiniLM-L6-v2", "pooling": "mean"}
RIVAL_TASKS = ("rte", "cola")


class _BaseSetting(NamedTuple):
    task: str
    #: How many training examples it keeps, if not all.
    size: int | None
    seeds: int
    epochs: int
    batch_size: int


#: With RoBERTa-base. Small batches give few examples more steps, at no more cost on a CPU.
BASE_SETTINGS = {
    "mnli-500": _BaseSetting("mnli", 500, seeds=3, epochs=5, batch_size=8),
    "mnli-1500": _BaseSetting("mnli", 1500, seeds=3, epochs=3, batch_size=8),
    "cola": _BaseSetting("cola", None, seeds=1, epochs=3, batch_size=16),
}
BASE_MODELS: dict[str, dict[str, Any]] = {
    "lm": {"model": "lm"},
    "sift": {},
    "shuffled": {"graph.shuffled": True},
}
#: With few training examples, the parts of dev that choose the epoch and that are scored.
#: They share no example. Scoring all of dev would take longer than training.
CHOOSING, SCORED = slice(0, None, 40), slice(1, None, 5)
#: Two runs that differ in `graph.learning_rate` alone.
RATE_TRIAL, RIVAL_RATE_TRIAL = "base/mnli-500-sift-seed0", "base/rival-rate"
_BASE = {
    "lm.name": "FacebookAI/roberta-base",
    "lm.lora_rank": 16,
    "lm.learning_rate": 3e-4,
    "graph.width": 256,
    "graph.learning_rate": 3e-4,
}

_PARSED = ("download", "read_task", "train_parser", "parse")
_SOURCES = {
    "task": "glue",
    "dm": "dm/derived",
    "syntax": "ud",
    "gold_dm": "dm/gold",
    "hans": "hans/heuristics_evaluation_subset.txt",
    "diagnostics": "glue/diagnostic",
}


class _Run(NamedTuple):
    #: To the `cpu` preset.
    changes: dict[str, Any]
    stages: tuple[str, ...]
    #: The file of metrics/sift that holds its result.
    metrics: str
    #: How many training examples it keeps, if not all.
    size: int | None = None


RUNS = {
    "parser/dm": _Run({}, ("train_parser",), "parser"),
    "parser/syntax": _Run({"model": "syntax"}, ("train_parser",), "parser"),
    **{
        f"{task}/{model}-seed{seed}": _Run(
            {"task": task, "model": model, "seed": seed}, (*_PARSED, "train", "evaluate"), "eval"
        )
        for task, models in SEEDS.items()
        for model, seeds in models.items()
        for seed in range(seeds)
    },
    **{
        f"mnli/efficiency-{size}": _Run(
            {"task": "mnli", "analyses": {"sizes": [size]}}, (*_PARSED, "efficiency"), "efficiency"
        )
        for size in SIZES
    },
    **{
        f"{task}/rival-lm-seed0": _Run(
            {"task": task, "model": "lm", "lm": RIVAL_LM}, (*_PARSED, "train", "evaluate"), "eval"
        )
        for task in RIVAL_TASKS
    },
    **{
        f"base/{setting}-{model}-seed{seed}": _Run(
            _BASE
            | changes
            | {"task": task, "seed": seed, "train.epochs": epochs, "train.batch_size": batch_size},
            (*_PARSED, "train", "evaluate"),
            "eval",
            size,
        )
        for setting, (task, size, seeds, epochs, batch_size) in BASE_SETTINGS.items()
        for model, changes in BASE_MODELS.items()
        for seed in range(seeds)
    },
    "parser/probe": _Run({"analyses": {"probe": True}}, ("probe",), "probe"),
}
RUNS[RIVAL_RATE_TRIAL] = RUNS[RATE_TRIAL]._replace(
    changes=RUNS[RATE_TRIAL].changes | {"graph.learning_rate": 3e-5}
)


def run_params(name: str, data: Path) -> SiftParams:
    sources = {key: str(data / path) for key, path in _SOURCES.items()}
    return load_sift_preset("cpu", RUNS[name].changes | {"sources": sources})
