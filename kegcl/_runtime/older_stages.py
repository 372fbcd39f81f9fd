"""Parameters that the stage scripts of an older project would pass over in silence."""

import re
from pathlib import Path

from kegcl.errors import InputError

#: For each such setting, the files that must pass it on, and the words by which they do.
_PASSED_ON = {
    "describe.sense: context": {"stages/describe.py": "in_context"},
    "knowledge.columns for a glossary": {"stages/read_glossary.py": "params.knowledge"},
    "graph.edges: false": {"stages/read_graph.py": "graph.edges", "dvc.yaml": "graph.edges"},
    "lm.layout: packed": {"stages/tokenize.py": "lm.layout", "dvc.yaml": "lm.layout"},
    # The dvc.yaml that lists the layout also has `tokenize` wait for the subgraphs.
    "context.facts": {"stages/tokenize.py": "context.facts", "dvc.yaml": "lm.layout"},
    "retrieve.routes": {"stages/tokenize.py": "retrieve.routes", "dvc.yaml": "retrieve.routes"},
    "retrieve.definitions": {"stages/retrieve.py": "definitions", "dvc.yaml": "graph.noise"},
    "graph.noise": {"stages/read_graph.py": "graph.noise", "dvc.yaml": "graph.noise"},
    "sources.corpus": {"stages/tokenize.py": "sentences", "dvc.yaml": "sources.corpus"},
}
_CALLS_A_STEP = re.compile(rb"kegcl\.qa(\.| import )steps")


def is_passed_on(setting: str, project: Path) -> bool:
    return not _older_files(setting, project)


def require_passed_on(setting: str, params_file: Path) -> None:
    for name in _older_files(setting, params_file.parent):
        problem = f"{name} is older than {setting}"
        raise InputError(params_file, f"{problem}; run `kegcl init --upgrade .`")


def _older_files(setting: str, project: Path) -> list[str]:
    return [
        name
        for name, words in _PASSED_ON[setting].items()
        if (project / name).is_file()
        and words.encode() not in (text := (project / name).read_bytes())
        and not _CALLS_A_STEP.search(text)
    ]
