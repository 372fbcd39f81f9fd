"""Which source files a script runs, read from its imports."""

import ast
from collections.abc import Iterator
from functools import cache, lru_cache
from pathlib import Path

from kegcl._aliases import ALIASES

_PACKAGE_PARENT = Path(__file__).parents[2]
# Neither changes an output: one only leads to other files, and the other only refuses to start.
_UNTRACKED = {"kegcl/_aliases.py", "kegcl/qa/_reading/preflight.py"}


def source_files(script: str, project: Path) -> dict[str, Path]:
    """`script`, and each file of the project or of kegcl that it imports, however indirectly."""
    return Imports(project).source_files(script)


def module_files(module: str) -> list[Path]:
    """The files of kegcl that one of its own modules runs."""
    # With no project: the folder above an installed kegcl holds every other library.
    return [*Imports(None).source_files(f"{module.replace('.', '/')}.py").values()]


def direct_imports(path: Path, package: str = "") -> frozenset[str]:
    """Dotted names, whether imported at the top or in a function, but not for typing alone."""
    return _uses_in(path.read_bytes(), package)[0]


class Imports:
    """Those among a project's files and kegcl's, as they stand when each is first looked at.

    Of a package that exports names lazily, only the modules behind the names in use count.
    """

    def __init__(self, project: Path | None) -> None:
        self._project = project
        self._exists = cache(self._is_file)
        self._uses, self._imported = cache(self._read), cache(self._files_imported)

    def source_files(self, script: str) -> dict[str, Path]:
        found, pending = set(), {script} if self._exists(script) else set()
        while pending:
            found |= pending
            # One of a project's files may read from a package that another imported for it.
            own = {name for name in found if not name.startswith("kegcl/")}
            shared = frozenset().union(*(self._uses(name)[1] for name in own))
            imported = [*map(self._imported, pending), *(self._imported(at, shared) for at in own)]
            pending = set().union(*imported) - found - _UNTRACKED
        return {name: self._place(name) for name in sorted(found)}

    def _files_imported(self, name: str, more: frozenset[str] = frozenset()) -> set[str]:
        modules, attributes = self._uses(name)
        attributes |= more
        files = {file for module in modules for file in self._files_of(module, attributes)}
        return set(filter(self._exists, files))

    def _files_of(
        self, module: str, attributes: frozenset[str], via: tuple[str, ...] = ()
    ) -> Iterator[str]:
        """Those that importing a dotted name may run. Most of them do not exist."""
        parts = module.split(".")
        for end in range(1, len(parts) + 1):
            path, used = "/".join(parts[:end]), parts[end : end + 1] or attributes
            yield from (f"{path}.py", f"{path}/__init__.py")
            behind = [*ALIASES.get(".".join(parts[:end]), [])]
            if self._exists(stub := f"{path}/__init__.pyi"):
                exports = (each.rpartition(".") for each in self._uses(stub)[0])
                behind += [home for home, _, name in exports if name in used or "*" in used]
            # `from .run import run` leads back to the name that it exports.
            for each in set(behind) - {*via}:
                yield from self._files_of(each, frozenset(), (*via, each))

    def _is_file(self, name: str) -> bool:
        return bool(self._project or name.startswith("kegcl/")) and self._place(name).is_file()

    def _read(self, name: str) -> tuple[frozenset[str], frozenset[str]]:
        return _uses_in(self._place(name).read_bytes(), name.rpartition("/")[0].replace("/", "."))

    def _place(self, name: str) -> Path:
        if self._project is None or name.startswith("kegcl/"):
            return _PACKAGE_PARENT / name
        return self._project / name


@lru_cache(1024)
def _uses_in(source: bytes, package: str) -> tuple[frozenset[str], frozenset[str]]:
    """The dotted names that a file imports, and every attribute that it reads."""
    try:
        pending: list[ast.AST] = [ast.parse(source)]
    except (SyntaxError, ValueError):  # its own stage will say so
        pending = []
    modules, attributes = set(), set()
    while pending:
        node = pending.pop()
        if isinstance(node, ast.Import):
            for alias in node.names:  # `import a.b` binds `a`, and so gives the names of both
                parts = alias.name.split(".")
                modules |= {".".join(parts[:end]) for end in range(1, len(parts) + 1)}
        elif isinstance(node, ast.ImportFrom):
            above = package.split(".")[: package.count(".") + 2 - node.level] if node.level else []
            base = [*filter(None, [*above, node.module])]
            modules |= {".".join([*base, alias.name]) for alias in node.names}
        elif isinstance(node, ast.If) and ast.unparse(node.test).endswith("TYPE_CHECKING"):
            pending += node.orelse
        else:
            if isinstance(node, ast.Attribute):
                attributes.add(node.attr)
            elif isinstance(node, ast.Name) and node.id == "getattr":
                attributes.add("*")
            pending += ast.iter_child_nodes(node)
    return frozenset(modules), frozenset(attributes)
