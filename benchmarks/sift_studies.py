"""SIFT's runs on real data. Each result goes to metrics/studies/sift/ as it finishes.

Finished runs are skipped, and a stopped one resumes, so this can be stopped at any time.
"""

import json
from contextlib import chdir
from importlib import import_module
from pathlib import Path
from typing import Any

import typer

from benchmarks._sift_plan import CHOOSING, RESULTS, RUNS, SCORED, run_params
from benchmarks._study_tools import Data, Folder, Only, claimed, hardware
from benchmarks.sift_evidence import write_tables
from kegcl._io.files import write_json
from kegcl._runtime.messages import show_messages
from kegcl._runtime.stage import tune_memory
from kegcl.sift import paths
from kegcl.sift._analysis.efficiency import downsampled
from kegcl.sift._data.tasks import ANALYSED, Task
from kegcl.sift._graphs.parse_files import parse_files, read_parse_file, read_treebank
from kegcl.sift._modeling.predictions import load_predictions
from kegcl.sift._parsing.parser import Parser
from kegcl.sift._parsing.scores import interval, resampled_scores
from kegcl.sift.params import SiftParams

_FORMAT = {"format": "SIFT study run", "version": 1}


def main(data: Data, folder: Folder, only: Only = None) -> None:
    """Several of these commands at once, each with its own FOLDER, divide the runs between them."""
    data = data.resolve()
    folder.mkdir(parents=True, exist_ok=True)
    for name in claimed(list(RUNS), only):
        params, result = run_params(name, data), RESULTS / f"{name}.json"
        settings = params.model_dump(exclude={"sources", "download"})
        if result.exists() and _is_of(result, params):
            continue
        print(f"Running {name}", flush=True)
        stages, metrics = RUNS[name].stages, RUNS[name].metrics
        with chdir(folder):
            for stage in stages:
                if stage == "parse" and (size := RUNS[name].size):
                    _keep_few(size, params.seed)
                import_module(f"stages.sift.{stage}").main(params)
            found = {"metrics": _written(metrics)}
            found |= {"training": _written("train")} if "train" in stages else {}
            scored = "test" if RUNS[name].size else "dev"
            found |= {"predictions": _predictions(scored)} if "evaluate" in stages else {}
            found |= {"intervals": _parser_intervals(params)} if metrics == "parser" else {}
        write_json(result, _FORMAT | {"params": settings, "hardware": hardware()} | found)
    write_tables(data)


def _written(metrics: str) -> dict[str, Any]:
    return json.loads(Path(paths.METRICS, f"{metrics}.json").read_bytes())


def _is_of(result: Path, params: SiftParams) -> bool:
    """A key that is newer than the result counts with its default."""
    stored = json.loads(result.read_bytes())["params"]
    return SiftParams(**stored, sources=params.sources, download=params.download) == params


def _keep_few(size: int, seed: int) -> None:
    """The scored part of dev becomes the test split, so that it plays no part in training."""
    task = downsampled(Task.load(paths.EXAMPLES), size, seed)
    dev = task.split("dev")
    test = [each._replace(split="test") for each in dev[SCORED]]
    task._replace(examples=task.split("train") + dev[CHOOSING] + test).save(paths.EXAMPLES)


def _predictions(scored: str) -> dict[str, Any]:
    """Class numbers or values, as one text for each split. The labels stay with the data."""
    classes = Task.load(paths.EXAMPLES).classes
    return {
        split: " ".join(
            str(classes.index(row["prediction"])) if classes else f"{float(row['prediction']):.3f}"
            for row in load_predictions(paths.PREDICTIONS, split)
        )
        for split in (scored, *ANALYSED)
    }


def _parser_intervals(params: SiftParams) -> dict[str, Any]:
    """Of the labelled score, on each split and each file of official graphs."""
    trees = params.formalism == "syntax"
    splits = read_treebank(Path(params.sources.syntax if trees else params.sources.dm), trees=trees)
    del splits["train"]
    for path in [] if trees else parse_files(Path(params.sources.gold_dm)):
        splits[path.name] = list(read_parse_file(path))
    parser = Parser.load(paths.PARSER)
    return {
        name: {"sentences": len(gold)}
        | interval(resampled_scores(gold, parser.parse_words(gold))["labelled"])
        for name, gold in splits.items()
    }


if __name__ == "__main__":
    tune_memory()
    show_messages()
    typer.run(main)
