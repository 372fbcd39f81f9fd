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
    """Fill templates/`name`.html. The page may run its own script, and load nothing."""
    environment = jinja2.Environment(
        loader=jinja2.FunctionLoader(_read), autoescape=True, undefined=jinja2.StrictUndefined
    )
    environment.filters["percent"] = "{:.1%}".format
    script = "".join(_read(f"{each}.js") for each in ("elements", "drawing", "question", name))
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    page = environment.get_template(f"{name}.html")
    write_text(path, page.render(values, script=script, script_digest=digest))


def packed(explanation: Explanation, right: int | None) -> str:
    """Gzipped JSON in base 64, which question.js unpacks only when it is looked at."""
    answer, evidence = explanation.answer, explanation.evidence
    choices = list(map(_choice, evidence.choices, answer.probabilities, explanation.paths))
    content = {
        "text": evidence.text,
        "passage": answer.question.passage,
        "spans": [(span.start, span.end) for span in evidence.spans],
        "definition": _definition(evidence.definition),
        "chosen": answer.index,
        "right": right,
        "choices": choices,
    }
    for choice, cited in zip(choices, explanation.sentences, strict=False):
        choice["sentences"] = [(each.text, each.source, each.probability_without) for each in cited]
    text = json.dumps(content, separators=(",", ":"))
    return base64.b64encode(gzip.compress(text.encode(), 6, mtime=0)).decode()


def _choice(choice: ChoiceEvidence, probability: float, paths: list[FactPath]) -> dict[str, Any]:
    node = {each.concept: at for at, each in enumerate(choice.nodes)}
    words = {name: relation_text(name) for name in {fact.relation for fact in choice.facts}}
    return {
        "label": choice.label,
        "text": choice.text,
        "probability": probability,
        "definition": _definition(choice.definition),
        "nodes": [(each.concept, each.type) for each in choice.nodes],
        "facts": [
            (node[fact.head], words[fact.relation], node[fact.tail]) for fact in choice.facts
        ],
        "paths": [
            {
                "text": str(path),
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
