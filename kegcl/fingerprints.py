"""`python -m kegcl.fingerprints`, the first stage of every project.

DVC can neither follow imports nor depend on an installed package. So each stage depends on a file
of checksums of the code that it imports, and this writes those files.
"""

import ast
import hashlib
import re
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML, YAMLError

from kegcl._io.files import write_json
from kegcl._runtime.messages import listed, show_messages, warn
from kegcl._runtime.source_files import Imports

FINGERPRINTS = Path(".kegcl/fingerprints")
_PARAMS, _WHOLE_PARAMS = "kegcl/params.py", ("ModelParams", "Params")


def write_fingerprints(project: Path) -> None:
    """One for each script under stages/."""
    imports, stages = Imports(project), _main_stages(project)
    read, used = _keys_read(stages), set[str]()
    for script in sorted(project.glob("stages/**/[!_]*.py")):
        name = script.relative_to(project).as_posix()
        # A platform's line endings must make no difference.
        sources = {
            each: path.read_bytes().replace(b"\r\n", b"\n")
            for each, path in imports.source_files(name).items()
        }
        if name in read and _PARAMS in sources:
            sources[_PARAMS] = "\n".join(
                _definitions(sources[_PARAMS].decode(), read[name])
            ).encode()
        checksums = {each: hashlib.sha256(text).hexdigest()[:16] for each, text in sources.items()}
        path = project / FINGERPRINTS / script.relative_to(project / "stages").with_suffix(".json")
        write_json(path, {"format": "fingerprint", "version": 1, "files": checksums})
        used |= sources.keys()
    if unwatched := _unwatched(used, stages.get("fingerprint", {}), project):
        warn(
            f"a stage imports {listed(unwatched)}, and an edit there will go unnoticed. Add it to "
            "the deps of `fingerprint` in dvc.yaml, and see that .dvcignore does not hide it"
        )


def _main_stages(project: Path) -> dict[str, Any]:
    try:
        return dict(YAML(typ="safe").load(project / "dvc.yaml")["stages"])
    except (OSError, YAMLError, KeyError, TypeError, ValueError):
        return {}


def _keys_read(stages: Mapping[str, Any]) -> dict[str, set[str]]:
    """For each script that is run with plain keys of params.yaml, those keys."""
    keys: dict[str, list[Any]] = {}
    for stage in stages.values():
        for module in re.findall(r"-m (stages\.[\w.]+)", str(stage.get("cmd"))):
            keys.setdefault(f"{module.replace('.', '/')}.py", []).extend(
                stage.get("params", [None])
            )
    return {
        script: set(each)
        for script, each in keys.items()
        if all(isinstance(key, str) for key in each)
    }


def _unwatched(files: Collection[str], stage: Mapping[str, Any], project: Path) -> list[str]:
    """Those whose edits would not make DVC run the `fingerprint` stage."""
    if stage.get("always_changed") or not (deps := stage.get("deps")):
        return []
    lines = (project / ".dvcignore").read_text("utf-8") if (project / ".dvcignore").exists() else ""
    hidden = re.findall("(?m)^/(.+)", lines)
    return sorted(
        name
        for name in files
        if not any(map(Path(name).is_relative_to, deps))
        or any(map(Path(name).is_relative_to, hidden))
    )


def _definitions(source: str, keys: Collection[str]) -> Iterator[str]:
    """The parts of params.py that give these keys their defaults and meaning.

    A new parameter of the model then reruns no preprocessing.
    """
    top = {
        getattr(target, "id", None) or getattr(target, "name", ""): node
        for node in ast.parse(source).body
        for target in getattr(node, "targets", [getattr(node, "target", node)])
    }
    pending = [top["load_params"]]

    def pick(section: Any, prefix: str) -> None:
        for node in section.body:
            key = prefix + ast.unparse(node.target).rstrip("_") if hasattr(node, "target") else None
            if key in keys or not (key or prefix):
                pending.append(node)
            elif any(each.startswith(f"{key}.") for each in keys):
                if isinstance(inner := top.get(ast.unparse(node.annotation)), ast.ClassDef):
                    pick(inner, f"{key}.")
                else:
                    pending.append(node)

    for whole in _WHOLE_PARAMS:
        pick(top.pop(whole), "")
    lines = source.split("\n")
    while pending:
        node = pending.pop()
        starts = [each.lineno for each in (node, *getattr(node, "decorator_list", []))]
        yield from lines[min(starts) - 1 : node.end_lineno]
        names = sorted({each.id for each in ast.walk(node) if isinstance(each, ast.Name)})
        pending += [top.pop(name) for name in names if name in top]


if __name__ == "__main__":
    show_messages()
    write_fingerprints(Path())
