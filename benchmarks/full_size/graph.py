"""Opening the generated graph that `conceptnet` left in the folder, and retrieving from it."""

import time
from collections.abc import Sequence
from itertools import cycle, islice
from pathlib import Path

import numpy as np
import typer

from benchmarks._timing import median_seconds
from kegcl import paths
from kegcl.knowledge._linking.grounding import ConceptMatcher
from kegcl.knowledge._linking.words import WordSplitter
from kegcl.knowledge.graph import KnowledgeGraph
from kegcl.knowledge.terms import term_text
from kegcl.presets import load_preset
from kegcl.qa._data.questions import Question
from kegcl.qa._prepare.grounding import ground_questions
from kegcl.qa._prepare.retrieval import PairRetriever
from kegcl.qa._reading.question_files import read_question_file
from kegcl.text._sentences import SentenceEncoder


class _RandomVectors(SentenceEncoder):
    """Leaves embedding aside."""

    def __init__(self) -> None:
        self.count, self.width = 0, 384

    def encode(self, texts: Sequence[str], *, label: str = "", query: bool = False) -> np.ndarray:
        self.count = len(texts)
        return np.random.default_rng(0).random((len(texts), self.width), np.float32)


def main(data: Path, folder: Path, pairs: int = 60_000) -> None:
    path, params = folder / paths.GRAPH, load_preset("csqa")
    opening = median_seconds(lambda: KnowledgeGraph.load(path), repeats=3)
    graph = KnowledgeGraph.load(path)
    print(
        f"generated graph: {len(graph.concepts):,} concepts, {len(graph.head):,} edges, "
        f"{graph.degree.max():,} on the largest hub; opens in {opening:.2f} s"
    )
    matcher = ConceptMatcher(
        graph.concepts, WordSplitter("blank"), max_ngram=params.ground.max_ngram
    )
    real = [
        row.question
        for file in sorted(data.glob("csqa/*.jsonl"))
        for row in read_question_file(file)
    ]
    hubs = [term_text(graph.concepts[at]) for at in np.argsort(-graph.degree)[:1000]]
    cases = {
        "CommonsenseQA's questions": list(islice(cycle(real), pairs // 5)),
        **{
            f"one question of the {count:,} largest hubs": [
                Question(
                    id="hubs", text=", ".join(hubs[:count]), choices=hubs[:5], labels=[*"ABCDE"]
                )
            ]
            for count in (20, 1000)
        },
    }
    for name, questions in cases.items():
        groundings = ground_questions(questions, matcher)
        encoder, start = _RandomVectors(), time.perf_counter()
        retriever = PairRetriever(graph, encoder, max_nodes=params.retrieve.max_nodes)
        subgraphs, sizes = retriever.retrieve(questions, groundings)
        print(
            f"{name}: {len(sizes):,} pairs in {time.perf_counter() - start:.1f} s, index included; "
            f"{sizes.mean():.0f} nodes before the cap ({sizes.max():,} at most), "
            f"{subgraphs.concept.lengths.mean():.0f} after; {encoder.count:,} texts left to embed"
        )


if __name__ == "__main__":
    typer.run(main)
