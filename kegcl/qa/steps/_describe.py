"""The `describe` stage."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from kegcl import paths
from kegcl.knowledge._linking.words import WordSplitter
from kegcl.knowledge._sources.wiktionary_api import WiktionaryApi
from kegcl.knowledge.glossary import Glossary, RecordedSenses, SenseSource, write_glossary
from kegcl.knowledge.graph import KnowledgeGraph
from kegcl.params import Params
from kegcl.qa._data.descriptions import description_metrics, save_descriptions
from kegcl.qa._data.findings import Findings
from kegcl.qa._data.groundings import load_groundings
from kegcl.qa._data.questions import load_questions
from kegcl.qa._prepare.describing import Describer
from kegcl.qa.steps._metrics import write_step_metrics

if TYPE_CHECKING:
    from kegcl._runtime.hardware import Device
    from kegcl.text._sentences import SentenceEncoder


def describe(params: Params, project: Path = Path(), *, device: "Device" = None) -> None:
    """Define each question's key concept and each choice."""

    def encoder() -> "SentenceEncoder":
        from kegcl.text._sentences import SentenceEncoder

        return SentenceEncoder(params.sentence_encoder.name, device=device)

    api = (
        RecordedSenses(WiktionaryApi(params.wiktionary_api))
        if params.wiktionary_api.enabled
        else None
    )
    graph, splitter = (
        KnowledgeGraph.load(project / paths.GRAPH),
        WordSplitter(params.ground.spacy_pipeline),
    )
    senses: list[SenseSource] = [Glossary(project / paths.GLOSSARY), *([api] if api else [])]
    describer = Describer._under(params, graph, senses, splitter, encoder)
    questions = load_questions(project / paths.QUESTIONS)
    groundings = load_groundings(project / paths.GROUNDINGS)
    descriptions = describer.extend(Findings(graph, questions, groundings)).descriptions
    dev = [at for at, question in enumerate(questions) if question.split == "dev"]
    as_asked = [replace(questions[at], concept=None) for at in dev]
    without_concept = describer.extend(
        Findings(graph, as_asked, [groundings[at] for at in dev])
    ).descriptions
    save_descriptions(project / paths.DESCRIPTIONS, descriptions)
    save_descriptions(project / paths.DESCRIPTIONS_WITHOUT_CONCEPT, without_concept)
    write_glossary(project / paths.API_SENSES, api.senses if api else [])
    write_step_metrics(project, "describe", params, description_metrics(descriptions))
