"""`context.facts`: which facts are read, and what removing one does."""

from dataclasses import replace

import numpy as np
import pytest

import kegcl
from kegcl.errors import KegclError
from kegcl.qa._answering.explanation import EdgeEffects
from kegcl.qa._modeling.batches import Examples, batch_subgraphs
from kegcl.qa._modeling.scoring import score_batch
from kegcl.qa._prepare.facts import best_facts
from tests.factories import question, tiny_params
from tests.imports import ROOT

GRAPH = """head,relation,tail
fox,AtLocation,forest
fox,AtLocation,hen house
fox,RelatedTo,forest
city,RelatedTo,forest
night,RelatedTo,house
dens,UsedFor,fox
den,UsedFor,fox
fox,IsA,animal
animal,AtLocation,zoo
"""
ASKED = question(
    "Where does a city fox go at night?", ["forest", "hen house", "dens", "zoo", "dark forest"]
)


@pytest.fixture(
    scope="module", params=[("packed", "kegcl"), ("open", "kegcl"), ("pair", "none")], ids="-".join
)
def model(request, tmp_path_factory, tiny_lm):
    (graph := tmp_path_factory.mktemp("facts") / "graph.csv").write_text(GRAPH)
    layout, encoder = request.param
    changes = {"context": {"facts": 2}, "graph": {"encoder": encoder}}
    changes["lm"] = {"layout": layout, "centered": layout == "open"}
    params = tiny_params(tiny_lm, **changes, knowledge={"drop_hubs": []})
    own = ROOT / "data/astronomy"
    data = kegcl.prepare(params, own / "questions.csv", graph=graph, glossary=own / "glossary.csv")
    return kegcl.train(data)


def texts(model, asked, count):
    findings, _ = model._knowledge.prepare([asked])
    return [[fact.text for fact in each] for each in best_facts(findings, count)]


def test_the_link_that_most_choices_share_comes_first_whatever_their_order(model):
    expected = [
        ["fox at location", "fox related to", "city related to"],
        ["fox at location"],  # not the fact about "house" alone
        ["used for fox"],  # once, for both forms of the word
        [],  # two hops away
        ["fox at location forest", "fox related to forest", "city related to forest"],
    ]
    assert texts(model, ASKED, 9) == expected
    assert texts(model, ASKED, 1) == [each[:1] for each in expected]
    assert texts(model, question(ASKED.text, ASKED.choices[::-1]), 9) == expected[::-1]


def test_removing_an_edge_is_scoring_a_context_that_never_stated_it(model):
    findings, examples = model._knowledge.prepare([ASKED])
    network, builder, facts = model._model, model._knowledge.builder, best_facts(findings, 2)
    scored = score_batch(network, examples, np.array([0]))
    removals = [(at, [fact.edge]) for at, stated in enumerate(facts) for fact in stated]
    drops = (measured := EdgeEffects(network, examples, 0, scored)).drops(removals)
    assert len(drops) == 6
    for (at, (edge,)), drop in zip(removals, drops, strict=True):
        fewer = [[f for f in each if (row, f.edge) != (at, edge)] for row, each in enumerate(facts)]
        contexts = builder.build([ASKED], findings.descriptions, fewer)
        z = score_batch(network, Examples([ASKED], contexts, findings.subgraphs), np.array([0])).z
        assert (z[at] - scored.z[at]).abs().max() > 1e-3
        graphs = batch_subgraphs(findings.subgraphs, np.arange(len(facts)))
        weight = z.new_ones(graphs.edge_type.shape)
        weight[findings.subgraphs.head.offsets[at] + edge] = 0
        without = network.score_encoded(z, graphs, weight).detach()
        assert drop == pytest.approx(float(scored.scores[at] - without[at]), abs=1e-5)
        expected = float(without.softmax(0)[at])
        assert measured.probability_without(at, (edge,)) == pytest.approx(expected, abs=1e-6)

    # Every stated fact that helps is shown, whether or not a graph network reads it too.
    shown = model.explain(ASKED.text, ASKED.choices, paths=20).paths
    for (at, _), drop in zip(removals, drops, strict=True):
        effects = [path.effect for path in shown[at]]
        assert (pytest.approx(drop, abs=1e-6) in effects) == (drop > 0)


def test_contexts_without_the_models_facts_are_refused(model):
    findings, examples = model._knowledge.prepare([ASKED])
    bare = Examples([ASKED], replace(examples.contexts, stated_edges=None), findings.subgraphs)
    with pytest.raises(KegclError, match=r"context\.facts"):
        score_batch(model._model, bare, np.array([0]))
