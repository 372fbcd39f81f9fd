"""The `ground` stage."""

from pathlib import Path

from kegcl import paths
from kegcl.knowledge._linking.words import WordSplitter
from kegcl.knowledge.graph import KnowledgeGraph
from kegcl.params import Params
from kegcl.qa._data.findings import Findings
from kegcl.qa._data.groundings import save_groundings
from kegcl.qa._data.questions import load_questions
from kegcl.qa._prepare.grounding import Grounder, grounding_metrics
from kegcl.qa.steps._metrics import write_step_metrics


def ground(params: Params, project: Path = Path()) -> None:
    """Find the graph's concepts in every question and choice."""
    splitter, graph = (
        WordSplitter(params.ground.spacy_pipeline),
        KnowledgeGraph.load(project / paths.GRAPH),
    )
    questions = load_questions(project / paths.QUESTIONS)
    groundings = Grounder(params, graph, splitter).extend(Findings(graph, questions)).groundings
    save_groundings(project / paths.GROUNDINGS, groundings)
    metrics = grounding_metrics(questions, groundings, graph.concepts)
    write_step_metrics(project, "ground", params, metrics)
