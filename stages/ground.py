"""Find the graph's concepts in every question and choice."""

from kegcl import paths
from kegcl.knowledge.graph import KnowledgeGraph
from kegcl.knowledge.grounding import ConceptMatcher
from kegcl.knowledge.words import WordSplitter
from kegcl.params import Params
from kegcl.qa.groundings import ground_questions, grounding_metrics, save_groundings
from kegcl.qa.questions import load_questions
from stages import _stage


def main(params: Params) -> None:
    splitter = WordSplitter(params.ground.spacy_pipeline)
    questions = load_questions(paths.QUESTIONS)
    concepts = KnowledgeGraph.load(paths.GRAPH).concepts
    matcher = ConceptMatcher(concepts, splitter, max_ngram=params.ground.max_ngram)
    groundings = ground_questions(questions, matcher)
    save_groundings(paths.GROUNDINGS, groundings)
    _stage.write_metrics("ground", params, grounding_metrics(questions, groundings, concepts))


if __name__ == "__main__":
    _stage.run(main)
