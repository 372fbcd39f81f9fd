"""`kegcl generate`: a folder with a graph, and questions about it."""

import json
import math
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from random import Random

import numpy as np

from kegcl._io.files import atomic_folder, require_only, write_text
from kegcl._runtime.messages import progress, warn, withheld_messages
from kegcl.errors import KegclError
from kegcl.knowledge._linking.words import WordSplitter
from kegcl.knowledge._sources.graphs import _read_graph
from kegcl.knowledge.graph import KnowledgeGraph
from kegcl.knowledge.terms import bare_name, relation_text
from kegcl.presets import load_preset
from kegcl.qa._data.questions import Question
from kegcl.qa._generating.names import Names
from kegcl.qa._generating.questions import asked_questions
from kegcl.qa._generating.wording import Wording
from kegcl.qa._generating.worlds import WordedFact, invented_worlds
from kegcl.qa._prepare.candidates import find_candidates
from kegcl.qa._prepare.grounding import Grounder

GRAPH, QUESTIONS = "graph.jsonl", "questions.jsonl"
_QUESTIONS_A_WORLD = 150

_Asked = list[tuple[str, list[str]]]


def generate(
    folder: Path,
    sources: Sequence[Path],
    *,
    count: int,
    choices: int,
    hops: int,
    keep_names: bool,
    seed: int,
) -> int:
    """From `sources`, or without any from invented worlds. It returns how many were written.

    A wrong choice is as near to the topic as the right one, but by other relations.
    """
    require_only(folder, [])
    params, draw = load_preset("reader"), Random(seed)
    # Some get too few wrong choices.
    wanted = count + count // 2 + 20
    if sources:
        facts = _worded(_read_graph(sources, params.knowledge, {})[0], keep_names, draw)
    else:
        worlds = islice(invented_worlds(draw), math.ceil(wanted / _QUESTIONS_A_WORLD))
        facts = [fact for world in worlds for fact in world]
    asked = list(islice(asked_questions(facts, hops, draw), wanted))
    with atomic_folder(folder) as scratch:
        rows = ({"head": each.head, "relation": each.relation, "tail": each.tail} for each in facts)
        write_text(scratch / GRAPH, "".join(json.dumps(row) + "\n" for row in rows))
        with withheld_messages():
            graph, _ = _read_graph([scratch / GRAPH], params.knowledge, {})
        grounder = Grounder(params, graph, WordSplitter("blank"))
        lines = list(islice(_lines(asked, graph, grounder, choices, hops, draw), count))
        if not lines:
            raise KegclError("the graph gives no question that has both a right and a wrong choice")
        write_text(scratch / QUESTIONS, "".join(lines))
    if len(lines) < count:
        warn(f"the graph gave only {len(lines):,} questions with enough wrong choices")
    return len(lines)


def _worded(graph: KnowledgeGraph, keep_names: bool, draw: Random) -> list[WordedFact]:
    if not len(graph.head):
        raise KegclError("the graph has no facts")
    names, new = Names(draw), dict[str, str]()
    wordings = {name: Wording.of_name(relation_text(name).strip() or name) for name in graph.merges}

    def name(text: str) -> str:
        if text not in new:
            naming = "person" if " " in text else "word"
            new[text] = bare_name(text) or text if keep_names else names.new(naming)
        return new[text]

    facts = graph.facts(np.arange(len(graph.head)))
    return [
        WordedFact(name(a), relation, name(b), wordings[relation]) for a, relation, b, _ in facts
    ]


def _lines(
    asked: _Asked, graph: KnowledgeGraph, grounder: Grounder, choices: int, hops: int, draw: Random
) -> Iterator[str]:
    questions = [Question(text=text, choices=[]) for text, _ in asked]
    found = zip(questions, asked, find_candidates(graph, grounder, questions, hops), strict=True)
    for question, (_, answers), own in progress(found, label="Questions", unit="questions"):
        made = own.for_training(question, answers, choices=choices, draw=draw)
        if made and len(made[0].choices) >= min(choices, 3):
            answer = made[0].labels[made[1]]
            row = {"question": question.text, "choices": made[0].choices, "answerKey": answer}
            yield json.dumps(row) + "\n"
