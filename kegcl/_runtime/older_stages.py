"""Parameters that the stage scripts of an older project would pass over in silence."""

import re
from pathlib import Path

from kegcl.errors import InputError

#: For each such setting, the script that must pass it on, and the words by which it does.
_PASSED_ON = {
    "describe.sense: context": ("stages/describe.py", "in_context"),
    "knowledge.columns for a glossary": ("stages/read_glossary.py", "params.knowledge"),
}
_CALLS_A_STEP = re.compile(rb"kegcl\.qa(\.| import )steps")


def is_passed_on(setting: str, project: Path) -> bool:
    script, words = _PASSED_ON[setting]
    if not (project / script).is_file():
        return True
    text = (project / script).read_bytes()
    return words.encode() in text or _CALLS_A_STEP.search(text) is not None


def require_passed_on(setting: str, params_file: Path) -> None:
    if not is_passed_on(setting, params_file.parent):
        problem = f"{_PASSED_ON[setting][0]} is older than {setting}"
        raise InputError(params_file, f"{problem}; run `kegcl init --upgrade .`")
