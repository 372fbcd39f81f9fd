"""From new questions to a model's input, by the same steps as the pipeline's stages."""

from collections.abc import Sequence

from kegcl.knowledge.glossary import SenseSource
from kegcl.knowledge.graph import KnowledgeGraph
from kegcl.knowledge.grounding import ConceptMatcher
from kegcl.knowledge.sentences import SentenceEncoder
from kegcl.knowledge.words import WordSplitter
from kegcl.params import ModelParams
from kegcl.qa.context_builder import ContextBuilder
from kegcl.qa.describer import Describer
from kegcl.qa.examples import Examples
from kegcl.qa.groundings import ground_questions
from kegcl.qa.questions import Question
from kegcl.qa.retrieval import PairRetriever


class Preprocessor:
    """Grounds, describes, tokenises and retrieves. `tokenizer` is a model's name or folder."""

    def __init__(
        self,
        params: ModelParams,
        graph: KnowledgeGraph,
        sense_sources: Sequence[SenseSource],
        *,
        tokenizer: str,
    ) -> None:
        splitter = WordSplitter(params.ground.spacy_pipeline)
        encoder = SentenceEncoder(params.sentence_encoder.name)
        self._matcher = ConceptMatcher(graph.concepts, splitter, max_ngram=params.ground.max_ngram)
        self._describer = Describer(
            graph,
            sense_sources,
            splitter,
            use_question_concept=params.describe.use_question_concept,
            sense_encoder=encoder if params.describe.sense == "closest" else None,
        )
        self._builder = ContextBuilder(tokenizer, params.context)
        self._retriever = None
        if params.graph.encoder != "none":
            self._retriever = PairRetriever(graph, encoder, max_nodes=params.retrieve.max_nodes)

    def examples(self, questions: Sequence[Question]) -> Examples:
        groundings = ground_questions(questions, self._matcher)
        contexts = self._builder.build(questions, self._describer.describe(questions, groundings))
        retrieved = self._retriever.retrieve(questions, groundings) if self._retriever else None
        return Examples(questions, contexts, retrieved.subgraphs if retrieved else None)
