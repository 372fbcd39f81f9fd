"""`python -m tools.api_reference` writes docs/api.md from the docstrings of the supported names."""

import ast
import inspect
import re
import textwrap
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path
from typing import Any

PAGE = Path(__file__).parents[1] / "docs/api.md"
#: Each one's `__init__.pyi` lists its supported names.
PACKAGES = (
    "kegcl",
    "kegcl.nn",
    "kegcl.qa.steps",
    "kegcl.sift",
    "kegcl.sift.steps",
    "kegcl.citation",
    "kegcl.citation.steps",
)
_OPENING = """\
# API reference

This page lists what is supported: a program written against it keeps working in later releases.
[From Python](python.md) shows it in use. A name or a module with a leading underscore is private.
Modules that an earlier release offered still import by their old paths, but are not listed here.

`python -m tools.api_reference` writes this page from the docstrings.
"""
_WIDTH = 100


def supported() -> dict[str, Any]:
    """By their full names."""
    packages = list(map(import_module, PACKAGES))
    return {f"{at.__name__}.{name}": getattr(at, name) for at in packages for name in _names(at)}


def current_page() -> str:
    parts, names = [_OPENING], supported()
    for package in PACKAGES:
        own = {name: value for name, value in names.items() if name.rpartition(".")[0] == package}
        parts += [f"## {package}\n", f"{_doc(import_module(package)).partition(chr(10) * 2)[0]}\n"]
        parts += [part for name, value in own.items() for part in _entry(name, value)]
    return "\n".join(parts)


def _names(package: Any) -> list[str]:
    """The functions first."""
    return sorted(package.__all__, key=lambda name: (name[0].isupper(), name))


def _entry(name: str, value: Any) -> Iterator[str]:
    source = textwrap.dedent(inspect.getsource(value))
    (node,) = ast.parse(source).body
    yield f"### {name}\n"
    members = node.body if isinstance(node, ast.ClassDef) else []
    methods = [each for each in members if isinstance(each, ast.FunctionDef)]
    called = next((each for each in methods if each.name == "__init__"), node)
    if isinstance(called, ast.FunctionDef) and "(_" not in (call := _call(called, name)):
        yield f"```text\n{call}\n```\n"
    yield f"{_doc(value)}\n"
    rows = [*_fields(members, source.split("\n"))]
    for method in (each for each in methods if not each.name.startswith("_")):
        is_attribute = any("property" in ast.unparse(each) for each in method.decorator_list)
        shown = method.name if is_attribute else " ".join(_call(method, method.name).split())
        rows.append((shown.replace("( ", "(").replace(", )", ")"), ast.get_docstring(method) or ""))
    if rows:
        yield "".join(f"- `{code}`{f': {_line(text)}' * bool(text)}\n" for code, text in rows)


def _fields(members: list[ast.stmt], lines: list[str]) -> Iterator[tuple[str, str]]:
    """Each with the `#:` comments above it."""
    for field in (each for each in members if isinstance(each, ast.AnnAssign)):
        above = "\n".join(lines[: field.lineno - 1])
        comments = re.search(r"(?:\n *#:.*)*\Z", above)
        if not (name := ast.unparse(field.target)).startswith("_") and comments:
            yield f"{name}: {ast.unparse(field.annotation)}", comments[0].replace("#:", "")


def _call(function: ast.FunctionDef, name: str) -> str:
    given = function.args
    shown = [each for each in given.args if each.arg not in ("self", "cls")]
    defaults = [None] * (len(shown) - len(given.defaults)) + given.defaults
    arguments = [*map(_argument, shown, defaults)]
    if given.vararg or given.kwonlyargs:
        arguments.append(f"*{_argument(given.vararg, None) if given.vararg else ''}")
    arguments += map(_argument, given.kwonlyargs, given.kw_defaults)
    returned = ast.unparse(function.returns or ast.Constant(None)).replace("'", "")
    result = "" if returned == "None" else f" -> {returned}"
    if len(call := f"{name}({', '.join(arguments)}){result}") <= _WIDTH:
        return call
    return f"{name}(\n{''.join(f'    {each},{chr(10)}' for each in arguments)}){result}"


def _argument(argument: ast.arg, default: ast.expr | None) -> str:
    kind = ast.unparse(argument.annotation or ast.Name("Any")).replace("'", "")
    kind = kind.replace("Device", "torch.device | str | None")
    return f"{argument.arg}: {kind}" + (f" = {ast.unparse(default)}" if default else "")


def _doc(value: Any) -> str:
    if not vars(value).get("__doc__", value.__doc__) or re.match(r"\w+\(", value.__doc__):
        raise SystemExit(f"{value} is supported, and so needs a docstring")
    return inspect.cleandoc(value.__doc__)


def _line(text: str) -> str:
    return " ".join(text.split())


if __name__ == "__main__":
    PAGE.write_text(current_page(), encoding="utf-8")
