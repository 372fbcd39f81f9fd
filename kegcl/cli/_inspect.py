"""`kegcl inspect`."""

import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from kegcl import paths
from kegcl._runtime.messages import inform
from kegcl.cli._models import note_unused_concept, open_model, wiktionary_api
from kegcl.errors import KegclError
from kegcl.knowledge._noise import with_noise
from kegcl.knowledge._sources.glossaries import read_glossary
from kegcl.knowledge._sources.graphs import configured_graph
from kegcl.knowledge._sources.indexed import indexed_corpus
from kegcl.knowledge.glossary import Glossary, write_glossary
from kegcl.knowledge.graph import KnowledgeGraph
from kegcl.params import _NO_CORPUS, Params, load_params
from kegcl.qa._data.findings import Evidence
from kegcl.qa._data.questions import Question
from kegcl.qa._reading.typed_questions import typed_question

_STAGES = ["read_graph", "read_glossary"]
_REPRO = f"`dvc repro {' '.join(_STAGES)}`"


def inspect_question(
    text: str, choices: list[str], concept: str | None, model: Path | None
) -> Evidence:
    question = typed_question(text, choices, concept)
    if model:
        evidence = open_model(model).inspect(text, choices, concept=concept)
    elif Path("params.yaml").exists():
        evidence = _in_project(question, load_params())
    else:
        raise KegclError("no params.yaml here; run this in a project, or pass --model DIR")
    note_unused_concept(concept, evidence)
    return evidence


def _in_project(question: Question, params: Params) -> Evidence:
    graph, glossary = _stored() if _stores_are_current() else _from_sources(params)

    from kegcl.qa._prepare.preprocessor import Preprocessor
    from kegcl.text._sentences import SentenceEncoder

    api, encoder = wiktionary_api(params), SentenceEncoder(params.sentence_encoder.name)
    source, corpus = Path(params.sources.corpus), None
    if params.context.sentences and params.sources.corpus != _NO_CORPUS:
        corpus = indexed_corpus([source], encoder)
    preprocessor = Preprocessor(
        params, graph, [glossary, api] if api else [glossary], encoder, corpus=corpus
    )
    return preprocessor.find([question]).evidence(0)


def _stores_are_current() -> bool:
    status = [sys.executable, "-m", "dvc", "status", "--quiet", *_STAGES]
    return paths.GRAPH.exists() and subprocess.run(status, capture_output=True).returncode == 0


def _stored() -> tuple[KnowledgeGraph, Glossary]:
    return KnowledgeGraph.load(paths.GRAPH), Glossary(paths.GLOSSARY)


def _from_sources(params: Params) -> tuple[KnowledgeGraph, Glossary]:
    """Nothing is kept: the stores are DVC's to write."""
    graph, glossary = Path(params.sources.conceptnet), Path(params.sources.wiktionary)
    for source in (graph, glossary):
        if not source.exists():
            raise KegclError(f"{source} does not exist; {_REPRO} fetches the official sources")
    inform(f"Reading the sources. After {_REPRO} there is no need to.")
    with TemporaryDirectory() as scratch:
        write_glossary(
            store := Path(scratch, "glossary.parquet"), read_glossary(glossary, params.knowledge)
        )
        return with_noise(configured_graph(graph, params), params.graph.noise), Glossary(store)
