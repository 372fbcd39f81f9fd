"""The `search` stage."""

from pathlib import Path
from typing import TYPE_CHECKING

from kegcl import paths
from kegcl.errors import KegclError
from kegcl.knowledge._corpus import stored_corpus
from kegcl.knowledge.graph import KnowledgeGraph
from kegcl.params import Params
from kegcl.qa._data.questions import load_questions
from kegcl.qa._data.sentences import save_sentences
from kegcl.qa.steps._metrics import write_step_metrics

if TYPE_CHECKING:
    from kegcl._runtime.hardware import Device


def search(params: Params, project: Path = Path(), *, device: "Device" = None) -> None:
    """Find the corpus's best sentences for each choice."""
    found = None
    if params.context.sentences and (corpus := stored_corpus(project / paths.CORPUS)):
        from kegcl.knowledge._linking.words import WordSplitter
        from kegcl.qa._prepare.grounding import Grounder
        from kegcl.qa._prepare.searching import SentenceFinder
        from kegcl.text._sentences import SentenceEncoder

        graph = KnowledgeGraph.load(project / paths.GRAPH)
        grounder = Grounder(params, graph, WordSplitter(params.ground.spacy_pipeline))
        name, precision = params.sentence_encoder.name, params.sentence_encoder.precision
        encoder = SentenceEncoder(name, device=device, _precision=precision)
        finder = SentenceFinder(corpus, encoder, grounder, params.context)
        found = finder.find(load_questions(project / paths.QUESTIONS))
        if not found.texts:
            raise KegclError("context.min_sentence_score: no sentence of the corpus reaches it")
    save_sentences(project / paths.SENTENCES, found)
    write_step_metrics(project, "search", params, {"distinct": len(found.texts) if found else 0})
