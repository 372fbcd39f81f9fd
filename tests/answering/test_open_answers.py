"""Questions without choices: their candidates, routes, files and accuracy."""

import json
import re
import shutil
from collections import defaultdict
from itertools import product

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import kegcl
from kegcl.errors import KegclError
from kegcl.knowledge._reach import reaches
from kegcl.presets import preset_text
from kegcl.qa._data.questions import load_questions
from kegcl.qa._prepare.facts import best_facts
from kegcl.qa._prepare.routes import best_routes
from kegcl.qa._reading.question_files import read_question_file
from tests.commands import kegcl_in
from tests.factories import SAMPLE, all_facts, graph_of, question, tiny_params, write_files

FILMS = SAMPLE / "films.ttl"
ROWS = [
    ("Who directed Night Ferry?", ["Imelda Voskuijl"]),
    ("Who starred in The Last Crossing?", ["Odile Marchetti", "Raven Achterberg"]),
    ("Where was the director of The Salt Orchard born?", ["Port Anselm"]),
    ("Who directed the films that Tobias Quennell wrote?", ["Toby Quennell", "Imelda Voskuijl"]),
    ("What did Henrike Sabatier write?", ["Paper Comet"]),
    ("Who directed Zardoz?", ["John Boorman"]),
    ("Who edited Night Ferry?", ["Nobody in the graph"]),
]


@given(
    st.sets(
        st.tuples(st.sampled_from("bcde"), st.sampled_from("rs"), st.sampled_from("bcde")),
        min_size=1,
    )
)
def test_groups_are_those_of_a_plain_walk(facts):
    graph, expected = graph_of(facts), defaultdict(set)
    number, relations = graph.concepts.index, list(graph.merges)
    ways = [(number(h), 2 * relations.index(r), number(t), (h, r, t)) for h, r, t in facts]
    ways += [(end, step + 1, start, fact) for start, step, end, fact in ways if start != end]
    for one, other in product((each for each in ways if each[0] == 0), [None, *ways]):
        if other is None:
            expected[one[1],].add(one[2])
        elif other[0] == one[2] and other[3] != one[3]:
            expected[one[1], other[1]].add(other[2])
    found = reaches(graph, [0], 2, most=100)
    assert {each.steps: set(each.ends.tolist()) for each in found} == expected
    assert [each.steps for each in reaches(graph, [0], 2, most=3)] == [
        each.steps for each in found[:3]
    ]


@pytest.mark.parametrize(
    "files",
    [
        {"q.jsonl": '{"question": "Who?", "answers": ["Ann", "Bo, Jr."]}\n{"question": "Why?"}'},
        {
            "q.jsonl": '{"question": "Who?", "answers": {"text": ["Ann", "Bo, Jr."]}, "hop":1}\n'
            '{"question": "Why?", "answers": []}'
        },
        {"q.csv": "Question;Answers\nWho?;Ann | Bo, Jr.\nWhy?;\n"},
        {"q.csv": "question,answers\nWho?,\"['Ann', 'Bo, Jr.']\"\nWhy?,[]\n"},
        {"q.tsv": "question\tanswer\nWho?\tAnn|Bo, Jr.\nWhy?\t\n"},
    ],
)
def test_answers_are_read_however_they_are_listed(files, tmp_path):
    rows = read_question_file(write_files(tmp_path, files) / next(iter(files)))
    assert [(row.question.choices, row.answer) for row in rows] == [
        ([], ("Ann", "Bo, Jr.")),
        ([], None),
    ]


@pytest.mark.parametrize(
    "text",
    [
        '{"question": "Who?", "sol1": "a", "sol2": "b", "answer": "a"}',
        '{"question": "Who?", "choices": ["a", "b"], "answer": "A"}\n'
        '{"question": "Why?", "answer": "B"}',
    ],
)
def test_a_row_whose_choices_were_missed_is_not_taken_for_an_open_one(text, tmp_path):
    with pytest.raises(KegclError, match="no choices"):
        read_question_file(write_files(tmp_path, {"q.jsonl": text}) / "q.jsonl")


@pytest.fixture(scope="module")
def project(tiny_lm, tmp_path_factory, run_stages):
    lines = [json.dumps({"question": text, "answers": names}) + "\n" for text, names in ROWS]
    folder = write_files(
        tmp_path_factory.mktemp("open"),
        {f"q/{split}.jsonl": "".join(lines) for split in ("train", "dev", "test")},
    )
    sources = {
        "questions": "q",
        "conceptnet": str(FILMS),
        "wiktionary": str(SAMPLE / "wiktionary.jsonl"),
    }
    changes = {
        "sources": sources,
        "lm.name": tiny_lm,
        "sentence_encoder.name": tiny_lm,
        "graph.encoder": "kegcl",
    }
    (folder / "params.yaml").write_text(
        preset_text("reader", changes | {"graph.width": 8, "train.precision": "float32"})
    )
    stages = "read_graph read_questions read_glossary ground describe retrieve tokenize encode"
    stages += " train evaluate"
    run_stages(folder, kegcl.load_params(folder / "params.yaml"), stages)
    return folder


@pytest.fixture(scope="module")
def model(project):
    return kegcl.load(project / "data/model")


def test_training_sees_one_right_choice_and_none_that_might_be(project):
    stored = pd.read_parquet(project / "data/questions.parquet").query("split == 'train'")
    right = pd.read_parquet(project / "data/answers.parquet").set_index("id")["answer"]
    assert len(stored) == 5
    names = {text: {each.lower().replace("toby", "tobias") for each in own} for text, own in ROWS}
    for row in stored.itertuples():
        fits = [
            each in names[row.text]
            or (each == "paper comet ⟨paperCometNovel⟩" and "Henrike" in row.text)
            for each in row.choices
        ]
        assert [at for at, fit in enumerate(fits) if fit] == [right[row.id]]


def test_accuracy_is_hits_at_one_over_all_questions_everywhere(project, model, tmp_path):
    names = [{each.lower().replace("toby", "tobias") for each in own} for _, own in ROWS]
    answers = [model.answer(text).text.partition(" ⟨")[0] for text, _ in ROWS[:5]]
    expected = sum(map(set.__contains__, names, answers)) / len(ROWS)
    assert json.loads((project / "metrics/eval.json").read_bytes())["dev"][
        "accuracy"
    ] == pytest.approx(expected, abs=1e-4)
    assert kegcl.evaluate(
        model, kegcl.Prepared(project, kegcl.load_params(project / "params.yaml"))
    ).accuracy == pytest.approx(expected)

    # Whatever it says is right under any of its names.
    rows = [
        {"question": text, "answers": ["x", f"The {said.upper()}"]}
        for (text, _), said in zip(ROWS, answers, strict=False)
    ]
    (tmp_path / "q.jsonl").write_text(
        "\n".join(map(json.dumps, [*rows, {"question": "Zardoz?", "answers": ["x"]}]))
    )
    result = kegcl_in(
        project, "predict", tmp_path / "q.jsonl", "-o", tmp_path / "out.jsonl", "--json"
    )
    assert json.loads(result.stdout)["accuracy"] == pytest.approx(5 / 6)
    written = pd.read_json(tmp_path / "out.jsonl", lines=True, dtype=False)
    assert written["correct"].tolist() == [True] * 5 + [False]
    assert [each.partition(" ⟨")[0] for each in written["prediction"][:5]] == answers


def test_routes_name_only_their_topic_and_may_return_to_it(model):
    asked = question(
        "Tobias Quennell?", ["Low Marrow", "Tobias Quennell", "Imelda Voskuijl", "Henrike Sabatier"]
    )
    findings, _ = model._knowledge.prepare([asked])
    texts = [[fact.text for fact in each] for each in best_facts(findings, 2, 2)]
    assert texts[0] == [
        "tobias quennell born in this",
        "x directed by tobias quennell",
        "x set in this",
    ]
    assert texts[1][:2] == ["x directed by tobias quennell", "x written by this"]
    assert texts[2:] == [["x written by tobias quennell", "x directed by this"], []]


@pytest.fixture(scope="module")
def inflected(project, tmp_path_factory):
    facts = (
        "head,relation,tail\nBeaches,directed by,Marshall\nThe Beach,directed by,Boyle\n"
        "Miracle,genre,sport\nMiracle,tag,sports\nRocky,genre,sport\n"
    )
    folder = write_files(tmp_path_factory.mktemp("inflected"), {"graph.csv": facts})
    return kegcl.load(project / "data/model", graph=folder / "graph.csv")


@pytest.mark.parametrize(
    ("text", "directors"),
    [
        ("Who directed Beaches?", {"marshall"}),
        ("Who directed The Beach?", {"boyle"}),
        ("Who filmed the Beach's crabs?", {"boyle"}),
        ("Who filmed beaches?", {"marshall", "boyle"}),
        ("Beaches were filmed by whom?", {"marshall", "boyle"}),
        ("Who Filmed Beaches?", {"marshall", "boyle"}),
    ],
)
def test_a_proper_name_is_no_topic_in_its_other_forms(inflected, text, directors):
    assert set(inflected.answer(text).question.choices) == directors
    findings, _ = inflected._knowledge.prepare([question(text, ["marshall", "boyle"])])
    stated = zip(["marshall", "boyle"], best_facts(findings, 2, 2), strict=True)
    assert {name for name, facts in stated if facts} == directors


def test_a_choice_borrows_the_routes_of_its_other_forms_only_if_it_has_none(inflected):
    asked = [question(f"What is {film}?", ["sport", "sports"]) for film in ("Miracle", "Rocky")]
    findings, _ = inflected._knowledge.prepare(asked)
    assert [[fact.text for fact in each] for each in best_facts(findings, 3, 1)] == [
        ["miracle genre this"],
        ["miracle tag this"],
        ["rocky genre this"],
        ["rocky genre this"],
    ]


def test_without_detours_each_topic_keeps_its_own_shortest_routes(model):
    asked = question("Tobias Quennell, Night Ferry?", ["Imelda Voskuijl", "Low Marrow"])
    findings, _ = model._knowledge.prepare([asked])
    lengths = []
    for detours in (True, False):
        lengths.append(own := defaultdict(list))
        for choice, routes in enumerate(best_routes(findings, 0, hops=2, count=9, detours=detours)):
            for route in routes:
                own[choice, route.nodes[0]].append(len(route.edges))
    every, kept = lengths
    assert kept == {key: [n for n in own if n == min(own)] for key, own in every.items()}
    assert kept != every
    assert {n for (choice, _), own in kept.items() if choice == 0 for n in own} == {1, 2}


@pytest.mark.parametrize("detours", [True, False])
def test_training_and_answering_read_the_same_detours(project, run_stages, tmp_path, detours):
    folder = shutil.copytree(project, tmp_path / "copy")
    file = folder / "params.yaml"
    file.write_text(re.sub(r"detours: \w+", f"detours: {str(detours).lower()}", file.read_text()))
    run_stages(folder, kegcl.load_params(file), "tokenize encode train")
    knowledge = kegcl.load(folder / "data/model")._knowledge
    _, examples = knowledge.prepare(load_questions(folder / "data/questions.parquet"))
    stored = pd.read_parquet(folder / "data/contexts.parquet")["input_ids"]
    assert [*map(list, stored)] == [[*examples.contexts.input_ids[at]] for at in range(len(stored))]
    # Its director is one fact from Night Ferry, and two by way of her birthplace.
    _, examples = knowledge.prepare([question(ROWS[0][0], ["Imelda Voskuijl", "x"])])
    assert len({*examples.contexts.stated_edges[0]} - {-1}) == (3 if detours else 1)


def test_ask_ranks_candidates_and_cites_facts_of_the_graph(project, model):
    found = json.loads(kegcl_in(project, "ask", "Who directed Night Ferry?", "--json").stdout)
    scores = [each["score"] for each in found["choices"]]
    assert scores == pytest.approx(model.answer("Who directed Night Ferry?").scores, abs=1e-5)
    assert scores == pytest.approx(sorted(scores, reverse=True), abs=1e-5)
    assert found["answer"]["text"] == found["choices"][0]["text"]
    paths = [(each["text"], path) for each in found["choices"] for path in each["paths"]]
    assert paths
    for text, path in paths:
        assert (path["concepts"][0], path["concepts"][-1]) == ("night ferry", text)
        assert {tuple(fact.values())[:4] for fact in path["facts"]} <= {
            *all_facts(model._knowledge.graph)
        }
    with pytest.raises(KegclError, match="names nothing that the graph has a fact about"):
        model.answer("Who directed Zardoz?")
    with pytest.raises(KegclError, match="found 0"):
        model.answer("Who directed Night Ferry?", [])


def test_a_model_without_routes_offers_what_is_one_fact_away(sample_model):
    near = {
        end
        for each in all_facts(sample_model._knowledge.graph)
        if "cheese" in each[:3]
        for end in each[:3]
    }
    assert len(choices := sample_model.answer("cheese").question.choices) > 1
    assert {*choices} < near


def test_each_model_without_routes_says_so_once(sample_run, capsys):
    for _ in range(2):
        model = kegcl.load(sample_run / "data/model")
        for text in ("cheese", "milk"):
            model.answer(text)
        assert capsys.readouterr().err.count("one fact away") == 1


def test_open_questions_need_candidates_to_train_on(tiny_lm):
    rows = {
        split: [{"question": "Zardoz?", "answers": ["x"]}] for split in ("train", "dev", "test")
    }
    with pytest.raises(KegclError, match="3 of 3 open questions"):
        kegcl.prepare(tiny_params(tiny_lm), rows, graph=FILMS)


def test_the_packaged_reader_follows_the_graph_and_gives_way_to_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    reader, asked = kegcl.load("reader", graph=FILMS), "Where was Odile Marchetti born?"
    assert reader.answer("Who directed Night Ferry?").text == "imelda voskuijl"
    assert reader.answer(asked).text == "east withering"
    reader.remove_fact("Odile Marchetti", "born in", "East Withering")
    reader.add_fact("Odile Marchetti", "born in", "Brackwater")
    assert reader.answer(asked).text == "brackwater"
    (tmp_path / "reader").mkdir()
    with pytest.raises(KegclError, match="holds no trained model"):
        kegcl.load("reader", graph=FILMS)


def test_the_report_covers_open_questions(project, tmp_path):
    result = kegcl_in(project, "report", "--json", "-o", tmp_path / "report.html")
    found, metrics = (
        json.loads(result.stdout),
        json.loads((project / "metrics/eval.json").read_bytes()),
    )
    assert found["questions"] == len(ROWS)
    assert {key: found[key] for key in metrics["dev"]} == pytest.approx(metrics["dev"], abs=1e-4)
