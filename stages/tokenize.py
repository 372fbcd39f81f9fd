"""Tokenise each pair's context for the language model."""

from kegcl import paths
from kegcl.params import Params
from kegcl.qa.context_builder import ContextBuilder
from kegcl.qa.contexts import context_metrics
from kegcl.qa.descriptions import load_descriptions
from kegcl.qa.questions import load_questions
from stages import _stage


def main(params: Params) -> None:
    builder = ContextBuilder(params.lm.name, params.context)
    questions = load_questions(paths.QUESTIONS)
    contexts = builder.build(questions, load_descriptions(paths.DESCRIPTIONS))
    contexts.save(paths.CONTEXTS)
    builder.build(
        [question for question in questions if question.split == "dev"],
        load_descriptions(paths.DESCRIPTIONS_WITHOUT_CONCEPT),
    ).save(paths.CONTEXTS_WITHOUT_CONCEPT)
    _stage.write_metrics("tokenize", params, context_metrics(contexts))


if __name__ == "__main__":
    _stage.run(main)
