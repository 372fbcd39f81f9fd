"""Which runs the studies consist of, and where their results are."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

RESULTS = Path(__file__).parents[1] / "metrics/studies"

_ALONE = {"graph": {"encoder": "none"}}
_COUNTING = {"graph": {"encoder": "edge_count"}}
_CONTROLS: dict[str, dict[str, Any]] = {
    "full": {},
    "lm-alone": _ALONE,
    "edge-count": _COUNTING,
    "shuffled": {"graph": {"shuffled": True}},
    "lambda-0": {"lambda": 0.0},
    "lambda-0.2": {"lambda": 0.2},
    "lambda-0.5": {"lambda": 0.5},
    "uniform-augmentation": {"augment": {"adaptive": False}},
    "no-hard-negatives": {"contrast": {"hard_negative_weight": 0.0}},
    "no-scattering": {"graph": {"scatter_edges": False}},
    "no-descriptions": {"context": {"max_description_tokens": 0}},
}


_ENCODERS = {
    name: {"graph": {"encoder": name}} for name in ("gcn", "rgcn", "gat", "transformer", "star")
}
_HINTS = {"retrieve": {"hints": True}}
_SUMMARIES = {"graph": {"readout": "by_type", "count_edges": True}}
_ADDITIONS: dict[str, dict[str, Any]] = {
    "summaries": _SUMMARIES,
    "hints": _HINTS,
    "hints-and-summaries": _HINTS | _SUMMARIES,
}
_FORMS: dict[str, dict[str, Any]] = {
    "stronger-views": {"augment": {"node_drop": 0.5, "edge_drop": 0.5}},
    "sharper-contrast": {"contrast": {"temperature": 0.05}},
    "no-fusion": {"graph": {"fusion": False}},
    "closest-sense": {"describe": {"sense": "closest"}},
}
# benchmarks/prototypes makes these differ, where no parameter does.
_PROTOTYPES: dict[str, dict[str, Any]] = {"pretrained": {}, "paths-first": {}, "facts-as-text": {}}
_FINETUNED: dict[str, dict[str, Any]] = {"lm-alone": _ALONE, "full": {}}


class _Study(NamedTuple):
    preset: str
    variants: Mapping[str, dict[str, Any]]
    seeds: int
    #: The variant, of any study, that the others are compared with.
    baseline: str


STUDIES = {
    "controls": _Study("csqa-sweep", _CONTROLS, 3, "controls/full"),
    "encoders": _Study("csqa-sweep", _ENCODERS, 3, "controls/full"),
    "additions": _Study("csqa-sweep", _ADDITIONS, 3, "controls/full"),
    "forms": _Study("csqa-sweep", _FORMS, 1, "controls/full"),
    "prototypes": _Study("csqa-sweep", _PROTOTYPES, 1, "controls/full"),
    "csqa": _Study("csqa-mini", _FINETUNED | {"edge-count": _COUNTING}, 1, "csqa/lm-alone"),
    "obqa": _Study("obqa-cpu", _FINETUNED, 1, "obqa/lm-alone"),
}
#: For the variants whose first seed gained two points on dev.
MORE_SEEDS = {"forms/no-fusion": 3, "prototypes/pretrained": 3}
