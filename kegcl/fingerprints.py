"""`python -m kegcl.fingerprints`, the first stage of every project.

DVC can neither follow imports nor depend on an installed package. So each stage depends on a file
of checksums of the code that it imports, and this writes those files.
"""

import ast
import hashlib
import re
from collections.abc import Collection, Iterator
from pathlib import Path

from ruamel.yaml import YAML, YAMLError

from kegcl._io.files import write_json
from kegcl._runtime.source_files import Imports

FINGERPRINTS = Path(".kegcl/fingerprints")
_PARAMS, _WHOLE_PARAMS = "kegcl/params.py", ("ModelParams", "Params")


def write_fingerprints(project: Path) -> None:
    """One for each script under stages/."""
    imports, read = Imports(project), _sections_read(project)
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


def _sections_read(project: Path) -> dict[str, set[str]]:
    """For each script of the main pipeline, the sections of params.yaml that its stages list."""
    read: dict[str, set[str]] = {}
    try:
        for stage in YAML(typ="safe").load(project / "dvc.yaml")["stages"].values():
            for module in re.findall(r"-m (stages\.[\w.]+)", str(stage.get("cmd"))):
                sections = {key.partition(".")[0] for key in stage["params"]}
                read.setdefault(f"{module.replace('.', '/')}.py", set()).update(sections)
    except (OSError, YAMLError, KeyError, TypeError, AttributeError):
        return {}  # in another form than ours, so that all of params.py has to count
    return read


def _definitions(source: str, keys: Collection[str]) -> Iterator[str]:
    """The parts of params.py that give these sections their defaults and meaning.

    A new parameter of the model then reruns no preprocessing.
    """
    top = {
        getattr(target, "id", None) or getattr(target, "name", ""): node
        for node in ast.parse(source).body
        for target in getattr(node, "targets", [getattr(node, "target", node)])
    }
    pending = [top["load_params"]]
    for whole in _WHOLE_PARAMS:
        for node in top.pop(whole).body:  # type: ignore[attr-defined]
            if not isinstance(node, ast.AnnAssign) or ast.unparse(node.target).rstrip("_") in keys:
                pending.append(node)
    lines = source.split("\n")
    while pending:
        node = pending.pop()
        starts = [each.lineno for each in (node, *getattr(node, "decorator_list", []))]
        yield from lines[min(starts) - 1 : node.end_lineno]
        names = sorted({each.id for each in ast.walk(node) if isinstance(each, ast.Name)})
        pending += [top.pop(name) for name in names if name in top]


if __name__ == "__main__":
    write_fingerprints(Path())
