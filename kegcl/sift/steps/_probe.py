"""The `probe` stage."""

from pathlib import Path

from kegcl._io.markdown import markdown_table, points
from kegcl.sift.params import SiftParams
from kegcl.sift.steps._results import write_results


def probe(params: SiftParams) -> None:
    """With `analyses.probe`, compare a frozen language model's parses with a finetuned one's."""
    results = {}
    if params.analyses.probe:
        from kegcl.sift._analysis.probing import probe_and_ceiling

        results = {
            name: probe_and_ceiling(Path(treebank), params.parser, trees=name == "syntax")
            for name, treebank in (("syntax", params.sources.syntax), ("dm", params.sources.dm))
        }
    rows = (
        [name, found["split"], score, *map(points, values)]
        for name, found in results.items()
        for score, gap in found["gap"].items()
        for values in [(found["probe"][score], found["ceiling"][score], *gap.values())]
    )
    header = ["formalism", "split", "score", "probe", "ceiling", "gap", "from", "to"]
    write_results("probe", results, markdown_table(header, rows))
