"""Recipes for the reader, each scored on MetaQA with open answers and on the invented graph.

Each result goes to metrics/reader/ as it finishes, and finished runs are skipped. `explore` scores
dev alone. `final` scores test, and is for the recipes that were chosen.
"""

import shutil
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import typer
from filelock import FileLock

import kegcl
from benchmarks import invented, metaqa
from benchmarks._study_tools import Data, Only, claimed
from benchmarks._training_runs import accuracy, finished, trained, unfinished
from kegcl._io.cache import cache_folder
from kegcl._io.files import atomic_folder
from kegcl._io.markdown import markdown_table
from kegcl.params import Params
from kegcl.qa._answering.answerer import Answerer
from kegcl.qa._api.question_sets import unsplit_rows
from kegcl.qa._data.predictions import Prediction
from kegcl.qa._generating import generation
from kegcl.qa._modeling.run_records import write_run_record

RESULTS = Path(__file__).parents[1] / "metrics/reader"


class _Recipe(NamedTuple):
    #: To the `reader` preset.
    changes: dict[str, Any]
    #: Above 0, it trains on MetaQA's dev questions of up to so many hops, and on nothing else.
    metaqa_hops: int = 0
    #: The most that it trains on for each hop.
    metaqa_questions: int = 3000
    #: Whether MetaQA's graph is given with ids, which keep similar titles apart.
    has_ids: bool = False


_SENTENCE_ENCODER = {"lm.name": "sentence-transformers/all-MiniLM-L6-v2", "lm.layout": "open"}
_RECIPES = {
    "plain": _Recipe({}),
    "no-detours": _Recipe({"context.detours": False}),
    "sentence-encoder": _Recipe(_SENTENCE_ENCODER | {"context.detours": False}),
    "on-metaqa": _Recipe({"train.epochs": 3}, metaqa_hops=2),
    "on-metaqa-ids": _Recipe({}, metaqa_hops=2, metaqa_questions=7500, has_ids=True),
    "on-metaqa-3": _Recipe({"retrieve.routes": 3}, metaqa_hops=3, has_ids=True),
}
_GENERATED = 18_000
#: How many of MetaQA's questions are scored, by split and hops.
_SCORED = {"dev": {1: 500, 2: 500, 3: 100}, "test": {1: 2000, 2: 2000, 3: 500}}
_COLUMNS = ("metaqa-1", "metaqa-2", "metaqa-3", "invented", "swapped")

_Models = Annotated[
    Path | None, typer.Option(help="A folder that keeps the trained models, and gives them back.")
]

app = typer.Typer()


@app.command()
def explore(data: Data, only: Only = None, seeds: int = 2, models: _Models = None) -> None:
    """A run's name is like no-detours-seed0."""
    names = [f"{recipe}-seed{seed}" for recipe in _RECIPES for seed in range(seeds)]
    _run(data, claimed(names, only), "dev", models)


@app.command()
def final(data: Data, recipe: str, seeds: int = 3, models: _Models = None) -> None:
    if recipe not in _RECIPES:
        raise SystemExit(f"the recipes are {', '.join(_RECIPES)}")
    _run(data, claimed([f"{recipe}-seed{seed}" for seed in range(seeds)], None), "test", models)


@app.command()
def table() -> None:
    print(scores("dev"), scores("test"), sep="\n", end="")


def scores(split: str) -> str:
    rows = [
        [f"`{recipe}`", str(len(runs))]
        + [accuracy(runs, each) if each in runs[0].splits else "" for each in _COLUMNS]
        for recipe in _RECIPES
        if (runs := finished(RESULTS / split, recipe))
    ]
    return markdown_table(["recipe", "seeds", "1 hop", "2 hops", "3 hops", *_COLUMNS[3:]], rows)


def _run(data: Path, names: Iterable[str], split: str, models: Path | None) -> None:
    for name, seed, record in unfinished(names, RESULTS / split):
        recipe = _RECIPES[name]
        changes = recipe.changes | _sources(data, recipe) | {"seed": seed}
        model = _model(kegcl.load_preset("reader", changes), models and models / record.stem)
        scored = dict(_scored(model._folder, data, split, recipe))
        write_run_record(record, model._folder, scored)


def _model(params: Params, kept: Path | None) -> Answerer:
    if kept and kept.exists():
        model = kegcl.load(kept)
        if any(value != getattr(params, section) for section, value in model.params):
            raise SystemExit(f"{kept} was trained with other parameters than its recipe's")
        return model
    model, _ = trained(params)
    if kept:
        with atomic_folder(kept) as scratch:
            shutil.copytree(model._folder, scratch, dirs_exist_ok=True)
    return model


def _sources(data: Path, recipe: _Recipe) -> dict[str, str]:
    """The training files are written once, to the cache."""
    folder = cache_folder() / f"studies/reader-data-{recipe.metaqa_hops}-{recipe.metaqa_questions}"
    questions = folder / "training.jsonl"
    with FileLock(folder.with_suffix(".lock")):
        if not questions.exists():
            shutil.rmtree(folder, ignore_errors=True)
            _write_questions(data, folder, recipe).rename(questions)
    if recipe.metaqa_hops:
        films = _films(data, recipe)
        return {"sources.questions": str(questions), "sources.conceptnet": str(films)}
    return {
        "sources.questions": str(questions),
        "sources.conceptnet": str(folder / generation.GRAPH),
        "sources.corpus": str(data / "obqa/Main/openbook.txt"),
    }


def _films(data: Path, recipe: _Recipe) -> Path:
    if not recipe.has_ids:
        return data / metaqa.GRAPH
    folder = cache_folder() / "studies/metaqa-with-ids"
    with FileLock(folder.with_suffix(".lock")):
        if not folder.exists():
            with atomic_folder(folder) as scratch:
                metaqa.with_ids(data, scratch)
    return folder


def _write_questions(data: Path, folder: Path, recipe: _Recipe) -> Path:
    path = folder / generation.QUESTIONS
    if recipe.metaqa_hops:
        folder.mkdir()
        metaqa.training_file(data, path, recipe.metaqa_questions, recipe.metaqa_hops)
    else:
        generation.generate(
            folder, [], count=_GENERATED, choices=8, hops=2, keep_names=False, seed=0
        )
        path.write_bytes(path.read_bytes() + (data / "obqa/Main/train.jsonl").read_bytes())
    return path


def _scored(
    model: Path, data: Path, split: str, recipe: _Recipe
) -> Iterator[tuple[str, list[Prediction]]]:
    def predictions(answerer: Answerer, rows: list[dict[str, Any]]) -> list[Prediction]:
        return answerer._predictor.rows(unsplit_rows(rows, "rows", answerer.params.questions))

    films = kegcl.load(model, graph=_films(data, recipe))
    for hops in [3] if recipe.metaqa_hops == 3 else [1, 2]:
        rows = metaqa.scored_rows(data, hops, split, _SCORED[split][hops])
        yield f"metaqa-{hops}", predictions(films, rows)
    for label, answerer, wordings in [] if recipe.metaqa_hops else invented.trials(model, split):
        yield label, predictions(answerer, [row for rows in wordings for row in rows])


if __name__ == "__main__":
    app()
