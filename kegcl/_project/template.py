"""A new project's files. They are the checkout's own, which pyproject.toml maps into the wheel."""

from io import StringIO
from pathlib import Path

from ruamel.yaml import YAML

from kegcl.fingerprints import FINGERPRINTS
from kegcl.presets import preset_text

_HERE = Path(__file__).parent
_ROOT = _HERE / "files" if (_HERE / "files").is_dir() else _HERE.parents[1]

SIFT_LOCK = "pipelines/sift/dvc.lock"

_HEADING = """\
# `kegcl init --upgrade .` replaces this file and stages/, unless you have edited them.
"""
_FINGERPRINT_STAGE = f"""\
cmd: python -m kegcl.fingerprints
desc: Records the installed kegcl code, so that an upgrade reruns the stages that it changes.
always_changed: true
outs:
  - {FINGERPRINTS.as_posix()}: {{cache: false}}
"""


def pipeline_files() -> dict[str, bytes]:
    """Those that belong to a release of kegcl."""
    pipelines = _copies("dvc.yaml", "pipelines/*/dvc.yaml")
    return {name: _for_installed_package(name) for name in pipelines} | _copies("stages/**/*.py")


def starting_files() -> dict[str, bytes]:
    """The sample, with its parameters and the metrics that the first diff compares with."""
    copies = _copies("data/sample/**/*", "metrics/*", "data/empty-glossary.csv")
    del copies["metrics/citation.json"]  # a result of ours, and no baseline of the sample's
    copies |= _copies("pipelines/*/params.yaml", "data/citation/example/*")
    copies |= _copies("data/sift/sample/**/*", "metrics/sift/eval.json")
    return {"params.yaml": preset_text("sample").encode(), SIFT_LOCK: first_sift_lock()} | copies


def first_sift_lock() -> bytes:
    """DVC refuses to pull an output that has no checksum, so the model gets data/checked's."""
    return (_HERE / "first-sift.lock").read_bytes()


def optional_files() -> dict[str, bytes]:
    """Where users have their own, theirs will do."""
    settings = [".dvc/config", ".dvc/.gitignore", ".dvcignore", ".gitignore"]
    settings += [
        f"data/{at}.gitignore" for at in ("", "raw/", "citation/", "citation/raw/", "sift/")
    ]
    readme = (_HERE / "project-readme.md").read_bytes()
    return {"README.md": readme} | _copies(*settings, "data/astronomy/*", "encoders/*.py")


def stage_outputs() -> list[str]:
    """What `dvc repro` deletes before it writes there."""
    stages = YAML(typ="safe").load(_ROOT / "dvc.yaml")["stages"].values()
    cached = [out for stage in stages for out in stage["outs"] if isinstance(out, str)]
    return [*cached, "dvc.lock", FINGERPRINTS.as_posix()]


def _copies(*patterns: str) -> dict[str, bytes]:
    paths = sorted(path for pattern in patterns for path in _ROOT.glob(pattern) if path.is_file())
    return {path.relative_to(_ROOT).as_posix(): path.read_bytes() for path in paths}


def _for_installed_package(name: str) -> bytes:
    """A dvc.yaml, with a fingerprint in place of each stage's files under kegcl/."""
    yaml, text = YAML(), StringIO()
    yaml.indent(sequence=4, offset=2)
    yaml.width = 4096
    pipeline = yaml.load(_ROOT / name)
    pipeline.ca.comment = None  # The heading is about the checkout.
    for stage in pipeline["stages"].values():
        script = stage["cmd"].removeprefix("python -m stages.").replace(".", "/")
        deps = stage["deps"]
        for dep in [each for each in deps if each.startswith("kegcl/")]:
            deps.remove(dep)
        deps.append(f"{FINGERPRINTS.as_posix()}/{script}.json")
    if name == "dvc.yaml":
        pipeline["stages"].insert(0, "fingerprint", yaml.load(_FINGERPRINT_STAGE + "\n"))
    yaml.dump(pipeline, text)
    return (_HEADING + text.getvalue()).encode()
