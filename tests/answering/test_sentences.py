"""A corpus's sentences as text and as nodes, and `kegcl facts`."""

import json
from dataclasses import replace

import numpy as np
import pytest

import kegcl
from kegcl.errors import KegclError
from kegcl.qa._modeling.batches import Examples
from kegcl.qa._modeling.scoring import score_batch
from kegcl.qa._prepare.facts import best_facts
from tests.commands import kegcl_in
from tests.factories import SAMPLE, question, tiny_params, write_files

CORPUS, FILMS = SAMPLE / "corpus.txt", SAMPLE / "films.ttl"
ASKED = question("What is cheese made of?", ["milk", "wood", "sand"])
RECIPES = {
    "pair": {"retrieve": {"hints": True}},
    "open": {"lm": {"layout": "open"}, "context": {"facts": 1}, "graph": {"readout": "by_type"}},
    "text alone": {"graph": {"encoder": "none"}, "lm": {"layout": "packed"}},
}


@pytest.fixture(scope="module", params=RECIPES)
def run(request, tiny_lm):
    data = kegcl.prepare(tiny_params(tiny_lm, **RECIPES[request.param]), corpus=CORPUS)
    return data, kegcl.train(data)


def test_a_saved_model_scores_new_questions_as_prepared_ones(run, tmp_path):
    data, model = run
    model.save(tmp_path / "model")
    data.save(tmp_path / "data")
    stored = kegcl.evaluate(model, kegcl.Prepared.load(tmp_path / "data")).predictions["scores"]
    dev = [each for each in data.questions.questions if each.split == "dev"]
    loaded = kegcl.load(tmp_path / "model")
    for asked, expected in zip(dev[:6], stored, strict=False):
        assert loaded.answer_many([asked])[0].scores == pytest.approx(expected, abs=1e-4)


def test_a_sentence_is_joined_to_the_context_and_to_the_concepts_that_it_mentions(run):
    findings, examples = run[1]._knowledge.prepare([ASKED])
    graphs, evidence = examples.batch(np.array([0])).graphs, findings.evidence(0)
    names = [node.concept for each in evidence.choices for node in each.nodes]
    names += [found.text for each in evidence.choices for found in each.sentences] + ["context"] * 3
    edges = {
        (names[a], names[b])
        for a, b in graphs.edge_index.T.tolist()
        if graphs.batch[a] == 0 and 4 in (graphs.node_type[a], graphs.node_type[b])
    }
    sentence = "Cheese is made from milk that has been curdled and pressed."
    assert {edge for edge in edges if sentence in edge} == {
        ("context", sentence),
        (sentence, "cheese"),
        (sentence, "milk"),
        (sentence, "make"),
    }
    assert graphs.batch[graphs.edge_index[0]].equal(graphs.batch[graphs.edge_index[1]])


def test_a_citation_is_checked_by_answering_without_it(run):
    model = run[1]
    findings, _ = model._knowledge.prepare([ASKED])
    explained, found = model.explain(ASKED.text, ASKED.choices), findings.sentences
    facts, helped = best_facts(findings, model.params.context.facts), 0
    for at, choice in enumerate(found.row.row_of_value):
        fewer = found.where(np.arange(len(found.row.values)) != at)
        contexts = model._knowledge.builder.build([ASKED], findings.descriptions, facts, fewer)
        examples = Examples([ASKED], contexts, findings.subgraphs._with_sentences(fewer))
        scores = score_batch(model._model, examples, np.array([0])).scores
        drop = explained.answer.scores[choice] - float(scores[choice])
        cited = {each.source: each for each in explained.sentences[choice]}.get(
            found.sources[found.row.values[at]]
        )
        assert bool(cited) == (drop > 0)
        if cited:
            helped += 1
            assert cited.effect == pytest.approx(drop, abs=1e-5)
            assert cited.probability_without == pytest.approx(
                float(scores.softmax(0)[choice]), abs=1e-5
            )
    assert helped


def test_any_model_takes_another_corpus(run, sample_run, tmp_path, capsys):
    write_files(tmp_path, {"new.txt": "Cheese is made of sand."})
    run[1].save(tmp_path / "model")
    for folder, is_unused in ((tmp_path / "model", False), (sample_run / "data/model", True)):
        model = kegcl.load(folder, corpus=tmp_path / "new.txt")
        assert ("trained without a corpus" in capsys.readouterr().err) == is_unused
        explained = model.explain(ASKED.text, ASKED.choices)
        assert [each.source for each in explained.evidence.choices[2].sentences] == ["new.txt:1"]
        assert (
            explained.answer.scores != kegcl.load(folder).answer(ASKED.text, ASKED.choices).scores
        )
        assert model.answer_many([replace(ASKED, id="x")])[0].scores == pytest.approx(
            explained.answer.scores
        )


def test_facts_need_no_project_and_follow_edits(tmp_path):
    asked = "Where was the director of The Last Crossing born?"
    result = kegcl_in(
        tmp_path,
        "facts",
        "Who directed Night Ferry?",
        "--graph",
        FILMS,
        "--corpus",
        CORPUS,
        "--json",
    )
    found = json.loads(result.stdout)["facts"]
    assert (found[0]["text"], found[0]["source"]) == (
        "night ferry directed by imelda voskuijl",
        "films.ttl",
    )
    assert "corpus.txt:26" in [each["source"] for each in found]
    assert [each["score"] for each in found] == sorted(
        (each["score"] for each in found), reverse=True
    )
    assert not [*tmp_path.iterdir()]

    knowledge = kegcl.Knowledge(graph=FILMS)
    texts = [each.text for each in knowledge.facts(asked, 30)]
    assert texts.index("night ferry directed by imelda voskuijl") < texts.index(
        "imelda voskuijl born in port anselm"
    )
    knowledge.add_fact("Zardoz", "directed by", "John Boorman", source="notes")
    (new,) = knowledge.facts("Who made Zardoz?")
    assert (new.text, new.source) == ("zardoz directed by john boorman", "notes")
    knowledge.remove_fact("Zardoz", "directed by", "John Boorman")
    assert knowledge.facts("Who made Zardoz?") == []
    with pytest.raises(KegclError, match="missing or empty"):
        knowledge.facts(" ")


def test_facts_default_to_the_projects_model(sample_run):
    lines = kegcl_in(sample_run, "facts", "cheese", "-n", 200).stdout.splitlines()
    assert [line for line in lines if line.endswith("cheese made of milk  [conceptnet.csv]")]


def test_a_least_score_leaves_out_exactly_the_sentences_below_it(tiny_lm):
    params = tiny_params(tiny_lm, context={"min_sentence_score": 1})
    model = kegcl.train(kegcl.prepare(params, corpus=CORPUS))
    held, counts = model._knowledge, set()
    for asked in (ASKED, question("Zzz?", ["qqq", "xxx"])):
        stem, *choices = held.encoder.encode([asked.text, *asked.choices])
        evidence = model.explain(asked.text, asked.choices).evidence
        for text, vector, found in zip(asked.choices, choices, evidence.choices, strict=True):
            query = (stem + vector) / np.linalg.norm(stem + vector)
            rows, scores = held.corpus.search(f"{asked.text} {text}", query, 2)
            expected = [each.text for each in held.corpus.take(rows[scores >= 1])]
            assert [each.text for each in found.sentences] == expected
            counts.add(len(expected))
    assert counts >= {0, 2}


def test_a_least_score_that_nothing_reaches_is_refused(tiny_lm, tmp_path):
    write_files(tmp_path, {"corpus.txt": "Zzz qqq xxx.\n"})
    params = tiny_params(tiny_lm, context={"min_sentence_score": 1})
    with pytest.raises(KegclError, match="no sentence of the corpus reaches it"):
        kegcl.prepare(params, corpus=tmp_path / "corpus.txt")
