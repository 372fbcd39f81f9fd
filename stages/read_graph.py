"""Read ConceptNet into the graph store."""

from pathlib import Path

from kegcl.knowledge.conceptnet import read_conceptnet
from kegcl.params import Params
from stages import _stage


def main(params: Params) -> None:
    read_conceptnet(Path(params.sources.conceptnet), params.knowledge).save(_stage.GRAPH)


if __name__ == "__main__":
    _stage.run(main)
