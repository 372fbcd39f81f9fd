"""A new project's files. They are the checkout's own, which pyproject.toml maps into the wheel."""

from pathlib import Path

from ruamel.yaml import YAML

from kegcl import paths
from kegcl.fingerprints import FINGERPRINTS
from kegcl.presets import preset_text

_HERE = Path(__file__).parent
_ROOT = paths._SHIPPED
SIFT_LOCK = "pipelines/sift/dvc.lock"
FIRST_LOCKS = SIFT_LOCK, "pipelines/citation/dvc.lock"

_HEADING = b"""\
# `kegcl init --upgrade .` replaces this file and stages/, unless you have edited them.
"""
# DVC cannot see an installed package change.
_IN_A_CHECKOUT, _WHEN_INSTALLED = b"deps: [kegcl, stages]", b"always_changed: true"


def pipeline_files() -> dict[str, bytes]:
    """Those that belong to a release of kegcl."""
    pipelines = _copies("dvc.yaml", "pipelines/*/dvc.yaml")
    return {
        name: _HEADING + text.replace(_IN_A_CHECKOUT, _WHEN_INSTALLED)
        for name, text in pipelines.items()
    } | _copies("stages/**/*.py", "data/empty-corpus.txt")


def starting_files() -> dict[str, bytes]:
    """The sample, with its parameters and the metrics that the first diff compares with."""
    copies = _copies("data/sample/**/*", "metrics/*", "data/empty-glossary.csv")
    del copies["metrics/citation.json"]  # a result of ours, and no baseline of the sample's
    copies |= _copies("pipelines/*/params.yaml", "data/citation/example/*")
    copies |= _copies("data/sift/sample/**/*", "metrics/sift/eval.json", "metrics/sift/run.json")
    return {"params.yaml": preset_text("sample").encode()} | copies


def first_sift_lock() -> bytes:
    """DVC refuses to pull an output that has no checksum, so the model gets data/checked's."""
    return (_HERE / "first-sift.lock").read_bytes()


def optional_files() -> dict[str, bytes]:
    """Where users have their own, theirs will do."""
    settings = [".dvc/config", ".dvc/.gitignore", ".dvcignore", ".gitignore"]
    settings += ["data/.gitignore", "data/raw/.gitignore"]
    settings += [
        f"data/{name}/{at}.gitignore" for name in ("citation", "sift") for at in ("", "*/")
    ]
    readme = (_HERE / "project-readme.md").read_bytes()
    return {"README.md": readme} | _copies(*settings, "data/astronomy/*", "encoders/*.py")


def stage_outputs() -> list[str]:
    """What `dvc repro` deletes before it writes there."""
    stages = YAML(typ="safe").load(_ROOT / "dvc.yaml")["stages"].values()
    cached = [out for stage in stages for out in stage["outs"] if isinstance(out, str)]
    return [*cached, "dvc.lock", *FIRST_LOCKS, FINGERPRINTS.as_posix()]


def _copies(*patterns: str) -> dict[str, bytes]:
    paths = sorted(path for pattern in patterns for path in _ROOT.glob(pattern) if path.is_file())
    return {path.relative_to(_ROOT).as_posix(): path.read_bytes() for path in paths}
