"""Comparing groups of runs that differ only in their seeds."""

import json
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from statistics import fmean, stdev
from typing import Any, NamedTuple, cast

import numpy as np

from kegcl._io.param_files import flat
from kegcl.errors import KegclError
from kegcl.params import ModelParams
from kegcl.qa._modeling.run_records import RunRecord
from kegcl.training.statistics import Difference, paired_difference, paired_metric_difference

_VALUE_WIDTH, _LABEL_WIDTH = 28, 90
_STORES = {
    "sources.conceptnet": "graph",
    "sources.wiktionary": "glossary",
    "sources.corpus": "corpus",
    "sources.task": "training set",
    "sources.parses": "set of parses",
}


class Measured(NamedTuple):
    """What a run has in place of `Marks`, where its metric is no mean over examples."""

    questions: str
    name: str
    metric: Callable[[np.ndarray, np.ndarray], float]
    truth: tuple[float, ...]
    predicted: tuple[float, ...]


class Group(NamedTuple):
    label: str
    #: The parameters that differ from the baseline's.
    changes: dict[str, Any]
    # A value for each run, in order of seed.
    runs: list[str]
    seeds: list[int]
    accuracies: list[float]
    mean: float
    #: The standard deviation between seeds. None for one seed.
    spread: float | None
    #: From the baseline. None for the baseline itself.
    difference: Difference | None


class Comparison(NamedTuple):
    dataset: str
    split: str
    questions: int
    #: The baseline comes first.
    groups: list[Group]


def compare_runs(runs: Sequence[RunRecord], *, split: str = "dev") -> Comparison:
    """The first run's group is the baseline."""
    _check_questions(runs, split)
    groups = _grouped(runs)
    summaries = [_summary(group, groups[0], split) for group in groups]
    # Equal parameters with other results, as after a change of code, go by their runs' names.
    labels = [each.label for each in summaries]
    named = [
        each._replace(label=f"{each.label} ({_shortened(', '.join(each.runs), 40)})".lstrip())
        if labels.count(each.label) > 1
        else each
        for each in summaries
    ]
    named[0] = named[0]._replace(label=f"baseline {named[0].label}".rstrip())
    return Comparison(_dataset(runs[0]), split, len(_values(runs[0], split)), named)


def with_names(
    comparison: Comparison, runs: Sequence[RunRecord], names: Mapping[str, Sequence[RunRecord]]
) -> Comparison:
    """Each name becomes the label of the group that has its runs."""
    groups = list(comparison.groups)
    for name, meant in names.items():
        alike = {run.name for run in runs if any(_is_repeat(run, each) for each in meant)}
        rows = [at for at, group in enumerate(groups) if alike & {*group.runs}]
        if len(rows) != 1:
            raise KegclError(f"--name: the runs for {name!r} are in {len(rows)} rows, not in one")
        groups[rows[0]] = groups[rows[0]]._replace(label=name)
    return comparison._replace(groups=groups)


def metric_name(runs: Sequence[RunRecord], split: str) -> str:
    return getattr(runs[0].splits[split], "name", "accuracy")


def untrained_similarity(runs: Sequence[RunRecord], split: str) -> float | None:
    """Under the baseline's sentence encoder, if any run with that encoder recorded it."""
    if not isinstance(runs[0].params, ModelParams):
        return None
    alike = (
        run
        for run in runs
        if run.params.sentence_encoder.name == runs[0].params.sentence_encoder.name
    )
    recorded = (run.splits[split].untrained_similarity for run in alike)
    return next((each for each in recorded if each is not None), None)


def _check_questions(runs: Sequence[RunRecord], split: str) -> None:
    for run in runs:
        if split not in run.splits:
            raise KegclError(f"{run.name} has no {split} questions with answers")
        own, first = run.splits[split], runs[0].splits[split]
        if (own.questions, len(_values(run, split))) != (
            first.questions,
            len(_values(runs[0], split)),
        ):
            raise KegclError(
                f"{run.name} ({_dataset(run)}) and {runs[0].name} ({_dataset(runs[0])}) "
                f"have different {split} questions; name the runs to compare"
            )


def _grouped(runs: Sequence[RunRecord]) -> list[list[RunRecord]]:
    """A run joins the first group of its parameters that lacks its seed. Repeats count once."""
    groups: list[list[RunRecord]] = []
    for at, run in enumerate(runs):
        if any(_is_repeat(run, earlier) for earlier in runs[:at]):
            continue
        for group in groups:
            if _settings(group[0]) == _settings(run) and run.params.seed not in _seeds(group):
                group.append(run)
                break
        else:
            groups.append([run])
    return [sorted(group, key=lambda run: run.params.seed) for group in groups]


def _summary(group: list[RunRecord], baseline: list[RunRecord], split: str) -> Group:
    marks, usual = _marks(group, split), _settings(baseline[0])
    changes = {key: value for key, value in _settings(group[0]).items() if value != usual.get(key)}
    accuracies, difference = marks.mean(axis=1).tolist(), None
    paired: Callable[..., Difference] = paired_difference
    if isinstance(found := cast(Any, group[0].splits[split]), Measured):
        truth = np.array(found.truth)
        accuracies = [found.metric(truth, each) for each in marks]
        paired = partial(paired_metric_difference, found.metric, truth)
    if group is not baseline:
        same_seeds = _seeds(group) == _seeds(baseline)
        difference = paired(marks, _marks(baseline, split), same_seeds=same_seeds)
    return Group(
        label=_label(changes, usual),
        changes=changes,
        runs=[run.name for run in group],
        seeds=_seeds(group),
        accuracies=accuracies,
        mean=fmean(accuracies),
        spread=stdev(accuracies) if len(group) > 1 else None,
        difference=difference,
    )


def _seeds(group: list[RunRecord]) -> list[int]:
    return [run.params.seed for run in group]


def _marks(group: list[RunRecord], split: str) -> np.ndarray:
    return np.array([_values(run, split) for run in group])


def _values(run: RunRecord, split: str) -> Sequence[float]:
    """For each question, whether it was right, or else what was predicted."""
    found: Any = run.splits[split]
    return found.predicted if isinstance(found, Measured) else [*map(float, found.correct)]


def _dataset(run: RunRecord) -> str:
    """A run of SIFT has its own kind of parameters."""
    params: Any = run.params
    return params.dataset if isinstance(params, ModelParams) else params.task


def _is_repeat(run: RunRecord, other: RunRecord) -> bool:
    return run._replace(name=other.name) == other


def _settings(run: RunRecord) -> dict[str, Any]:
    sources = {"sources": {"format": "1"} | run.sources}
    # A temperature changes no answer.
    ignored: Any = {"seed": True, "scorer": {"calibrated"}}
    return flat(run.params.model_dump(by_alias=True, exclude=ignored) | sources)


def _label(changes: dict[str, Any], usual: dict[str, Any]) -> str:
    # A store's checksum also changes with how its source was read, and then tells nothing more.
    is_explained = {
        "sources.conceptnet": any(
            key.startswith(("knowledge.", "graph.edges", "graph.noise")) for key in changes
        ),
        "sources.wiktionary": "knowledge.columns" in changes,
        "sources.corpus": "context.sentences" in changes,
        "sources.parses": any(
            key.startswith(("model", "parsing.", "sources.task")) for key in changes
        ),
    }
    if "sources.format" in changes:
        is_explained = dict.fromkeys(is_explained, True)
    shown = (key for key in changes if not is_explained.get(key))
    label = " ".join(_change(key, changes[key], usual.get(key)) for key in shown)
    return _shortened(label, _LABEL_WIDTH)


def _change(key: str, value: Any, usual: Any) -> str:
    if key == "sources.format":
        return f"preprocessing of model format {value}"
    if key.startswith("sources."):
        return f"another {_STORES.get(key, 'source')} ({value})"
    text = _as_typed(value)
    if isinstance(value, list) and len(text) > _VALUE_WIDTH:
        steps = [f"+{each}" for each in value if each not in usual]
        steps += [f"-{each}" for each in usual if each not in value]
        return f"{key}({_shortened(','.join(steps) or 'reordered', _VALUE_WIDTH)})"
    return f"{key}={_shortened(text, 2 * _VALUE_WIDTH)}"


def _shortened(text: str, width: int) -> str:
    """Its end stays, where paths and lists tend to differ."""
    return text if len(text) <= width else f"{text[: width // 2]}…{text[1 - width // 2 :]}"


def _as_typed(value: Any) -> str:
    """As `dvc exp run -S` takes it."""
    if isinstance(value, float):
        return f"{value:g}"
    if isinstance(value, dict):
        value = {key: each for key, each in value.items() if each is not None}
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
