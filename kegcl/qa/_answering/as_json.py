"""Answers and evidence as JSON. docs/answering.md lists the fields."""

from dataclasses import is_dataclass
from typing import Any

from kegcl.knowledge.graph import Fact
from kegcl.qa._answering.results import Explanation
from kegcl.qa._data.findings import Evidence


def evidence_json(evidence: Evidence) -> dict[str, Any]:
    return _plain(evidence)


def explanation_json(explanation: Explanation) -> dict[str, Any]:
    answer, content = explanation.answer, evidence_json(explanation.evidence)
    for at, choice in enumerate(content["choices"]):
        choice["score"], choice["probability"] = answer.scores[at], answer.probabilities[at]
        choice["paths"] = [{"text": str(path)} | _plain(path) for path in explanation.paths[at]]
        choice["citations"] = _plain(explanation.sentences[at]) if explanation.sentences else []
    chosen = {"index": answer.index, "label": answer.label, "text": answer.text}
    gaps = {"is_supported": explanation.is_supported, "unknown_words": explanation.unknown_words}
    return {"answer": chosen} | content | gaps


def _plain(value: Any) -> Any:
    """`dataclasses.asdict` would leave named tuples to become arrays, without their names."""
    if isinstance(value, list):
        return list(map(_plain, value))
    if is_dataclass(value) or hasattr(value, "_asdict"):
        fields = vars(value) if is_dataclass(value) else value._asdict()
        cited = {"source": value.source} if isinstance(value, Fact) else {}
        return {name: _plain(field) for name, field in fields.items()} | cited
    return value
