"""Rewrite the tables of docs/sift-results.md from metrics/studies/sift and the data's labels."""

import json
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import typer

from benchmarks._sift_plan import (
    BASE_MODELS,
    BASE_SETTINGS,
    RATE_TRIAL,
    RESULTS,
    RIVAL_RATE_TRIAL,
    RIVAL_TASKS,
    SCORED,
    SEEDS,
    SIZES,
    run_params,
)
from benchmarks._study_tools import Data, mean_and_spread, with_interval, with_tables
from kegcl._io.files import write_text
from kegcl._io.markdown import markdown_table, points
from kegcl.sift._data.glue import CATEGORIES, LAYOUTS, read_diagnostics, read_glue, read_hans
from kegcl.sift._modeling.metrics import METRICS
from kegcl.training.statistics import paired_metric_difference

PAGE = Path(__file__).parents[1] / "docs/sift-results.md"
_DIFFERENCE = "from `lm`, with its interval"
_SCORES = ("labelled", "unlabelled", "exact_match", "labelled_from_text")

_Rows = Iterator[list[str]]


def write_tables(data: Data) -> None:
    write_text(PAGE, current_page(data))


def current_page(data: Path) -> str:
    scores = [each.replace("_", " ") for each in _SCORES]
    both = ["`lm`", "`sift`", _DIFFERENCE]
    analysed = [*both, "`lm` over its seeds"]
    tables: dict[str, tuple[list[str], Callable[[], _Rows]]] = {
        "lms": (["language model", "pooling", *map(_title, RIVAL_TASKS)], _language_models),
        "parsers": (["graphs", "split", "sentences", *scores], _parsers),
        "tasks": (["task", "model", "seeds", "dev", _DIFFERENCE], partial(_tasks, data)),
        "hans": (["heuristic", "label", *analysed], partial(_hans, data)),
        "diagnostics": (["category", *analysed], partial(_diagnostics, data)),
        "efficiency": (["training pairs", *both], _efficiency),
        "base": (
            ["task", "training examples", "seeds", *both, "shuffled", "`sift` from shuffled"],
            partial(_base, data),
        ),
        "base_runs": (
            ["task", "training examples", "seed", "`lm`", "`sift`", "shuffled"],
            _base_runs,
        ),
        "rates": (["`graph.learning_rate`", "accuracy on the pairs that choose"], _rates),
        "probe": (["graphs", "score", "probe", "ceiling", "gap, with its interval"], _probe),
    }

    def table(name: str) -> str:
        header, rows = tables[name]
        return markdown_table(header, found) if (found := list(rows())) else "Not run yet.\n"

    return with_tables(PAGE, table)


def _result(name: str, part: str = "metrics") -> dict[str, Any]:
    path = RESULTS / f"{name}.json"
    return json.loads(path.read_bytes())[part] if path.exists() else {}


def _predicted(task: str, model: str, split: str) -> dict[int, np.ndarray]:
    """By seed."""
    seeds = range(SEEDS[task][model])
    runs = {seed: _result(f"{task}/{model}-seed{seed}", "predictions") for seed in seeds}
    kind = int if LAYOUTS[task].classes else float
    return {seed: np.array(each[split].split(), kind) for seed, each in runs.items() if each}


def _paired(task: str, model: str, split: str) -> np.ndarray:
    """[lm and model, the seeds that both have, examples]."""
    sides = [_predicted(task, each, split) for each in ("lm", model)]
    return np.array([[side[seed] for seed in sides[0] if seed in sides[1]] for side in sides])


def _cells(metric: str, truth: Sequence[Any], sides: np.ndarray) -> list[str]:
    """Each side's score over seeds, and their difference."""
    score, known = METRICS[metric], np.array(truth)
    scores = np.array([[score(known, row) for row in side] for side in sides])
    spread = [each.std(ddof=1) if len(each) > 1 else None for each in scores]
    difference = paired_metric_difference(score, known, sides[1], sides[0])
    return [*map(mean_and_spread, scores.mean(axis=1), spread), with_interval(difference)]


def _analysed(metric: str, truth: Sequence[Any], sides: np.ndarray, lm: np.ndarray) -> list[str]:
    """The cells, and how far the seed alone moves the score of `lm`: [seeds, examples]."""
    scores = [METRICS[metric](np.array(truth), row) for row in lm]
    return [*_cells(metric, truth, sides), f"{points(min(scores))} to {points(max(scores))}"]


def _title(task: str) -> str:
    return f"{LAYOUTS[task].folder}, {LAYOUTS[task].metrics[0]}"


def _language_models() -> _Rows:
    for model in ("lm", "rival-lm"):
        runs = {task: f"{task}/{model}-seed0" for task in RIVAL_TASKS}
        if all(map(_result, runs.values())):
            lm = _result(runs[RIVAL_TASKS[0]], "params")["lm"]
            scores = (_result(run)["dev"][LAYOUTS[task].metrics[0]] for task, run in runs.items())
            yield [lm["name"].split("/")[-1], lm["pooling"], *map(points, scores)]


def _parsers() -> _Rows:
    for formalism in ("dm", "syntax"):
        if found := _result(f"parser/{formalism}"):
            for split, extent in _result(f"parser/{formalism}", "intervals").items():
                scores = found.get(split) or found["gold"][split]
                labelled, *others = (points(scores[name]) for name in _SCORES)
                labelled += f" ({points(extent['low'])} to {points(extent['high'])})"
                yield [formalism, split, f"{extent['sentences']:,}", labelled, *others]


def _tasks(data: Path) -> _Rows:
    for task, models in SEEDS.items():
        layout, dev = LAYOUTS[task], read_glue(task, data / "glue").split("dev")
        truth = [(layout.classes.index if layout.classes else float)(str(e.label)) for e in dev]
        for model in models:
            if (sides := _paired(task, model, "dev")).size:
                _, score, difference = _cells(layout.metrics[0], truth, sides)
                seeds = str(sides.shape[1])
                yield [_title(task), f"`{model}`", seeds, score, difference * (model != "lm")]


def _hans(data: Path) -> _Rows:
    if (sides := _paired("mnli", "sift", "hans")).size:
        examples = read_hans(Path(run_params("mnli/sift-seed0", data).sources.hans))
        cases = [(each.groups[0], str(each.label)) for each in examples]
        entailment = LAYOUTS["mnli"].classes.index("entailment")
        entails, lm = sides == entailment, _paired("mnli", "lm", "hans")[0] == entailment
        for case in sorted(set(cases)):
            own = [at for at, each in enumerate(cases) if each == case]
            truth = [case[1] == "entailment"] * len(own)
            yield [*case, *_analysed("accuracy", truth, entails[..., own], lm[:, own])]


def _diagnostics(data: Path) -> _Rows:
    if (sides := _paired("mnli", "sift", "diagnostics")).size:
        examples = read_diagnostics(Path(run_params("mnli/sift-seed0", data).sources.diagnostics))
        lm = _paired("mnli", "lm", "diagnostics")[0]
        for category in CATEGORIES:
            own = [at for at, each in enumerate(examples) if category in each.groups]
            truth = [LAYOUTS["mnli"].classes.index(str(examples[at].label)) for at in own]
            yield [category, *_analysed("matthews", truth, sides[..., own], lm[:, own])]


def _efficiency() -> _Rows:
    for size in SIZES:
        if found := _result(f"mnli/efficiency-{size}").get(str(size)):
            sides = (found[each] for each in ("lm", "sift"))
            scores = (mean_and_spread(each["mean"], each["std"]) for each in sides)
            yield [f"{size:,}", *scores, with_interval(list(found["difference"].values()))]


def _whole_seeds(setting: str) -> Iterator[tuple[int, list[str]]]:
    """Each seed in which every model has been run, and the names of those runs."""
    for seed in range(BASE_SETTINGS[setting].seeds):
        runs = [f"base/{setting}-{model}-seed{seed}" for model in BASE_MODELS]
        if all(map(_result, runs)):
            yield seed, runs


def _base(data: Path) -> _Rows:
    for setting, (task, size, *_) in BASE_SETTINGS.items():
        whole = [[_result(run, "predictions") for run in runs] for _, runs in _whole_seeds(setting)]
        if not whole:
            continue
        layout, dev = LAYOUTS[task], read_glue(task, data / "glue").split("dev")
        truth = [layout.classes.index(str(each.label)) for each in (dev[SCORED] if size else dev)]
        texts = [[run["test" if size else "dev"].split() for run in each] for each in whole]
        sides = np.array(texts, int).swapaxes(0, 1)  # [lm, sift and shuffled, seeds, examples]
        shuffled, _, gain = _cells(layout.metrics[0], truth, sides[[2, 1]])
        cells = _cells(layout.metrics[0], truth, sides[:2])
        yield [
            _title(task),
            f"{size:,}" if size else "all",
            str(len(whole)),
            *cells,
            shuffled,
            gain,
        ]


def _base_runs() -> _Rows:
    """Each run's score, and the epoch that it kept."""
    for setting, (task, size, *_) in BASE_SETTINGS.items():
        split, metric = "test" if size else "dev", LAYOUTS[task].metrics[0]
        for seed, runs in _whole_seeds(setting):
            scores = [points(_result(run)[split][metric]) for run in runs]
            epochs = [_result(run, "training")["best_epoch"] for run in runs]
            cells = map("{} ({})".format, scores, epochs)
            yield [_title(task), f"{size:,}" if size else "all", str(seed), *cells]


def _rates() -> _Rows:
    for run in (RATE_TRIAL, RIVAL_RATE_TRIAL):
        if found := _result(run):
            rate = _result(run, "params")["graph"]["learning_rate"]
            yield [f"{rate:.0e}", points(found["dev"]["accuracy"])]


def _probe() -> _Rows:
    for formalism, found in _result("parser/probe").items():
        for score, gap in found["gap"].items():
            sides = (points(found[side][score]) for side in ("probe", "ceiling"))
            yield [formalism, score.replace("_", " "), *sides, with_interval(list(gap.values()))]


if __name__ == "__main__":
    typer.run(write_tables)
