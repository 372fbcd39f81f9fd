"""Filling the templates. Users' text enters a page only escaped, or as JSON for its scripts."""

import base64
import gzip
import hashlib
import json
from importlib.resources import files
from pathlib import Path
from typing import Any

import jinja2

from kegcl._io.files import write_text
from kegcl.errors import InputError
from kegcl.knowledge.terms import relation_text
from kegcl.qa._answering.results import Explanation, FactPath
from kegcl.qa._data.descriptions import Definition
from kegcl.qa._data.findings import ChoiceEvidence

_TEMPLATES = files("kegcl.qa._reporting") / "templates"


def check_page_path(path: Path) -> None:
    if path.suffix.lower() not in (".html", ".htm"):
        raise InputError(path, "the page's name must end in .html")


def write_answer_page(path: Path, explanation: Explanation) -> None:
    write_page(path, "answer", question=explanation.evidence.text, data=packed(explanation, None))


def write_page(path: Path, name: str, **values: Any) -> None:
    write_text(path, page_text(name, **values))


def page_text(name: str, *, connects: bool = False, **values: Any) -> str:
    """Fill templates/`name`.html. It may run its own script, and load nothing.

    A page that `connects` may call the server that it came from.
    """
    environment = jinja2.Environment(
        loader=jinja2.FunctionLoader(_read), autoescape=True, undefined=jinja2.StrictUndefined
    )
    environment.filters["percent"] = "{:.1%}".format
    parts = ("elements", "drawing", "question", name) * (_TEMPLATES / f"{name}.js").is_file()
    script = "".join(_read(f"{each}.js") for each in parts)
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    page = environment.get_template(f"{name}.html")
    return page.render(values, script=script, script_digest=digest, connects=connects)


def packed(explanation: Explanation, right: int | None) -> str:
    """Its `view` as gzipped JSON in base 64, which is unpacked only when it is looked at."""
    text = json.dumps(view(explanation, right), separators=(",", ":"))
    return base64.b64encode(gzip.compress(text.encode(), 6, mtime=0)).decode()


def view(explanation: Explanation, right: int | None) -> dict[str, Any]:
    """What question.js shows."""
    answer, evidence = explanation.answer, explanation.evidence
    choices = list(map(_choice, evidence.choices, answer.probabilities, explanation.paths))
    for choice, cited in zip(choices, explanation.sentences, strict=False):
        choice["sentences"] = [(each.text, each.source, each.probability_without) for each in cited]
    return {
        "text": evidence.text,
        "passage": answer.question.passage,
        "spans": [(span.start, span.end) for span in evidence.spans],
        "definition": _definition(evidence.definition),
        "chosen": answer.index,
        "right": right,
        "choices": choices,
        "unknown": explanation.unknown_words,
    }


def _choice(choice: ChoiceEvidence, probability: float, paths: list[FactPath]) -> dict[str, Any]:
    node = {each.concept: at for at, each in enumerate(choice.nodes)}
    words = {name: relation_text(name) for name in {fact.relation for fact in choice.facts}}
    return {
        "label": choice.label,
        "text": choice.text,
        "probability": probability,
        "definition": _definition(choice.definition),
        "grounded": bool(choice.spans),
        "nodes": [(each.concept, each.type) for each in choice.nodes],
        "facts": [
            (node[fact.head], words[fact.relation], node[fact.tail], fact.source)
            for fact in choice.facts
        ],
        "paths": [
            {
                "facts": list(map(choice.facts.index, path.facts)),
                "without": path.probability_without,
            }
            for path in paths
        ],
    }


def _definition(definition: Definition | None) -> tuple[str, str] | None:
    return (definition.headword, definition.text) if definition else None


def _read(name: str) -> str:
    return (_TEMPLATES / name).read_text(encoding="utf-8")
