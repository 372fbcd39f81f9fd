"""Our accuracies beside the published ones, as Markdown."""

from collections.abc import Mapping
from typing import Any

from kegcl._io.markdown import markdown_table

_DATASETS = {"citeseer": "CiteSeer", "cora": "Cora", "pubmed": "PubMed", "custom": "your network"}
# Kipf and Welling (2017), and for the last two, Veličković et al. (2018): CiteSeer, Cora, PubMed.
_PUBLISHED = {
    "chebyshev_3": (69.8, 79.5, 74.4),
    "chebyshev_2": (69.6, 81.2, 73.8),
    "first_order": (68.3, 80.0, 77.5),
    "single_parameter": (69.3, 79.2, 77.4),
    "gcn": (70.3, 81.5, 79.0),
    "first_order_only": (68.7, 80.5, 77.8),
    "mlp": (46.5, 55.1, 71.4),
    "gcn_random_splits": (67.9, 80.1, 78.9),
    "gcn_64": (70.9, 81.4, 79.0),
    "gat": (72.5, 83.0, 79.0),
}


def accuracy_table(results: Mapping[str, Mapping[str, Any]]) -> str:
    """`results` is what metrics/citation.json holds."""
    datasets = [name for name in _DATASETS if name in next(iter(results.values()))]
    header = ["model"]
    for name in datasets:
        header += [_DATASETS[name], *([] if name == "custom" else ["published"])]
    rows = []
    for model, cells in results.items():
        published = dict(zip(_DATASETS, _PUBLISHED[model], strict=False))
        rows.append(row := [f"`{model}`"])
        for name in datasets:
            row.append(f"{100 * cells[name]['mean']:.1f} ± {100 * cells[name]['std']:.1f}")
            row += [f"{published[name]:.1f}"] if name in published else []
    return markdown_table(header, rows)
