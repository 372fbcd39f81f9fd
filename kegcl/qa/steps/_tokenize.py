"""The `tokenize` stage."""

from itertools import compress
from pathlib import Path

import numpy as np

from kegcl import paths
from kegcl.params import Params
from kegcl.qa._data.contexts import context_metrics
from kegcl.qa._data.descriptions import load_descriptions
from kegcl.qa._data.findings import stored_findings
from kegcl.qa._data.questions import load_questions
from kegcl.qa._data.sentences import load_sentences
from kegcl.qa._prepare.contexts import ContextBuilder
from kegcl.qa._prepare.facts import best_facts
from kegcl.qa.steps._metrics import write_step_metrics


def tokenize(params: Params, project: Path = Path()) -> None:
    """Tokenise each pair's context. With `context.facts`, `retrieve` must have run.

    It reads the sentences of `search`, if that has run.
    """
    builder = ContextBuilder(params.lm.name, params.context, layout=params.lm.layout)
    questions = load_questions(project / paths.QUESTIONS)
    facts = None
    if count := params.context.facts:
        findings = stored_findings(project, None)
        facts = best_facts(findings, count, params.retrieve.routes, detours=params.context.detours)
    sentences = load_sentences(project / paths.SENTENCES)
    contexts = builder.build(
        questions, load_descriptions(project / paths.DESCRIPTIONS), facts, sentences
    )
    contexts.save(project / paths.CONTEXTS)
    is_dev = [question.split == "dev" for question in questions for _ in question.choices]
    builder.build(
        [question for question in questions if question.split == "dev"],
        load_descriptions(project / paths.DESCRIPTIONS_WITHOUT_CONCEPT),
        facts and list(compress(facts, is_dev)),
        sentences and sentences.take(np.flatnonzero(is_dev)),
    ).save(project / paths.CONTEXTS_WITHOUT_CONCEPT)
    write_step_metrics(project, "tokenize", params, context_metrics(contexts))
