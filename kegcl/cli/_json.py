"""What `--json` prints. docs/answering.md lists the fields."""

from dataclasses import is_dataclass
from typing import Any

from kegcl.qa._answering.results import Explanation
from kegcl.qa._data.findings import Evidence


def evidence_json(evidence: Evidence) -> dict[str, Any]:
    return _plain(evidence)


def explanation_json(explanation: Explanation) -> dict[str, Any]:
    answer, content = explanation.answer, evidence_json(explanation.evidence)
    for at, choice in enumerate(content["choices"]):
        choice["score"], choice["probability"] = answer.scores[at], answer.probabilities[at]
        choice["paths"] = [{"text": str(path)} | _plain(path) for path in explanation.paths[at]]
    return {"answer": {"index": answer.index, "label": answer.label, "text": answer.text}} | content


def _plain(value: Any) -> Any:
    """`dataclasses.asdict` would leave named tuples to become arrays, without their names."""
    if isinstance(value, list):
        return list(map(_plain, value))
    if is_dataclass(value) or hasattr(value, "_asdict"):
        fields = vars(value) if is_dataclass(value) else value._asdict()
        return {name: _plain(field) for name, field in fields.items()}
    return value
