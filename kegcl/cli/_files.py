"""The paths that commands are given, and keeping users' files from being lost."""

import re
from pathlib import Path
from typing import Any

from typer.core import TyperCommand

from kegcl import paths
from kegcl.errors import InputError, KegclError
from kegcl.sift import paths as sift_paths


def as_source(path: Path) -> str:
    """Relative inside the project and absolute outside, so that `--temp` runs find it."""
    path, project = path.resolve(), Path.cwd().resolve()
    return (path.relative_to(project) if path.is_relative_to(project) else path).as_posix()


def require_project() -> None:
    if not Path("dvc.yaml").is_file():
        raise KegclError("no dvc.yaml here; run this in the project's top folder")


def require_new_output(output: Path, source: Path | None, what: str) -> None:
    if source and output.exists() and source.exists() and output.samefile(source):
        raise InputError(output, f"is {what}; name another output")
    _require_no_source(output)


def require_outside(output: Path, model: Path) -> None:
    """Refuse an output that would replace a file of the model, or one that it was made from."""
    named = [*vars(paths).values(), *vars(sift_paths).values()]
    stored = {each for each in named if isinstance(each, Path) and each.parts[0] == "data"}
    kept = sorted(stored - {paths.PREDICTIONS, sift_paths.PREDICTIONS})
    place = output.parent.resolve() / output.name  # a cached file may itself be a link
    for path in [model.expanduser(), *kept] if output.exists() else []:
        if place.is_relative_to(path.resolve()) or output.resolve() == path.resolve():
            raise InputError(output, f"would damage {path}; name another output")


def _require_no_source(output: Path) -> None:
    """Refuse an output that would replace a source of any of the project's pipelines."""
    if not output.exists():
        return
    for file in [*Path().glob("params.yaml"), *Path().glob("pipelines/*/params.yaml")]:
        for key, source in _sources(file).items():
            inside = source.rglob("*") if source.is_dir() else [source]
            if any(each.is_file() and each.samefile(output) for each in inside):
                raise InputError(output, f"is part of sources.{key} in {file}; name another output")


def _sources(file: Path) -> dict[str, Path]:
    """From that section alone, so that a typo elsewhere leaves the sources protected."""
    from kegcl._io.param_files import parse_yaml

    section = re.search(rb"(?m)^sources:.*\n?(?:[ #\r\n].*\n?)*", file.read_bytes())
    try:
        named = parse_yaml(section[0], file)["sources"] if section else {}
        return {key: Path(path) for key, path in named.items() if isinstance(path, str)}
    except (KegclError, AttributeError):
        return {}


class OptionsOnce(TyperCommand):
    """A command that refuses a repeated option, of which the last would otherwise win."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        _, _, order = self.make_parser(ctx).parse_args(args=list(args))
        if repeated := next((each for each in order if order.count(each) > 1), None):
            ctx.fail(f"{repeated.opts[0]} is given twice, and takes one value; join the files")
        return super().parse_args(ctx, args)
