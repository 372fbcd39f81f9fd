"""Finding a corpus's best sentences for each (question, choice) pair."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from kegcl._io.ragged import Ragged
from kegcl._runtime.messages import progress
from kegcl.knowledge._corpus import Corpus
from kegcl.knowledge.retrieval import similarities
from kegcl.params import ContextParams
from kegcl.qa._data.findings import Findings
from kegcl.qa._data.questions import Question
from kegcl.qa._data.sentences import Sentences
from kegcl.qa._prepare.grounding import Grounder
from kegcl.text._sentences import SentenceEncoder, encode_both


@dataclass(frozen=True)
class SentenceFinder:
    """A query is the words of passage, question and choice, and the sum of two vectors.

    That finds as much as embedding each pair does, and embeds each question only once.
    """

    corpus: Corpus
    encoder: SentenceEncoder
    grounder: Grounder
    params: ContextParams

    def extend(self, findings: Findings) -> Findings:
        return replace(findings, sentences=self.find(findings.questions))

    def find(self, questions: Sequence[Question]) -> Sentences:
        stems = [" ".join(filter(None, [each.passage, each.text])) for each in questions]
        choices = [text for each in questions for text in each.choices]
        owner = np.repeat(np.arange(len(stems)), [len(each.choices) for each in questions])
        chosen, asked = encode_both(self.encoder, choices, stems)
        queries = (asked := asked[owner]) + chosen
        queries /= np.maximum(np.linalg.norm(queries, axis=1, keepdims=True), 1e-9)
        pairs = progress(range(len(choices)), label="Searching", unit="choices")
        found = Ragged.from_rows(
            [self._best(f"{stems[owner[at]]} {choices[at]}", queries[at]) for at in pairs]
        )
        distinct, row = np.unique(found.values, return_inverse=True)
        found, sentences = found.with_values(row.astype(np.int32)), self.corpus.take(distinct)
        vectors, texts = (
            self.corpus.vectors[distinct].astype(np.float32),
            [s.text for s in sentences],
        )
        return Sentences(
            row=found,
            question_similarity=found.with_values(similarities(vectors, found, asked)),
            choice_similarity=found.with_values(similarities(vectors, found, chosen)),
            texts=texts,
            sources=[each.source for each in sentences],
            vectors=vectors,
            concepts=Ragged.from_rows(
                [sorted({m.concept for m in each}) for each in self.grounder.mentions(texts)]
            ),
        )

    def _best(self, text: str, vector: np.ndarray) -> list[int]:
        rows, scores = self.corpus.search(text, vector, self.params.sentences)
        least = self.params.min_sentence_score
        return (rows if least is None else rows[scores >= least]).tolist()
