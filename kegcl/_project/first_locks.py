"""The lock file of a pipeline that has not run, so that `dvc status` says little about it.

Without one, DVC lists every parameter and file of every stage. This one records them as they are,
but no fingerprint, so each stage still has to run. In a fresh checkout,
`python -m kegcl._project.first_locks` renews them.
"""

import hashlib
import json
import re
from functools import reduce
from operator import getitem
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML

from kegcl._io.files import atomic_path
from kegcl._project import template
from kegcl.fingerprints import FINGERPRINTS


def write_first_lock(project: Path, name: str) -> None:
    yaml = YAML(typ="safe")
    yaml.default_flow_style, yaml.representer.sort_base_mapping_type_on_output = False, False
    folder = (project / name).parent
    params, stages = yaml.load(folder / "params.yaml"), yaml.load(folder / "dvc.yaml")["stages"]
    locked = {key: _locked(stage, params, project) for key, stage in stages.items()}
    if name == template.SIFT_LOCK:
        locked["train"]["outs"][:1] = yaml.load(template.first_sift_lock())["stages"]["train"][
            "outs"
        ]
    with atomic_path(project / name) as scratch:
        yaml.dump({"schema": "2.0", "stages": locked}, scratch)


def _locked(stage: dict[str, Any], params: dict[str, Any], project: Path) -> dict[str, Any]:
    def value(key: str) -> Any:
        return reduce(getitem, key.split("."), params)

    deps = [re.sub(r"\$\{(.*)\}", lambda key: value(key[1]), each) for each in stage["deps"]]
    outs = [
        each if isinstance(each, str) else next(iter(each))
        for each in stage["outs"] + stage.get("metrics", [])
    ]
    ((file, keys),) = stage["params"][0].items()
    return {
        "cmd": stage["cmd"],
        "deps": [
            _entry(project, each) for each in deps if not Path(each).is_relative_to(FINGERPRINTS)
        ],
        "params": {file: {key: json.loads(json.dumps(value(key))) for key in keys}},
        "outs": [_entry(project, each) for each in outs],
    }


def _entry(project: Path, name: str) -> dict[str, str]:
    """With DVC's checksum of a file or a folder, if it is there."""
    path, entry = project / name, {"path": name, "hash": "md5"}
    if path.is_dir():
        files = sorted(
            each.relative_to(path).as_posix() for each in path.rglob("*") if each.is_file()
        )
        listing = [{"md5": _md5((path / each).read_bytes()), "relpath": each} for each in files]
        return entry | {"md5": f"{_md5(json.dumps(listing).encode())}.dir"}
    return entry | ({"md5": _md5(path.read_bytes())} if path.is_file() else {})


def _md5(content: bytes) -> str:
    return hashlib.md5(content, usedforsecurity=False).hexdigest()


if __name__ == "__main__":
    for lock in template.FIRST_LOCKS:
        write_first_lock(Path(), lock)
