"""Tokenise each pair's context for the language model."""

from kegcl.params import Params
from kegcl.qa.context_builder import ContextBuilder
from kegcl.qa.contexts import context_metrics
from kegcl.qa.descriptions import load_descriptions
from kegcl.qa.questions import load_questions
from stages import _stage


def main(params: Params) -> None:
    contexts = ContextBuilder(params.lm.name, params.context).build(
        load_questions(_stage.QUESTIONS), load_descriptions(_stage.DESCRIPTIONS)
    )
    contexts.save(_stage.CONTEXTS)
    _stage.write_metrics("tokenize", params, context_metrics(contexts))


if __name__ == "__main__":
    _stage.run(main)
