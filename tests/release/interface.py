"""What a program can rely on in the installed kegcl, as JSON, and what a later one has broken."""

import ast
import inspect
from importlib import import_module
from pathlib import Path

import typer
from pydantic import BaseModel

import kegcl
from kegcl.cli.main import app

_POSITIONAL = ("POSITIONAL_ONLY", "POSITIONAL_OR_KEYWORD")


def public_names():
    """By `module:name` and `module:Class.member`. Imported names belong to their own module."""
    root, found = Path(kegcl.__file__).parent, {}
    for path in sorted(root.rglob("*.py")):
        parts = [
            each for each in path.relative_to(root).with_suffix("").parts if each != "__init__"
        ]
        if any(part.startswith("_") for part in parts):
            continue
        module = import_module(".".join(["kegcl", *parts]))
        for name in [*_defined(ast.parse(path.read_bytes())), *getattr(module, "__all__", [])]:
            value = getattr(module, name)
            members = _members(value) if inspect.isclass(value) else []
            for each in [name, *(f"{name}.{member}" for member in members)]:
                found[f"{module.__name__}:{each}"] = describe(f"{module.__name__}:{each}")
    return found


def describe(name):
    module, _, path = name.partition(":")
    value = import_module(module)
    for part in path.split("."):
        value = getattr(value, part)
    is_function = inspect.isfunction(inspect.unwrap(value)) or inspect.ismethod(value)
    if not (inspect.isclass(value) or is_function) or _is_builtin(value):
        return {}
    arguments = [
        [each.name, each.kind.name, _default(each.default)]
        for each in inspect.signature(value).parameters.values()
    ]
    # A longer tuple would break unpacking.
    fields = {"fields": list(value._fields)} if hasattr(value, "_fields") else {}
    return {"arguments": arguments} | fields


def breaks(old, new):
    """Why a call that fitted `old` may not fit `new`."""
    if old.get("fields") != new.get("fields"):
        yield "its fields differ"
    if "arguments" not in old:
        return
    before, after = old["arguments"], new.get("arguments", [])
    defaults = {name: default for name, _, default in after}
    positional = [
        [name for name, kind, _ in each if kind in _POSITIONAL] for each in (before, after)
    ]
    if positional[0] != positional[1][: len(positional[0])]:
        yield "its positional arguments differ"
    for name, _, default in before:
        if name not in defaults:
            yield f"{name} is gone"
        elif default is not None and defaults[name] != default:
            yield f"the default of {name} differs"
    for name, kind, default in after:
        if default is None and "VAR" not in kind and name not in [each[0] for each in before]:
            yield f"{name} is new and required"


def commands(command=None, name="kegcl"):
    """Each command's flags and arguments, and whether each is required."""
    command = command or typer.main.get_command(app)
    found = {name: {flag: each.required for each in command.params for flag in each.opts}}
    for word, child in getattr(command, "commands", {}).items():
        found |= commands(child, f"{name} {word}")
    return found


def _defined(module):
    for node in module.body:
        targets = getattr(node, "targets", [getattr(node, "target", node)])
        for target in targets:
            for each in getattr(target, "elts", [target]):
                name = getattr(each, "id", None) or getattr(each, "name", "_")
                if not name.startswith("_"):
                    yield name


def _members(kind):
    ours = [each for each in kind.__mro__ if each.__module__.startswith("kegcl")]
    names = {name for each in ours for name in vars(each) if not name.startswith("_")}
    return sorted(names - set(dir(BaseModel)))


def _is_builtin(value):
    return inspect.isclass(value) and not any(
        "__init__" in vars(each) or "__new__" in vars(each) or issubclass(each, BaseModel)
        for each in value.__mro__
        if each.__module__.startswith("kegcl")
    )


def _default(value):
    if value is inspect.Parameter.empty:
        return None
    return repr(value) if isinstance(value, str | int | float | tuple | None) else str(value)
