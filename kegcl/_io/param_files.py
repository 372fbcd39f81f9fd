"""Reading any pipeline's params.yaml into typed sections."""

import difflib
import os
import re
import reprlib
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, TypeVar, get_args

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, ValidationError
from pydantic_core import PydanticCustomError
from ruamel.yaml import YAML, YAMLError

from kegcl.errors import InputError, KegclError, first_line

_VERSION = 1
_MAX_BYTES = 256 << 10
# With aliases, a few lines of YAML can stand for billions of values.
_BRIEF = reprlib.Repr()
_BRIEF.maxlevel, _BRIEF.maxstring = 3, 150

Name = Annotated[str, Field(min_length=1)]
Count = Annotated[int, Field(ge=1)]
Positive = Annotated[float, Field(gt=0)]
Weight = Annotated[float, Field(ge=0)]
Share = Annotated[float, Field(ge=0, lt=1)]
ANY_CASE = BeforeValidator(lambda value: value.lower() if isinstance(value, str) else value)


def matching(pattern: str, expected: str) -> AfterValidator:
    def check(value: str) -> str:
        if not re.fullmatch(pattern, value):
            raise PydanticCustomError("pattern", f"should be {expected}")
        return value

    return AfterValidator(check)


Url = Annotated[str, matching(r"https?://[^\s/]+\S*", "an http or https address")]


@AfterValidator
def distinct(values: list[Any]) -> list[Any]:
    if len(set(values)) < len(values):
        raise PydanticCustomError("distinct", "should name each only once")
    return values


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, strict=True, allow_inf_nan=False)


_Kind = TypeVar("_Kind", bound=Section)


def load_file(kind: type[_Kind], path: Path, *, remedy: str) -> _Kind:
    """Any fault is one line that names the key. `remedy` says how to get a missing file."""
    try:
        with path.open("rb") as file:
            content = parse_yaml(file.read(_MAX_BYTES + 1), path)
    except OSError as error:
        raise InputError(path, f"{error.strerror}; {remedy}") from None
    if not isinstance(content, Mapping):
        raise InputError(path, f"expected `key: value` lines; {remedy}")
    return parse_params(kind, content, origin=path)


def parse_yaml(text: bytes, path: Path) -> Any:
    if len(text) > _MAX_BYTES:
        raise InputError(path, f"is over the limit of {_MAX_BYTES >> 10} KiB for parameters")
    try:
        # YAML 1.2, as DVC reads it: 2e-05 is a number.
        return YAML(typ="safe", pure=True).load(text)
    except RecursionError:
        raise InputError(path, "its lists or sections are nested too deeply") from None
    except (ValueError, TypeError, KeyError) as error:
        problem = f"a value is not the date or number that it looks like ({first_line(error):.80})"
        raise InputError(path, f"{problem}; put it in quotes") from None
    except YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        problem = getattr(error, "problem", None) or first_line(error)
        raise InputError(path, problem, line=mark.line + 1 if mark else None) from None


def parse_params(kind: type[_Kind], content: Any, *, origin: Path) -> _Kind:
    """Check parameters that were read from `origin`."""
    if not isinstance(content, Mapping):
        raise InputError(origin, "expected parameters as keys and values")
    version = content.get("version")
    if isinstance(version, int) and version > _VERSION:
        raise InputError(origin, f"version {version} is newer than this kegcl's; upgrade kegcl")
    try:
        return kind.model_validate(content)
    except ValidationError as error:
        # A misspelt key is both unknown and missing, and the unknown one is the cause.
        fault = min(error.errors(), key=lambda fault: fault["type"] != "extra_forbidden")
        raise InputError(origin, _explain(fault, kind)) from None


def _explain(fault: Mapping[str, Any], kind: type[Section]) -> str:
    key, given = ".".join(map(str, fault["loc"])), f"{_BRIEF.repr(fault['input']):.200}"
    match fault["type"]:
        case "extra_forbidden":
            close = difflib.get_close_matches(key.lower(), _keys(kind), n=1)
            return f"unknown parameter {key}" + (f"; did you mean {close[0]}?" if close else "")
        case "missing":
            return f"parameter {key} is missing"
        case "value_error":
            return str(fault["ctx"]["error"])
        case "model_type":
            return f"{key}: expected a section of `key: value` lines, got {given}"
    return f"{key}: {fault['msg'].removeprefix('Input ')}, got {given}"


def _keys(section: type[BaseModel], prefix: str = "") -> list[str]:
    keys = []
    for name, field in section.model_fields.items():
        keys.append(prefix + (field.alias or name))
        for kind in (field.annotation, *get_args(field.annotation)):
            if isinstance(kind, type) and issubclass(kind, BaseModel):
                keys += _keys(kind, f"{prefix}{name}.")
    return keys


def flat(section: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    """By the keys that `dvc exp run -S` takes, such as train.epochs."""
    found: dict[str, Any] = {}
    for key, value in section.items():
        is_section = isinstance(value, Mapping) and key != "columns"
        found |= flat(value, f"{prefix}{key}.") if is_section else {prefix + key: value}
    return found


def with_changes(content: Any, changes: Mapping[str, Any]) -> Any:
    """Change `content` in place. A key of the first level may have dots, as train.epochs does."""
    if not isinstance(changes, Mapping):
        raise KegclError(f"changes must be a mapping, as {{'lambda': 0.2}} is, got {changes!r:.40}")
    for key, value in changes.items():
        for part in reversed(str(key).split(".")):
            value = {part: value}
        _merge(content, value)
    return content


def _merge(content: Any, changes: Mapping[str, Any]) -> Any:
    for key, value in changes.items():
        if isinstance(value, Mapping):
            is_section = isinstance(content.get(key), Mapping)
            value = _merge(content[key] if is_section else {}, value)
        value = value.tolist() if hasattr(value, "tolist") else value  # numpy's, from a sweep
        content[key] = os.fspath(value) if isinstance(value, os.PathLike) else value
    return content
