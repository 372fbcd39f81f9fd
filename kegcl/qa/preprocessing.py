"""New questions through the same steps as the pipeline's stages."""

from collections.abc import Sequence

from kegcl.knowledge.concept_vectors import ConceptVectors
from kegcl.knowledge.glossary import SenseSource
from kegcl.knowledge.graph import KnowledgeGraph
from kegcl.knowledge.grounding import ConceptMatcher
from kegcl.knowledge.sentences import SentenceEncoder
from kegcl.knowledge.words import WordSplitter
from kegcl.params import ModelParams
from kegcl.qa.describer import Describer
from kegcl.qa.evidence import Findings
from kegcl.qa.groundings import ground_questions
from kegcl.qa.questions import Question
from kegcl.qa.retrieval import PairRetriever


class Preprocessor:
    """Grounds, describes and retrieves. `known` holds vectors that `encoder` made earlier."""

    _matcher_kind, _describer_kind = ConceptMatcher, Describer

    def __init__(
        self,
        params: ModelParams,
        graph: KnowledgeGraph,
        sense_sources: Sequence[SenseSource],
        encoder: SentenceEncoder,
        *,
        known: ConceptVectors | None = None,
    ) -> None:
        splitter = WordSplitter(params.ground.spacy_pipeline)
        self._graph = graph
        self._matcher = self._matcher_kind(
            graph.concepts, splitter, max_ngram=params.ground.max_ngram
        )
        self._describer = self._describer_kind(
            graph,
            sense_sources,
            splitter,
            use_question_concept=params.describe.use_question_concept,
            sense_encoder=encoder if params.describe.sense != "first" else None,
            in_context=params.describe.sense == "context",
        )
        self._retriever = PairRetriever(graph, encoder, known=known, **params.retrieve.model_dump())

    def find(self, questions: Sequence[Question], *, subgraphs: bool = True) -> Findings:
        groundings = ground_questions(questions, self._matcher)
        return Findings(
            self._graph,
            questions,
            groundings,
            self._describer.describe(questions, groundings),
            self._retriever.retrieve(questions, groundings).subgraphs if subgraphs else None,
        )
