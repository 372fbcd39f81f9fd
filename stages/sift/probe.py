"""With `analyses.probe`, compare a frozen language model's parses with a finetuned one's."""

from pathlib import Path

from kegcl._markdown import markdown_table, points
from kegcl.sift.params import SiftParams, load_sift_params
from stages import _stage
from stages.sift._results import write_results


def main(params: SiftParams) -> None:
    results = {}
    if params.analyses.probe:
        from kegcl.sift.probing import probe_and_ceiling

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


if __name__ == "__main__":
    _stage.run(main, load_sift_params)
