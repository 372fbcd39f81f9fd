"""Whether contrast, definitions and the other forms help a finetuned model, and where.

Each result goes to metrics/forms/ as it finishes, and finished runs are skipped. `explore` scores
no test split. `confirm` does, on fresh seeds, and is for one chosen form.
"""

from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import typer

import kegcl
from benchmarks._study_tools import Data, Only, claimed
from benchmarks._training_runs import (
    SMALL_MODEL,
    accuracy,
    finished,
    knowledge_sources,
    lead,
    trained,
    unfinished,
)
from kegcl._io.markdown import markdown_table
from kegcl.qa._api.evaluation import _on_prepared
from kegcl.qa._api.question_sets import unsplit_rows
from kegcl.qa._modeling.run_records import write_run_record

RESULTS = Path(__file__).parents[1] / "metrics/forms"

_RECIPE = SMALL_MODEL | {"lambda": 0.0}
_SETTINGS: dict[str, dict[str, Any]] = {
    "labels-5": {"train.label_share": 0.05, "train.epochs": 5},
    "labels-20": {"train.label_share": 0.2, "train.epochs": 3},
    "all": {},
    "noise": {"graph.noise": 0.33},
    "arc": {},
}


class _OtherSet(NamedTuple):
    title: str
    folder: str
    dataset: str
    #: The splits that `explore` scores, and those that `confirm` does.
    explored: tuple[str, ...]
    confirmed: tuple[str, ...]


#: What the models of a setting also score, without training on it.
_OTHER_SETS = {
    "all": _OtherSet("OpenBookQA", "obqa", "obqa", ("dev",), ("dev",)),
    "arc": _OtherSet("ARC-Easy", "arc/easy", "custom", ("train", "dev"), ("test",)),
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
    "stronger-text": {"lambda": 1.0, "contrast.form": "text"},
    "stronger-right": {"lambda": 1.0, "contrast.form": "right"},
    "stronger-connecting": {"lambda": 1.0, "contrast.form": "connecting"},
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
    """A run's name is like labels-5/right-seed0. `all` and `arc` also score another set."""
    names = [f"{at}/{form}-seed{n}" for at in _SETTINGS for form in _FORMS for n in range(seeds)]
    _run(data, claimed(names, only), RESULTS, ["dev"])


@app.command()
def confirm(data: Data, setting: str, form: str) -> None:
    """FORM and the plain model, in one SETTING."""
    if setting not in _SETTINGS or form not in _FORMS:
        raise SystemExit(f"the settings are {', '.join(_SETTINGS)}; the forms, {', '.join(_FORMS)}")
    names = [f"{setting}/{each}-seed{seed}" for each in (_BASELINE, form) for seed in _FRESH_SEEDS]
    _run(data, claimed(names, None), RESULTS / "confirmed", ["dev", "test"])
    print(confirmed(), end="")


@app.command()
def table() -> None:
    """The plain model's accuracy, and each form's difference from it with its interval."""
    print(explored(), confirmed(), sep="\n", end="")


def explored() -> str:
    columns = {name: (name, "dev") for name in _SETTINGS if name != "arc"}
    columns |= {other.title: (name, "transfer") for name, other in _OTHER_SETS.items()}
    rows = ([f"`{form}`", *(_cell(form, *each) for each in columns.values())] for form in _FORMS)
    return markdown_table(["form", *columns], rows)


def confirmed() -> str:
    rows = [
        [setting, f"`{form}`", str(len(runs))]
        + [_cell(form, f"confirmed/{setting}", split) for split in ("dev", "test")]
        + [_cell(form, f"confirmed/{setting}", "transfer") if setting in _OTHER_SETS else ""]
        for setting in _SETTINGS
        for form in _FORMS
        if (runs := finished(RESULTS, f"confirmed/{setting}/{form}"))
    ]
    return markdown_table(["setting", "form", "seeds", "dev", "test", "its other set"], rows)


def _cell(form: str, setting: str, split: str) -> str:
    runs, plain = (finished(RESULTS / setting, each) for each in (form, _BASELINE))
    if not (runs and plain):
        return "not run"
    return accuracy(runs, split) if form == _BASELINE else lead(runs, plain, split)


def _run(data: Path, names: Iterable[str], folder: Path, splits: list[str]) -> None:
    sources = knowledge_sources(data) | {"sources.questions": str(data / "csqa")}
    for variant, seed, record in unfinished(names, folder):
        setting, form = variant.split("/")
        changes = _RECIPE | _SETTINGS[setting] | _FORMS[form] | sources | {"seed": seed}
        model, prepared = trained(kegcl.load_preset("csqa-cpu", changes))
        scored = {split: _on_prepared(model, prepared, split)[0] for split in splits}
        if other := _OTHER_SETS.get(setting):
            own = other.confirmed if "test" in splits else other.explored
            scored["transfer"] = model._predictor.rows(_rows(data, other, own))
        write_run_record(record, model._folder, scored)


@lru_cache
def _rows(data: Path, other: _OtherSet, splits: tuple[str, ...]) -> list[Any]:
    params = kegcl.load_preset("obqa", {"dataset": other.dataset})
    questions = kegcl.read_questions(data / other.folder, params)
    rows = unsplit_rows(questions, "questions", params.questions)
    return [row for row in rows if row.question.split in splits]


if __name__ == "__main__":
    app()
