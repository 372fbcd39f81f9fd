"""A model's answer to a question, and its reasons."""

from dataclasses import dataclass, field

from kegcl.knowledge.graph import Fact
from kegcl.knowledge.terms import relation_text
from kegcl.qa._data.findings import Evidence
from kegcl.qa._data.questions import Question


@dataclass(frozen=True)
class Answer:
    """A score and a probability for each of the question's choices, in their order."""

    question: Question
    scores: list[float]
    probabilities: list[float]

    @property
    def index(self) -> int:
        """The position of the likeliest choice."""
        return self.scores.index(max(self.scores))

    @property
    def label(self) -> str:
        return self.question.labels[self.index]

    @property
    def text(self) -> str:
        return self.question.choices[self.index]


@dataclass(frozen=True)
class FactPath:
    """One or two facts that lead from a concept of the question to one of a choice."""

    concepts: list[str]
    facts: list[Fact]
    #: How far the choice's score falls when these facts are removed from its subgraph.
    effect: float
    #: The choice's probability then.
    probability_without: float

    def __str__(self) -> str:
        """For example, "fish —at location→ river ←has a— valley"."""
        steps = [self.concepts[0]]
        for fact, reached in zip(self.facts, self.concepts[1:], strict=True):
            relation = relation_text(fact.relation)
            steps += [f"—{relation}→" if fact.tail == reached else f"←{relation}—", reached]
        return " ".join(steps)


@dataclass(frozen=True)
class CitedSentence:
    """A sentence of the corpus that raises a choice's score."""

    text: str
    #: Its file and line.
    source: str
    #: How far the score falls when it is removed, as text and as a node.
    effect: float
    #: The choice's probability then.
    probability_without: float


@dataclass(frozen=True)
class Explanation:
    """An answer, with all that the model read for it and the paths that count most."""

    answer: Answer
    evidence: Evidence
    #: For each choice, the paths that raise its score most, strongest first.
    paths: list[list[FactPath]]
    #: Likewise for the sentences of a corpus. It is empty where there is none.
    sentences: list[list[CitedSentence]] = field(default_factory=list)
    #: Words of the question and the choices that name nothing in the graph.
    unknown_words: list[str] = field(default_factory=list)

    @property
    def is_supported(self) -> bool:
        """Whether a path or a sentence was found that raises the answer's score."""
        return any(each and each[self.answer.index] for each in (self.paths, self.sentences))
