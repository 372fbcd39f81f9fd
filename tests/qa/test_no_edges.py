"""The controls that show what a graph's facts are worth: no edges, and untrained similarity."""

import json
import random

import numpy as np
import pandas as pd
import pytest

import kegcl
from kegcl.qa._modeling.training import new_model
from kegcl.text._sentences import SentenceEncoder
from tests.commands import kegcl_in
from tests.factories import random_examples, tiny_params
from tests.imports import ROOT

ASTRONOMY = ROOT / "data/astronomy"


@pytest.fixture(scope="module")
def graphs(tmp_path_factory):
    """The example's graph, and one with its concepts and relations but other facts and degrees."""
    table = pd.read_csv(ASTRONOMY / "graph.tsv", sep="\t", header=None, dtype=str).iloc[:, :3]
    table = table[table[1] != "relation"]
    rewired = table.copy()
    rewired[2] = random.Random(0).sample([*table[2]], len(table))
    rewired = pd.concat(
        [rewired, table.assign(head=table[0].iloc[0])[["head", 1, 2]].set_axis([0, 1, 2], axis=1)]
    )
    folder = tmp_path_factory.mktemp("graphs")
    for name, each in {"true": table, "rewired": rewired}.items():
        each.to_csv(folder / f"{name}.tsv", sep="\t", header=False, index=False)
    return folder / "true.tsv", folder / "rewired.tsv"


@pytest.mark.parametrize("edges", [True, False])
def test_without_edges_no_fact_can_change_any_input_or_score(graphs, tiny_lm, edges):
    params = tiny_params(
        tiny_lm,
        graph={"edges": edges, "count_edges": True},
        retrieve={"hints": True},
        context={"facts": 2},
    )
    found = []
    for graph in graphs:
        data = kegcl.prepare(
            params, ASTRONOMY / "questions.csv", graph=graph, glossary=ASTRONOMY / "glossary.csv"
        )
        model = kegcl.train(data)
        explanation = model.explain("What does the Moon orbit?", ["Earth", "Mars"])
        found.append((model.history, explanation))
    assert (found[0] == found[1]) != edges
    assert any(choice.facts for choice in explanation.evidence.choices) == edges
    assert all(choice.nodes for choice in explanation.evidence.choices), "the concepts stay"


def test_subgraphs_with_edges_never_pass_for_the_control(tiny_lm):
    with pytest.raises(kegcl.KegclError, match="the subgraphs have edges"):
        new_model(tiny_params(tiny_lm, graph={"edges": False}), random_examples(tiny_lm))


def test_inspect_follows_the_control(project):
    file = project / "params.yaml"
    file.write_text(file.read_text().replace("  edges: true", "  edges: false"))
    shown = kegcl_in(
        project, "inspect", "What is cheese made of?", "-c", "milk", "-c", "rice"
    ).stdout
    assert shown.count("0 bridge, 1 answer; facts: 0") == 2


def test_the_baseline_takes_the_choice_that_is_closest_to_the_question(sample_run, tiny_lm):
    encoder, read = SentenceEncoder(tiny_lm), kegcl.read_questions(params=tiny_params(tiny_lm))
    stored = json.loads((sample_run / "metrics/baseline.json").read_text())["untrained_similarity"]
    for split in ("dev", "test"):
        right = [
            (encoder.encode(each.choices) @ encoder.encode([each.text])[0]).argmax()
            == read.answers[each.id]
            for each in read.split(split)
        ]
        assert stored[split] == pytest.approx(np.mean(right))
