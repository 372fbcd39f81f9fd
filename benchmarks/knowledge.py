"""Own knowledge at scale: reading a large table, searching a large corpus, and editing a graph.

The table and the corpus are generated. The corpus's vectors are drawn near those of real sentences,
since embedding a million takes about an hour on two cores.
"""

import gzip
import sys
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import typer
from pyarrow import csv

import kegcl
from benchmarks._processes import new_project, run
from kegcl._runtime.stage import tune_memory
from kegcl.knowledge._corpus import Corpus
from kegcl.knowledge._linking.word_index import index_words
from kegcl.knowledge._sources.corpora import read_corpus

app = typer.Typer(callback=tune_memory)


@app.command()
def table(edges: int = 10_000_000, concepts: int = 1_000_000) -> None:
    """The `read_graph` stage on a CSV file with 100 relations, hubs, and names of two words."""
    random = np.random.default_rng(0)
    words = ["".join(each) for each in random.choice([*"abcdefghiklmnoprstu"], (2000, 7))]
    names = pa.array([f"{words[at % 2000].title()} {words[at // 2000]}" for at in range(concepts)])
    columns = {
        "head": names.take(random.integers(concepts, size=edges)),
        "relation": pa.array(words[:100]).take(random.integers(100, size=edges)),
        "tail": names.take((concepts * random.random(edges) ** 3).astype(int)),
    }
    with TemporaryDirectory() as scratch:
        folder = new_project(Path(scratch), {"sources.conceptnet": "graph.csv"})
        csv.write_csv(
            pa.table(columns), folder / "graph.csv", csv.WriteOptions(quoting_style="none")
        )
        cost = run(sys.executable, "-m", "stages.read_graph", folder=folder)
    print(f"{edges:,} edges among {concepts:,} names: {cost}")


@app.command()
def search(data: Path, sentences: int = 1_000_000, real: int = 5000, queries: int = 200) -> None:
    """Each sentence joins the halves of two of GenericsKB's, and the queries are OpenBookQA's."""
    from kegcl.text._sentences import SentenceEncoder

    encoder = SentenceEncoder(kegcl.load_preset("sample").sentence_encoder.name, _precision="auto")
    found = read_corpus([data / "genericskb/sample.tsv.gz"])
    texts = [each.text for each in found[:: len(found) // real]]
    first, second = np.random.default_rng(0).integers(len(texts), size=(2, sentences))
    halves = [
        (words[: len(words) // 2], words[len(words) // 2 :]) for words in map(str.split, texts)
    ]
    starts, ends = (pa.array([" ".join(each[part]) for each in halves]) for part in (0, 1))
    joined = pa.chunked_array(
        [pc.binary_join_element_wise(starts.take(first), ends.take(second), " ")]
    )
    known, vectors = encoder.encode(texts), np.empty((sentences, encoder.width), np.float16)
    for part in np.array_split(np.arange(sentences), 20):
        sums = known[first[part]] + known[second[part]]
        vectors[part] = sums / np.linalg.norm(sums, axis=1, keepdims=True)
    corpus = Corpus(pa.table({"text": joined}), vectors, *index_words(joined))

    asked = kegcl.read_questions(data / "obqa", kegcl.load_preset("obqa")).split("dev")[:queries]
    times, kept, exact = [], list[float](), vectors.astype(np.float32)
    for question in asked:
        start = time.perf_counter()
        (vector,) = encoder.encode([question.text], query=True)
        embedded = time.perf_counter()
        hits = corpus.search(question.text, vector, 10)
        times.append((embedded - start, time.perf_counter() - embedded))
        if len(kept) < 50:
            scores = exact @ vector
            matched, shares = corpus._word_index.shares(question.text)
            scores[matched] += 0.25 * shares
            kept.append(np.mean(hits.scores >= np.partition(scores, -10)[-10] - 1e-5))
    embedding, searching = (1000 * median(each) for each in zip(*times, strict=True))
    print(
        f"{sentences:,} sentences: {searching:.1f} ms a query, and {embedding:.1f} ms to embed "
        f"it. It finds {np.mean(kept):.0%} of the best ten."
    )


@app.command()
def edit(model: str, graph: Path, question: str = "Where is the zorblat?") -> None:
    """Adding a fact about a new concept, and the answer that follows, beside one with no edit."""
    answerer = kegcl.load(model, graph=graph)
    (fact,) = answerer._knowledge.graph.facts(np.array([0]))
    choices, times = [fact.head, fact.tail], []
    for count in range(11):
        marks = [time.perf_counter()]
        answerer.add_fact(f"zorblat{'a' * count}", fact.relation, fact.tail)
        marks.append(time.perf_counter())
        for _ in range(2):
            answerer.answer(question, choices)
            marks.append(time.perf_counter())
        times.append(np.diff(marks))
    adding, after, usual = 1000 * np.median(times[1:], axis=0)
    print(
        f"{len(answerer._knowledge.graph.head):,} edges: {adding:.0f} ms to add a fact, and then "
        f"{after:.0f} ms for an answer that otherwise takes {usual:.0f} ms"
    )


@app.command()
def facts(data: Path, count: int = 200) -> None:
    """How often `kegcl facts` names an answer of MetaQA's dev questions, with no training."""
    from kegcl.knowledge.terms import normalize_term, term_text

    knowledge = kegcl.Knowledge(graph=data / "metaqa/graph.tsv.gz")
    for hops in (1, 2):
        lines = (
            gzip.decompress((data / f"metaqa/{hops}-hop/qa_dev.txt.gz").read_bytes())
            .decode()
            .splitlines()
        )
        ranks = []
        for line in lines[1 :: len(lines) // count][:count]:
            text, answers = line.replace("[", "").replace("]", "").split("\t")
            names = [term_text(normalize_term(each)) for each in answers.split("|")]
            starts, ends = (tuple(form.format(each) for each in names) for form in ("{} ", " {}"))
            found = [each.text for each in knowledge.facts(text, 10)]
            hits = (
                at
                for at, each in enumerate(found)
                if each.startswith(starts) or each.endswith(ends)
            )
            ranks.append(next(hits, 10))
        print(
            f"{hops} hop(s): first {np.mean(np.less(ranks, 1)):.0%}, "
            f"among ten {np.mean(np.less(ranks, 10)):.0%}"
        )


if __name__ == "__main__":
    app()
