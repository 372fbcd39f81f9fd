"""The paths that commands are given."""

from pathlib import Path

from kegcl.errors import InputError, KegclError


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
