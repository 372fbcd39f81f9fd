"""Subgraph retrieval against a plain networkx version, on the pairs that `ground` left in data/.

Both find the same uncapped nodes and edges, on one thread. Building either index is not timed.
"""

import random
import time

import typer

from benchmarks._timing import median_seconds
from kegcl import paths
from kegcl._io.ragged import Ragged
from kegcl.knowledge.graph import KnowledgeGraph
from kegcl.knowledge.retrieval import SubgraphEdges, SubgraphRetriever
from kegcl.qa._data.groundings import load_groundings
from tests.oracles import as_plain_subgraph, plain_subgraph, to_networkx


def main(pairs: int = 2000, seed: int = 0) -> None:
    graph = KnowledgeGraph.load(paths.GRAPH)
    everything = [
        answer + question
        for grounding in load_groundings(paths.GROUNDINGS)
        for answer, question in map(grounding.concepts, range(len(grounding.choices)))
    ]
    seeds = random.Random(seed).sample(everything, min(pairs, len(everything)))
    retriever, plain = SubgraphRetriever(graph), to_networkx(graph)

    def retrieve() -> tuple[Ragged, SubgraphEdges]:
        nodes = retriever.nodes(Ragged.from_rows(seeds))
        return nodes, retriever.edges(nodes)

    tuned = median_seconds(retrieve, repeats=5)
    nodes, edges = retrieve()
    slow = 0.0
    for row, concepts in enumerate(seeds):
        start = time.perf_counter()
        expected = plain_subgraph(plain, concepts)
        slow += time.perf_counter() - start
        if as_plain_subgraph(nodes, edges, row) != expected:
            raise SystemExit(f"the subgraphs of concepts {concepts} differ")
    print(
        f"{len(seeds)} pairs with equal subgraphs, averaging {nodes.lengths.mean():.0f} nodes "
        f"and {edges.head.lengths.mean():.0f} edges\n"
        f"networkx {1000 * slow / len(seeds):.2f} ms a pair, "
        f"kegcl {1000 * tuned / len(seeds):.3f} ms: {slow / tuned:.0f} times as fast"
    )


if __name__ == "__main__":
    typer.run(main)
