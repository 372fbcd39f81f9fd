"""The `tokenize` stage."""

from pathlib import Path

from kegcl import paths
from kegcl.params import Params
from kegcl.qa._data.contexts import context_metrics
from kegcl.qa._data.descriptions import load_descriptions
from kegcl.qa._data.questions import load_questions
from kegcl.qa._prepare.contexts import ContextBuilder
from kegcl.qa.steps._metrics import write_step_metrics


def tokenize(params: Params, project: Path = Path()) -> None:
    """Tokenise each pair's context for the language model."""
    builder = ContextBuilder(params.lm.name, params.context)
    questions = load_questions(project / paths.QUESTIONS)
    contexts = builder.build(questions, load_descriptions(project / paths.DESCRIPTIONS))
    contexts.save(project / paths.CONTEXTS)
    builder.build(
        [question for question in questions if question.split == "dev"],
        load_descriptions(project / paths.DESCRIPTIONS_WITHOUT_CONCEPT),
    ).save(project / paths.CONTEXTS_WITHOUT_CONCEPT)
    write_step_metrics(project, "tokenize", params, context_metrics(contexts))
