"""`kegcl generate`."""

import json
import re
from random import Random

import pytest

from kegcl.knowledge._sources.graphs import read_graph
from kegcl.knowledge.terms import relation_text
from kegcl.qa._generating.wording import Clause, Kind, Step, Wording
from kegcl.qa._reading.question_files import read_question_file
from tests.commands import kegcl_in
from tests.factories import KEEP_ALL, SAMPLE, all_facts
from tests.imports import ROOT


def generated(folder, *options):
    assert kegcl_in(folder.parent, "generate", folder, *options).exit_code == 0
    return read_graph(folder / "graph.jsonl", KEEP_ALL), read_question_file(
        folder / "questions.jsonl"
    )


def test_the_answer_is_what_the_asked_relation_leads_to_and_the_others_are_as_near(tmp_path):
    graph, rows = generated(
        tmp_path / "out", "--graph", SAMPLE / "films.ttl", "--keep-names", "--hops", 1, "-n", 60
    )
    facts, checked = [each[:3] for each in all_facts(graph)], 0
    for question, answer, _ in rows:
        if asked := re.search("(?i)(night ferry|salt orchard)", question.text):
            linked = {
                tail: relation_text(relation)
                for head, relation, tail in facts
                if head == asked[1].lower()
            }
            fits = [
                linked[each].split()[0][:4] in question.text
                for each in question.choices
                if linked.get(each, "is a") != "is a"
            ]
            if linked[question.choices[answer]] not in ("is a", "set in"):
                assert linked[question.choices[answer]][:4] in question.text.lower()
                assert sum(fits) <= 1 < len(question.choices)
                checked += 1
    assert checked > 5


def test_invented_names_keep_the_graphs_shape_and_none_of_its_names(tmp_path):
    graph, rows = generated(tmp_path / "out", "--graph", SAMPLE / "films.ttl", "-n", 30)
    own = read_graph(SAMPLE / "films.ttl", KEEP_ALL)
    assert (sorted(graph.degree), graph.relations) == (sorted(own.degree), own.relations)
    assert not {*graph.concepts} & {*own.concepts}
    assert len(rows) == 30
    assert len({row.answer for row in rows}) > 2


def test_a_seed_decides_the_files_and_a_folder_of_yours_is_kept(tmp_path):
    for name, seed in (("a", 0), ("b", 0), ("c", 1)):
        generated(tmp_path / name, "-n", 20, "--seed", seed)
    a, b, c = ((tmp_path / name / "questions.jsonl").read_text() for name in "abc")
    assert a == b != c
    assert kegcl_in(tmp_path, "generate", "a").exit_code == 1
    assert len([json.loads(line) for line in (tmp_path / "a/questions.jsonl").open()]) == 20


def test_a_note_names_the_users_graph_and_never_the_one_that_is_written(tmp_path):
    facts = [("Ada", "likes", "SAD"), ("Ada", "owns", "sad"), ("Ada", "knows", "Bo")]
    facts += [("Bo", "likes", "tea"), ("Bo", "owns", "cart"), ("Bo", "knows", "Cy")]
    lines = map(",".join, [("head", "relation", "tail"), *facts])
    (tmp_path / "mine.csv").write_text("\n".join(lines))
    options = ["--graph", "mine.csv", "--keep-names", "-n", 2]
    said = kegcl_in(tmp_path, "generate", "out", *options).stderr.splitlines()
    (note,) = (line for line in said if "differ only in case" in line)
    assert "mine.csv" in note


def test_the_worlds_have_no_films_and_no_relation_of_metaqa():
    words = r"direct|\bstar(s|red|ring)?\b|\bact|writ|wrote|releas|language|genre"
    words += r"|\btag|\brat(ing|ed)|vote|film|movie|imdb"
    lines = (ROOT / "kegcl/qa/_generating/worlds.yaml").read_text().splitlines()
    assert not [line for line in lines if not line.startswith("#") and re.search(words, line)]


@pytest.mark.parametrize(
    ("wording", "seeks_tail", "expected"),
    [
        (Wording.of_name("directed by"), True, {"what directed X", "what is X directed by"}),
        (
            Wording.of_name("directed by"),
            False,
            {"what did X direct", "which things are directed by X"},
        ),
        (Wording.of_name("has genre"), True, {"what is the genre of X", "what is X's genre"}),
        (Wording.of_name("orbits"), False, {"which things orbit X", "what orbits X"}),
        (
            Wording(Kind(), Kind(("city",), "place"), (), (Clause("was born in", True),)),
            True,
            {"where was X born", "X was born in which cities"},
        ),
    ],
)
def test_wordings(wording, seeks_tail, expected):
    step = Step(wording, seeks_tail=seeks_tail, draw=Random(0))
    assert expected <= {step.question("X") for _ in range(500)}
