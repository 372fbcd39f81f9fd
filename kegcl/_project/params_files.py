"""Rewriting a project's params.yaml, without losing what it held.

`python -m kegcl._project.params_files`, which `make repro` runs, adds the keys that dvc.yaml needs.
"""

from collections.abc import Iterable
from io import StringIO
from itertools import chain, count
from pathlib import Path

from kegcl._io.files import write_text
from kegcl._io.param_files import flat, load_file, with_changes
from kegcl.errors import KegclError
from kegcl.fingerprints import _keys_read, _main_stages
from kegcl.params import Params
from kegcl.presets import _round_trip_yaml


def replace_params(path: Path, text: str, unedited: Iterable[str]) -> list[str]:
    """Write a preset. A file that is none of `unedited` is first copied; the lines say where."""
    lines, old = [], path.read_bytes() if path.is_file() else None
    if old is not None and not any(old == each.encode() for each in chain([text], unedited)):
        copies = (path.with_name(f"{path.name}.{number}.bak") for number in count(1))
        copy = next(each for each in copies if not each.exists() or each.read_bytes() == old)
        copy.write_bytes(old)
        lines.append(f"Kept your {path} as {copy}.")
    write_text(path, text)
    return lines


def add_missing_keys(project: Path) -> list[str]:
    """DVC refuses a stage whose key is missing, so each gets the default that it had anyway."""
    path, yaml = project / "params.yaml", _round_trip_yaml()
    try:
        whole = flat(load_file(Params, path, remedy="").model_dump(by_alias=True))
    except KegclError:  # which `kegcl check` and every stage report
        return []
    content = yaml.load(path)
    listed = set().union(*_keys_read(_main_stages(project)).values())
    if not (missing := sorted(listed & whole.keys() - flat(content).keys())):
        return []
    yaml.dump(with_changes(content, {key: whole[key] for key in missing}), text := StringIO())
    return [*replace_params(path, text.getvalue(), []), f"Added {', '.join(missing)} to {path}."]


if __name__ == "__main__":
    for line in add_missing_keys(Path()):
        print(line)
