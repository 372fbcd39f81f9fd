"""Which of the project's files a module imports, read from the source."""

import ast
from pathlib import Path

ROOT = Path(__file__).parent.parent
# These accept or refuse parameters and change no output, so editing them need rerun nothing.
CHECKS = {"kegcl/params.py", "kegcl/preflight.py"}


def direct_imports(path):
    """Module names, whether imported at the top or in a function, but not for typing alone."""
    names, pending = set(), [ast.parse((ROOT / path).read_text())]
    while pending:
        node = pending.pop()
        if isinstance(node, ast.Import):
            names |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom):
            names |= {node.module} | {f"{node.module}.{alias.name}" for alias in node.names}
        elif not (isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING"):
            pending += ast.iter_child_nodes(node)
    return names


def source_files(path):
    """`path` and every file of the project that it imports, however indirectly, but the checks."""
    found, pending = set(), [path]
    while pending:
        found.add(current := pending.pop())
        candidates = {name.replace(".", "/") + ".py" for name in direct_imports(current)}
        pending += [each for each in candidates - found - CHECKS if (ROOT / each).is_file()]
    return found
