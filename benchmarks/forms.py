"""Whether contrast, definitions and the other forms help a finetuned model, and where.

Each result goes to metrics/forms/ as it finishes, and finished runs are skipped. `explore` scores
dev alone. `confirm` scores test too, on fresh seeds, and is for one chosen form.
"""

from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path
from typing import Any

import typer

import kegcl
from benchmarks._study_tools import Data, Only, claimed, mean_and_spread, with_interval
from kegcl._io.markdown import markdown_table
from kegcl._runtime.messages import show_messages
from kegcl._runtime.stage import tune_memory
from kegcl.cli._compare import comparison_lines
from kegcl.qa._api.evaluation import _on_prepared
from kegcl.qa._api.prepared import PREPARATION_KEYS, differences
from kegcl.qa._api.question_sets import unsplit_rows
from kegcl.qa._modeling.run_records import RunRecord, parse_run_record, write_run_record
from kegcl.qa._reporting.comparison import compare_runs

RESULTS = Path(__file__).parents[1] / "metrics/forms"

#: `csqa-cpu`, with a language model that trains in minutes, and with no contrast.
_RECIPE = {
    "lambda": 0.0,
    "lm.name": "sentence-transformers/all-MiniLM-L6-v2",
    "lm.frozen_layers": 0,
    "lm.learning_rate": 1e-3,
}
_SETTINGS: dict[str, dict[str, Any]] = {
    "labels-5": {"train.label_share": 0.05, "train.epochs": 5},
    "labels-20": {"train.label_share": 0.2, "train.epochs": 3},
    "all": {},
    "noise": {"graph.noise": 0.33},
}
_BASELINE = "plain"
_BOLDER = {"augment.keep_question": False, "augment.node_drop": 0.4, "augment.edge_drop": 0.4}
_FORMS: dict[str, dict[str, Any]] = {
    _BASELINE: {},
    "views": {"lambda": 0.1},
    "bolder-views": {"lambda": 0.1} | _BOLDER,
    "text": {"lambda": 0.1, "contrast.form": "text"},
    "right": {"lambda": 0.3, "contrast.form": "right"},
    "connecting": {"lambda": 0.3, "contrast.form": "connecting"},
    "pretraining": {"contrast.pretraining_epochs": 1},
    "token-attention": {"graph.token_attention": True},
    "relation-messages": {"graph.relation_messages": True},
    "type-vectors": {"graph.type_vectors": True},
    "types-for-scattering": {"graph.type_vectors": True, "graph.scatter_edges": False},
    "no-fusion": {"graph.fusion": False},
    # Without descriptions, the sense plays no part.
    "descriptions": {"context.max_description_tokens": 32, "describe.sense": "context"},
    "definitions": {"retrieve.definitions": True},
}
_FRESH_SEEDS = range(100, 105)

app = typer.Typer()


@app.command()
def explore(data: Data, only: Only = None, seeds: int = 3) -> None:
    """A run's name is like labels-5/right-seed0. Those with all labels also score OpenBookQA."""
    names = [f"{at}/{form}-seed{n}" for at in _SETTINGS for form in _FORMS for n in range(seeds)]
    _run(data, claimed(names, only), RESULTS, ["dev"])


@app.command()
def confirm(data: Data, setting: str, form: str) -> None:
    """FORM and the plain model, in one SETTING."""
    if setting not in _SETTINGS or form not in _FORMS:
        raise SystemExit(f"the settings are {', '.join(_SETTINGS)}; the forms, {', '.join(_FORMS)}")
    names = [f"{setting}/{each}-seed{seed}" for each in (_BASELINE, form) for seed in _FRESH_SEEDS]
    _run(data, claimed(names, None), RESULTS / "confirmed", ["dev", "test"])
    runs = [run for each in (_BASELINE, form) for run in _finished(f"confirmed/{setting}", each)]
    for split in runs[0].splits:
        print(*comparison_lines(compare_runs(runs, split=split)), "", sep="\n")


@app.command()
def table() -> None:
    """The plain model's dev accuracy, and each form's difference from it with its interval."""
    print(explored(), end="")


def explored() -> str:
    columns = {name: (name, "dev") for name in _SETTINGS} | {"OpenBookQA": ("all", "transfer")}
    columns = {name: each for name, each in columns.items() if _finished(each[0], _BASELINE)}
    rows = ([f"`{form}`", *(_cell(form, *each) for each in columns.values())] for form in _FORMS)
    return markdown_table(["form", *columns], rows)


def _cell(form: str, setting: str, split: str) -> str:
    if not (runs := _finished(setting, form)):
        return "not run"
    own = compare_runs(_finished(setting, _BASELINE) + runs, split=split).groups[-1]
    figure = own.difference and with_interval(own.difference)
    return f"{figure or mean_and_spread(own.mean, own.spread)}, n = {len(runs)}"


def _finished(setting: str, form: str) -> list[RunRecord]:
    files = sorted(RESULTS.glob(f"{setting}/{form}-seed*.json"))
    return [parse_run_record(file.read_bytes(), file.stem) for file in files]


def _run(data: Path, names: Iterable[str], folder: Path, splits: list[str]) -> None:
    tune_memory()
    show_messages()
    prepared = None
    for name in (each for each in names if not (folder / f"{each}.json").exists()):
        print(f"Running {name}", flush=True)
        setting, _, rest = name.partition("/")
        form, _, seed = rest.rpartition("-seed")
        changes = _RECIPE | _SETTINGS[setting] | _FORMS[form] | {"seed": int(seed)}
        params = kegcl.load_preset("csqa-cpu", changes | _sources(data))
        if prepared is None or differences(prepared.params, params, PREPARATION_KEYS):
            prepared = kegcl.prepare(params)
        model = kegcl.train(prepared, params.model_dump(by_alias=True))
        scored = {split: _on_prepared(model, prepared, split)[0] for split in splits}
        if setting == "all":
            scored["transfer"] = model._predictor.rows(_other_set(data))
        write_run_record(folder / f"{name}.json", model._folder, scored)


def _sources(data: Path) -> dict[str, str]:
    return {
        "sources.questions": str(data / "csqa"),
        "sources.conceptnet": str(data / "conceptnet/assertions-en.csv.gz"),
        "sources.wiktionary": str(data / "wiktionary/wiktionary-en.jsonl.gz"),
    }


@lru_cache
def _other_set(data: Path) -> list[Any]:
    params = kegcl.load_preset("obqa")
    rows = unsplit_rows(kegcl.read_questions(data / "obqa", params), "questions", params.questions)
    return [row for row in rows if row.question.split == "dev"]


if __name__ == "__main__":
    app()
