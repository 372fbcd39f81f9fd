"""A trained model with another graph, with edits, and with relations that it reads by name."""

import json
import shutil

import pytest
import torch

import kegcl
from kegcl.errors import KegclError
from kegcl.knowledge._sources import indexed
from kegcl.nn.edge_counts import EdgeCounter
from kegcl.nn.encoders import ENCODERS
from tests.commands import kegcl_in
from tests.factories import SAMPLE, random_structure, tiny_params, write_files
from tools import ship_reader

ASKED = "What is cheese made of?", ["milk", "stone", "moon rock"]
OWN = "head,relation,tail\ncheese,made of,stone\nstone,is a,rock\nstone,has a,milk\n"


def trained(tiny_lm, **changes):
    return kegcl.train(kegcl.prepare(tiny_params(tiny_lm, **changes)))


@pytest.fixture(scope="module")
def worded(tiny_lm, tmp_path_factory):
    changes = {"context": {"facts": 1}, "describe": {"sense": "first"}, "retrieve": {"hints": True}}
    graph = {"relations": "words", "count_edges": True}
    trained(tiny_lm, **changes, graph=graph).save(folder := tmp_path_factory.mktemp("worded"))
    return folder


def test_its_own_graph_given_again_changes_nothing(sample_run, sample_model, tmp_path, monkeypatch):
    monkeypatch.setattr(indexed, "_WORTH_CACHING", 0)
    copy = shutil.copy(SAMPLE / "conceptnet.csv", tmp_path)
    expected = pytest.approx(sample_model.answer(*ASKED).scores, abs=1e-3)
    assert kegcl.load(sample_run / "data/model", graph=copy).answer(*ASKED).scores == expected

    # The index is found by the file's content, wherever that is.
    monkeypatch.setattr(indexed, "_configured_graph", lambda *_: pytest.fail("read again"))
    again = kegcl.load(sample_run / "data/model", graph=[SAMPLE / "conceptnet.csv"])
    assert again.answer(*ASKED).scores == expected
    with (tmp_path / "conceptnet.csv").open("a") as file:
        file.write("\n")
    with pytest.raises(pytest.fail.Exception, match="read again"):
        kegcl.load(sample_run / "data/model", graph=copy)


def test_fixed_relations_keep_their_weights_and_others_are_refused_by_name(sample_run, tmp_path):
    write_files(tmp_path, {"own.csv": OWN})
    model = kegcl.load(sample_run / "data/model", graph=tmp_path / "own.csv")
    findings, _ = model._knowledge.prepare(
        [kegcl.Question(text=ASKED[0], choices=ASKED[1], labels=[*"ABC"])]
    )
    assert {model.schema.relations[at] for at in findings.subgraphs.relation.values} >= {
        "madeof",
        "partof",
    }
    with pytest.raises(KegclError, match="relations 'orbits', only for"):
        model.add_fact("moon", "orbits", "earth")
    with pytest.raises(KegclError, match=r"no weights for the relations .*'directed by'"):
        kegcl.load(sample_run / "data/model", graph=SAMPLE / "films.ttl")
    with pytest.raises(KegclError, match="knowledge has been changed"):
        kegcl.evaluate(model, kegcl.Prepared(sample_run, model.params))


def test_edits_answer_as_the_edited_file_does_and_are_saved(worded, tmp_path):
    edited = (
        OWN.replace("cheese,made of,stone\n", "")
        + "cheese,made of,moon rock\ncheese,comes from,milk\n"
    )
    write_files(tmp_path, {"own.csv": OWN, "edited.csv": edited})
    model, seen = kegcl.load(worded, graph=tmp_path / "own.csv"), []
    for edit, fact in [
        (model.add_fact, ("cheese", "comes from", "milk")),
        (model.add_fact, ("Cheese", "made_of", "Moon rock")),
        (model.remove_fact, ("cheese", "made of", "stone")),
    ]:
        seen.append(model.answer(*ASKED).scores)
        edit(*fact)
        assert model.answer(*ASKED).scores != pytest.approx(seen[-1], abs=1e-4)
    expected = kegcl.load(worded, graph=tmp_path / "edited.csv").answer(*ASKED).scores
    assert model.answer(*ASKED).scores == pytest.approx(expected, abs=1e-5)
    model.save(tmp_path / "saved")
    assert kegcl.load(tmp_path / "saved").answer(*ASKED).scores == pytest.approx(expected, abs=1e-5)


def test_a_relation_counts_by_its_words_and_not_by_its_number(worded, tmp_path):
    files = {
        "a.csv": OWN,
        "b.csv": OWN + "x,about,y\nx,likes,y\n",
        "c.csv": OWN.replace("is a", "eats"),
    }
    write_files(tmp_path, files)
    a, b, c = (kegcl.load(worded, graph=tmp_path / name).answer(*ASKED).scores for name in files)
    assert a == pytest.approx(b, abs=1e-5)
    assert a != pytest.approx(c, abs=1e-5)


@pytest.mark.parametrize("name", ["kegcl", "rgcn", "counter"])
def test_an_unmixed_relation_has_the_weights_of_the_one_that_it_is(name):
    graph = random_structure()
    counts = {"node_type_count": graph.node_type_count, "edge_type_count": graph.edge_type_count}
    layer = (
        EdgeCounter(width=8, **counts)
        if name == "counter"
        else ENCODERS[name](width=8, layers=2, heads=2, **counts)
    )
    for weight in layer.parameters():
        torch.nn.init.normal_(weight, std=0.3)
    learnt = torch.arange(2 * graph.edge_type_count).flip(0) // 2
    own = (
        2 * graph.edge_type_count
        - 1
        - 2 * graph.edge_type
        - torch.randint_like(graph.edge_type, 1 + (name != "rgcn"))
    )
    fields = {key: getattr(graph, key) for key in graph.__dataclass_fields__}
    mixture = torch.eye(graph.edge_type_count)[learnt]
    mixed = type(graph)(
        **fields | {"edge_type": own, "edge_type_count": len(learnt), "_type_mixture": mixture}
    )
    x = [] if name == "counter" else [torch.randn(graph.node_count, 8)]
    torch.testing.assert_close(layer(*x, mixed), layer(*x, graph), atol=1e-4, rtol=1e-4)


def test_ask_cites_the_source_and_says_what_it_lacks(worded, tmp_path):
    def ask(question, *choices):
        options = [part for each in choices for part in ("-c", each)]
        result = kegcl_in(
            tmp_path,
            "ask",
            question,
            *options,
            "--model",
            worded,
            "--graph",
            SAMPLE / "films.ttl",
            "--json",
        )
        return json.loads(result.stdout), result.stderr

    found, said = ask("Who directed The Last Crossing?", "Imelda Voskuijl", "Toby Quennell")
    assert found["unknown_words"] == []
    assert "not in the graph" not in said
    assert {fact["source"] for fact in found["choices"][0]["facts"]} == {"films.ttl"}
    assert found["definition"]["text"].startswith("A thriller about a ferry")
    found, said = ask("Who directed Zardoz?", "Boorman", "Imelda Voskuijl")
    assert (found["unknown_words"], found["is_supported"]) == (["Zardoz", "Boorman"], False)
    assert "not in the graph: 'Zardoz', 'Boorman'" in said
    assert "no fact or sentence was found that supports" in said


def test_ask_says_when_the_projects_graph_is_newer(project, tiny_lm, run_stages):
    def said():
        return kegcl_in(project, "ask", ASKED[0], "-c", "milk", "-c", "stone").stderr

    assert "is newer" not in said()
    run_stages(project, tiny_params(tiny_lm, knowledge={"drop_hubs": ["cheese"]}), "read_graph")
    assert "conceptnet.csv is newer than this model's graph" in said()


def test_training_goes_on_from_a_model_on_another_graph(worded, tiny_lm):
    start = kegcl.load(worded)
    changes = {"context": {"facts": 1}, "describe": {"sense": "first"}, "retrieve": {"hints": True}}
    changes["graph"] = {"relations": "words", "count_edges": True, "learning_rate": 1e-12}
    params = tiny_params(
        tiny_lm, **changes, lm={"learning_rate": 1e-12}, train={"start_from": str(worded)}, seed=1
    )
    own = SAMPLE.parent / "astronomy"
    data = kegcl.prepare(params, own / "questions.csv", graph=own / "graph.tsv")
    asked = "What does the Moon orbit?", ["Earth", "Mars"]
    expected = kegcl.load(worded, graph=own / "graph.tsv").answer(*asked).scores
    scores = kegcl.train(data).answer(*asked).scores  # with a temperature of its own
    assert scores[0] / scores[1] == pytest.approx(expected[0] / expected[1], rel=1e-3)
    assert start.answer(*asked).scores != pytest.approx(expected, abs=1e-3)
    with pytest.raises(KegclError, match=r"that model needs 'graph\.width: 16'"):
        kegcl.train(data, {"graph.width": 8})


def test_a_model_without_knowledge_needs_some(worded, tmp_path, monkeypatch):
    monkeypatch.setattr(ship_reader, "_TARGET", bare := tmp_path / "bare")
    ship_reader.main(worded)
    with pytest.raises(KegclError, match="holds no knowledge"):
        kegcl.load(bare)
    whole, model = (kegcl.load(each, graph=SAMPLE / "films.ttl") for each in (worded, bare))
    asked = "Who directed Night Ferry?", ["Imelda Voskuijl", "Toby Quennell"]
    assert model.inspect(*asked).choices[0].facts == whole.inspect(*asked).choices[0].facts != []
    explained = kegcl.load(bare, corpus=SAMPLE / "corpus.txt").explain(*asked)
    assert [len(each.sentences) for each in explained.evidence.choices] == [2, 2]
