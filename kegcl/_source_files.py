"""Which source files a stage runs, read from its imports."""

import ast
from pathlib import Path

_PACKAGE_PARENT = Path(__file__).parents[1]
# These accept or refuse parameters and change no output, so editing them need rerun nothing.
_CHECKS = {
    "kegcl/_param_files.py",
    "kegcl/citation/params.py",
    "kegcl/params.py",
    "kegcl/qa/preflight.py",
    "kegcl/sift/params.py",
}


def direct_imports(path: Path) -> set[str]:
    """Module names, whether imported at the top or in a function, but not for typing alone."""
    names: set[str] = set()
    pending: list[ast.AST] = [ast.parse(path.read_bytes(), path)]
    while pending:
        node = pending.pop()
        if isinstance(node, ast.Import):
            names |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom):
            names |= {f"{node.module}", *(f"{node.module}.{alias.name}" for alias in node.names)}
        elif not (isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING"):
            pending += ast.iter_child_nodes(node)
    return names


def source_files(script: str, project: Path) -> dict[str, Path]:
    """`script`, and each file of the project or of kegcl that it imports, however indirectly."""
    found, pending = {}, [script]
    while pending:
        name = pending.pop()
        path = (_PACKAGE_PARENT if name.startswith("kegcl/") else project) / name
        if name not in found and name not in _CHECKS and path.is_file():
            found[name] = path
            pending += [module.replace(".", "/") + ".py" for module in direct_imports(path)]
    return dict(sorted(found.items()))
