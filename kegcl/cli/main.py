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
            help="sample; csqa or obqa (RoBERTa-large, for a GPU); csqa-cpu or obqa-cpu (MiniLM)."
        ),
    ],
    questions: Annotated[
        Path | None, typer.Option(exists=True, help="The folder of the data set's files.")
    ] = None,
    conceptnet: Annotated[
        Path | None, typer.Option(exists=True, dir_okay=False, help="ConceptNet's assertions.")
    ] = None,
    wiktionary: Annotated[
        Path | None, typer.Option(exists=True, dir_okay=False, help="A Wiktextract dump.")
    ] = None,
) -> None:
    """Replace params.yaml with a named recipe."""
    from kegcl.artifacts import write_text
    from kegcl.params import load_params
    from kegcl.preflight import missing_sources
    from kegcl.presets import preset_text

    given = {"questions": questions, "conceptnet": conceptnet, "wiktionary": wiktionary}
    sources = {key: _as_source(path) for key, path in given.items() if path}
    with _one_line_errors():
        text = preset_text(name.lower(), {"sources": sources})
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


def _as_source(path: Path) -> str:
    """Relative inside the project and absolute outside, so that `--temp` runs find it."""
    path, project = path.resolve(), Path.cwd().resolve()
    return (path.relative_to(project) if path.is_relative_to(project) else path).as_posix()


@contextmanager
def _one_line_errors() -> Iterator[None]:
    try:
        yield
    except KegclError as error:
        typer.echo(f"error: {error}", err=True)
        raise typer.Exit(1) from None
