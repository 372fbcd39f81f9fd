"""The concepts that each question and its choices mention."""

from collections.abc import Sequence
from pathlib import Path
from statistics import fmean
from typing import TYPE_CHECKING, Any, NamedTuple

import pyarrow as pa

from kegcl._progress import progress
from kegcl.artifacts import TableFormat
from kegcl.knowledge.mentions import Mention
from kegcl.knowledge.terms import normalize_term
from kegcl.qa.questions import Question

if TYPE_CHECKING:
    from kegcl.knowledge.grounding import ConceptMatcher

_MENTIONS = pa.list_(pa.struct(dict.fromkeys(Mention._fields, pa.int32())))
_GROUNDINGS = TableFormat(
    "groundings",
    1,
    pa.schema({"id": pa.string(), "question": _MENTIONS, "choices": pa.list_(_MENTIONS)}),
)


class Grounding(NamedTuple):
    id: str
    question: list[Mention]
    choices: list[list[Mention]]

    def concepts(self, choice: int) -> tuple[list[int], list[int]]:
        """Va, the choice's concepts, and Vq, the question's less Va, each by id."""
        answer = {mention.concept for mention in self.choices[choice]}
        return sorted(answer), sorted({mention.concept for mention in self.question} - answer)


def ground_questions(questions: Sequence[Question], matcher: "ConceptMatcher") -> list[Grounding]:
    """Ground the text alone: a given `question_concept` plays no part."""
    stems = matcher.find([question.text for question in questions], rescue_stop_words=False)
    choices = matcher.find(
        [choice for question in questions for choice in question.choices], rescue_stop_words=True
    )
    return [
        Grounding(question.id, next(stems), [next(choices) for _ in question.choices])
        for question in progress(questions, label="Grounding", unit="questions")
    ]


def grounding_metrics(
    questions: Sequence[Question], groundings: Sequence[Grounding], concepts: Sequence[str]
) -> dict[str, Any]:
    found = [{concepts[mention.concept] for mention in each.question} for each in groundings]
    hits = [
        normalize_term(question.concept) in map(normalize_term, names)
        for question, names in zip(questions, found, strict=True)
        if question.concept
    ]
    pairs = [(each.question, choice) for each in groundings for choice in each.choices]
    return {
        **({"question_concept_recall": fmean(hits)} if hits else {}),
        "concepts_per_question": fmean(map(len, found)),
        "concepts_per_choice": fmean(len({m.concept for m in choice}) for _, choice in pairs),
        "empty_questions": sum(not names for names in found),
        "empty_choices": sum(not choice for _, choice in pairs),
        "empty_pairs": sum(not question and not choice for question, choice in pairs),
    }


def save_groundings(path: Path, groundings: Sequence[Grounding]) -> None:
    _GROUNDINGS.write(path, [_GROUNDINGS.from_rows(each._asdict() for each in groundings)])


def load_groundings(path: Path) -> list[Grounding]:
    table, _ = _GROUNDINGS.read(path)
    return [
        Grounding(
            row["id"],
            [Mention(**mention) for mention in row["question"]],
            [[Mention(**mention) for mention in choice] for choice in row["choices"]],
        )
        for row in table.to_pylist()
    ]
