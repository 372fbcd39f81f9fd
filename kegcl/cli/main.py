"""The commands. Each imports what it needs when it runs, so that `--help` stays quick."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

from kegcl.errors import KegclError

_PARAMS = Path("params.yaml")

app = typer.Typer(
    help="Commonsense question answering with KE-GCL. `dvc repro` runs the pipeline.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)


@app.command()
def preset(
    name: Annotated[
        str,
        typer.Argument(
            help="sample; csqa, obqa or custom (RoBERTa-large, for a GPU); "
            "csqa-cpu, obqa-cpu or custom-cpu (MiniLM)."
        ),
    ],
    questions: Annotated[
        Path | None, typer.Option(exists=True, help="A file of questions, or a folder of them.")
    ] = None,
    conceptnet: Annotated[
        Path | None,
        typer.Option(exists=True, dir_okay=False, help="ConceptNet's dump, or your own graph."),
    ] = None,
    wiktionary: Annotated[
        Path | None,
        typer.Option(exists=True, dir_okay=False, help="A Wiktextract dump, or your own glossary."),
    ] = None,
) -> None:
    """Replace params.yaml with a named recipe."""
    from kegcl.artifacts import write_text
    from kegcl.params import load_params
    from kegcl.preflight import missing_sources
    from kegcl.presets import preset_text

    given = {"questions": questions, "conceptnet": conceptnet, "wiktionary": wiktionary}
    sources = {key: _as_source(path) for key, path in given.items() if path}
    # Metrics name their data set, and other questions are not the sample.
    dataset = {"dataset": "custom"} if questions and name.lower() == "sample" else {}
    with _one_line_errors():
        text = preset_text(name.lower(), {"sources": sources, **dataset})
        if not Path("dvc.yaml").is_file():
            raise KegclError("no dvc.yaml here; run this in the project's top folder")
        write_text(_PARAMS, text)
        typer.echo(f"Wrote the {name} preset to {_PARAMS}.")
        for key, path in missing_sources(load_params(_PARAMS)):
            typer.echo(f"Before `dvc repro`: put the data at {path}, or pass --{key} PATH.")


@app.command()
def check() -> None:
    """Check params.yaml, and the files and models that it names."""
    from kegcl.params import load_params
    from kegcl.preflight import preflight

    with _one_line_errors():
        preflight(load_params(_PARAMS))
    typer.echo(f"{_PARAMS} is valid.")


@app.command()
def predict(
    file: Annotated[
        Path,
        typer.Argument(help="Questions as CSV, TSV, JSONL, JSON or Parquet. Answers are optional."),
    ],
    output: Annotated[
        Path,
        typer.Option(
            "--output",
            "-o",
            dir_okay=False,
            help="OUT.csv gets headerless id,label rows; OUT.jsonl or OUT.parquet gets the scores.",
        ),
    ],
) -> None:
    """Answer a file of questions with the model that the pipeline trained."""
    from kegcl.cli._predict import predict_file

    with _one_line_errors():
        typer.echo(predict_file(file, output))


def _as_source(path: Path) -> str:
    """Relative inside the project and absolute outside, so that `--temp` runs find it."""
    path, project = path.resolve(), Path.cwd().resolve()
    return (path.relative_to(project) if path.is_relative_to(project) else path).as_posix()


@contextmanager
def _one_line_errors() -> Iterator[None]:
    try:
        yield
    except (KegclError, OSError) as error:
        typer.echo(f"error: {error}", err=True)
        raise typer.Exit(1) from None
