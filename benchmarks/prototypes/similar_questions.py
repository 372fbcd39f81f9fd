"""Each choice also reads the most similar training question that it was the right answer to.

It rewrites data/contexts.parquet, for `python -m stages.train`. `dvc checkout --force` undoes it.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from statistics import fmean

from sklearn.feature_extraction.text import TfidfVectorizer

from kegcl import paths
from kegcl.params import Params, load_params
from kegcl.qa._data.descriptions import Definition, Description
from kegcl.qa._data.findings import stored_findings
from kegcl.qa._data.questions import Question, load_answers
from kegcl.qa._prepare.contexts import ContextBuilder
from kegcl.qa._prepare.facts import best_facts

_LEAST_SIMILARITY, _TOKENS = 0.1, 20


def rewrite_contexts(params: Params) -> None:
    """The similar questions take the place of the definitions."""
    findings = stored_findings(Path(), None)
    similar = similar_questions(findings.questions, answers := load_answers(paths.ANSWERS))
    _print_what_it_tells(findings.questions, answers, similar)
    described = [
        Description(each.id, None, [Definition("", "", "", text) if text else None for text in own])
        for each, own in zip(findings.questions, similar, strict=True)
    ]
    context = params.context.model_copy(update={"max_description_tokens": _TOKENS})
    builder = ContextBuilder(params.lm.name, context, layout=params.lm.layout)
    facts = best_facts(findings, context.facts)
    builder.build(findings.questions, described, facts).save(paths.CONTEXTS)


def similar_questions(questions: Sequence[Question], answers: Mapping[str, int]) -> list[list[str]]:
    """A text, or "", for each choice. No question meets itself, or a copy of itself."""
    vectors = TfidfVectorizer(sublinear_tf=True).fit_transform(each.text for each in questions)
    answered = defaultdict(list)
    for at, each in enumerate(questions):
        if each.split == "train":
            answered[each.choices[answers[each.id]]].append(at)

    def best(at: int, choice: str) -> str:
        own = questions[at].text.casefold()
        others = [each for each in answered[choice] if questions[each].text.casefold() != own]
        scores = (vectors[others] @ vectors[at].T).toarray() if others else None
        if scores is None or scores.max() < _LEAST_SIMILARITY:
            return ""
        return questions[others[scores.argmax()]].text

    return [[best(at, choice) for choice in each.choices] for at, each in enumerate(questions)]


def _print_what_it_tells(
    questions: Sequence[Question], answers: Mapping[str, int], similar: list[list[str]]
) -> None:
    """CommonsenseQA's writers made three siblings from three choices, each with its own answer."""
    choices, right = {each.text: {*each.choices} for each in questions}, defaultdict(list)
    for each, texts in zip(questions, similar, strict=True):
        for at, text in enumerate(texts if each.split == "dev" else []):
            is_sibling = text and len(choices[text] & {*each.choices}) >= 3
            kind = "a sibling" if is_sibling else "another question" if text else "none"
            right[kind].append(at == answers[each.id])
    for kind, marks in right.items():
        print(f"{len(marks):,} dev choices get {kind}, and {fmean(marks):.1%} of them are right")


if __name__ == "__main__":
    rewrite_contexts(load_params())
