"""What the studies that train from Python share: preparing seldom, and reading their records."""

import time
from collections.abc import Iterable, Iterator
from pathlib import Path

from filelock import FileLock

import kegcl
from benchmarks._study_tools import hardware, mean_and_spread, with_interval
from kegcl._io.cache import cache_folder
from kegcl._io.param_files import flat
from kegcl._runtime.messages import show_messages
from kegcl._runtime.source_files import module_files
from kegcl._runtime.stage import tune_memory
from kegcl.params import Params
from kegcl.qa._answering.answerer import Answerer
from kegcl.qa._api.prepared import PREPARATION_KEYS, Prepared, _is_among
from kegcl.qa._modeling.run_records import RunRecord, parse_run_record
from kegcl.qa._reporting.comparison import compare_runs
from kegcl.training.checkpoints import run_identity

#: `csqa-cpu`'s language model gives way to one that trains in minutes.
SMALL_MODEL = {
    "lm.name": "sentence-transformers/all-MiniLM-L6-v2",
    "lm.frozen_layers": 0,
    "lm.learning_rate": 1e-3,
}


def trained(params: Params) -> tuple[Answerer, Prepared]:
    """Input is prepared once for all processes, and kept in the cache."""
    settings = flat(params.model_dump(by_alias=True))
    decisive = {key: at for key, at in settings.items() if _is_among(key, PREPARATION_KEYS)}
    identity = run_identity([decisive], module_files(Prepared.__module__), {})
    folder = cache_folder() / "studies/prepared" / identity
    with FileLock(folder.with_suffix(".lock")):
        if not folder.exists():
            kegcl.prepare(params).save(folder)
    data = Prepared.load(folder)
    return kegcl.train(data, params.model_dump(by_alias=True)), data


def unfinished(names: Iterable[str], folder: Path) -> Iterator[tuple[str, int, Path]]:
    """For each name such as `plain-seed0` with no record: `plain`, 0, and where that goes."""
    tune_memory()
    show_messages()
    for name in names:
        if not (record := folder / f"{name}.json").exists():
            print(f"Running {name}", flush=True)
            start, (variant, _, seed) = time.perf_counter(), name.rpartition("-seed")
            yield variant, int(seed), record
            print(f"{name} took {time.perf_counter() - start:.0f} s on {hardware()}", flush=True)


def finished(folder: Path, variant: str) -> list[RunRecord]:
    files = sorted(folder.glob(f"{variant}-seed*.json"))
    return [parse_run_record(file.read_bytes(), file.stem) for file in files]


def accuracy(runs: list[RunRecord], split: str) -> str:
    (group,) = compare_runs(runs, split=split).groups
    return mean_and_spread(group.mean, group.spread)


def lead(runs: list[RunRecord], others: list[RunRecord], split: str) -> str:
    difference = compare_runs(others + runs, split=split).groups[-1].difference
    assert difference
    return with_interval(difference)


def knowledge_sources(data: Path) -> dict[str, str]:
    return {
        "sources.conceptnet": str(data / "conceptnet/assertions-en.csv.gz"),
        "sources.wiktionary": str(data / "wiktionary/wiktionary-en.jsonl.gz"),
    }
