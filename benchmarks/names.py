"""The share of a graph's hard names that ground within a sentence, as they are typed in its file.

A hard name has punctuation, or more words than `ground.max_ngram`'s default of five.
"""

import re
from pathlib import Path

import pandas as pd
import typer

from benchmarks._study_tools import Data
from kegcl.knowledge._linking.grounding import ConceptMatcher
from kegcl.knowledge._linking.words import WordSplitter
from kegcl.knowledge._sources.graphs import read_graph
from kegcl.knowledge.terms import normalize_term
from kegcl.params import KnowledgeParams

_SENTENCES = ("What is known about {} today?", "Tell me about {}.")


def main(data: Data) -> None:
    for name in ("metaqa", "wordnet"):
        count, missed = missed_names(data / name / "graph.tsv.gz")
        print(f"{name}: {1 - len(missed) / count:.2%} of {count:,} ground. Missed: {missed[:10]}")


def missed_names(path: Path) -> tuple[int, list[str]]:
    """How many hard names there are, and those that fail in either sentence."""
    table = pd.read_csv(path, sep="\t", dtype=str, keep_default_na=False, quoting=3)
    typed = sorted({*table["head"], *table["tail"]})
    hard = [name for name in typed if re.search(r"[^\w\s]", name) or len(name.split()) > 5]
    keep_all = KnowledgeParams(drop_self_loops=False, drop_relations=[], drop_hubs=[])
    concepts = read_graph(path, keep_all).concepts
    matcher = ConceptMatcher(concepts, WordSplitter("blank"), max_ngram=5)
    missed = set()
    for sentence in _SENTENCES:
        found = matcher.find([sentence.format(name) for name in hard], rescue_stop_words=False)
        for name, mentions in zip(hard, found, strict=True):
            grounded = {normalize_term(concepts[each.concept]) for each in mentions}
            if normalize_term(name) not in grounded:
                missed.add(name)
    return len(hard), sorted(missed)


if __name__ == "__main__":
    typer.run(main)
