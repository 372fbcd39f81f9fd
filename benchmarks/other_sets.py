"""What a graph and a corpus add on question sets that were not written from ConceptNet.

Each result goes to metrics/other-sets/ as it finishes, and finished runs are skipped.
"""

import shutil
from pathlib import Path
from typing import Any, NamedTuple

import typer
from filelock import FileLock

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
from kegcl._io.cache import cache_folder
from kegcl._io.markdown import markdown_table, points
from kegcl.qa._api.evaluation import _on_prepared
from kegcl.qa._modeling.run_records import write_run_record

RESULTS = Path(__file__).parents[1] / "metrics/other-sets"


class _Set(NamedTuple):
    title: str
    #: These two are within the folder of real data.
    questions: str
    corpus: str | None
    changes: dict[str, Any]
    #: A set with no public test answers has one epoch, so that dev chooses nothing.
    splits: tuple[str, ...] = ("dev", "test")


_SOCIALIQA = {"passage": "context", "answer_file": "*-labels.lst", "answers_are": "from 1"}
_WORLDTREE, _THRICE = "worldtree/facts.tsv", {"train.epochs": 3}
_SETS = {
    "obqa": _Set("OpenBookQA", "obqa", "obqa/Main/openbook.txt", _THRICE | {"dataset": "obqa"}),
    "arc-easy": _Set("ARC-Easy", "arc/easy", _WORLDTREE, _THRICE),
    "arc-challenge": _Set("ARC-Challenge", "arc/challenge", _WORLDTREE, _THRICE),
    "qasc": _Set("QASC", "qasc", "genericskb/sample.tsv.gz", {}, ("dev",)),
    "socialiqa": _Set(
        "SocialIQA",
        "socialiqa/socialiqa-train-dev.zip",
        None,
        {"questions.columns": _SOCIALIQA},
        ("dev",),
    ),
}
_WHOLE = "whole"
_CONTROLS: dict[str, dict[str, Any]] = {
    "no-corpus": {"context.sentences": 0},
    "no-edges": {"graph.edges": False},
    "neither": {"context.sentences": 0, "graph.edges": False},
}

app = typer.Typer()


@app.command()
def run(data: Data, only: Only = None, seeds: int = 3) -> None:
    """A run's name is like arc-easy/no-corpus-seed0."""
    names = [
        f"{name}/{variant}-seed{seed}"
        for name, each in _SETS.items()
        for variant in [_WHOLE, *(_CONTROLS if each.corpus else ["no-edges"])]
        for seed in range(seeds)
    ]
    for variant, seed, record in unfinished(claimed(names, only), RESULTS):
        name, control = variant.split("/")
        own = _SETS[name]
        changes = SMALL_MODEL | {"dataset": "custom", "seed": seed} | _sources(data, own)
        params = kegcl.load_preset("csqa-cpu", changes | own.changes | _CONTROLS.get(control, {}))
        model, prepared = trained(params)
        scored, untrained = {}, {}
        for split in own.splits:
            scored[split], untrained[split] = _on_prepared(model, prepared, split)
        write_run_record(record, model._folder, scored, untrained=untrained)


@app.command()
def table() -> None:
    """The whole model's accuracy, and its lead over each control with its interval."""
    print(gains(), end="")


def gains() -> str:
    rows = []
    for name, own in _SETS.items():
        whole, *controls = (finished(RESULTS / name, each) for each in (_WHOLE, *_CONTROLS))
        for split in own.splits if whole else []:
            untrained = points(whole[0].splits[split].untrained_similarity or 0)
            leads = (lead(whole, each, split) if each else "" for each in controls)
            rows.append([own.title, split, untrained, accuracy(whole, split), *leads])
    parts = ["the corpus adds", "the edges add", "both add"]
    return markdown_table(["questions", "split", "untrained", "whole model", *parts], rows)


def _sources(data: Path, own: _Set) -> dict[str, str]:
    questions = data / own.questions
    if questions.suffix == ".zip":
        unpacked = cache_folder() / "studies" / questions.stem
        with FileLock(unpacked.with_suffix(".lock")):
            if not unpacked.exists():
                shutil.unpack_archive(questions, unpacked.parent)
        questions = unpacked
    corpus = {"sources.corpus": str(data / own.corpus)} if own.corpus else {}
    return knowledge_sources(data) | corpus | {"sources.questions": str(questions)}


if __name__ == "__main__":
    app()
