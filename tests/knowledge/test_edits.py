"""A graph after edits, against one that is read anew."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kegcl._io.ragged import Ragged
from kegcl.errors import KegclError
from kegcl.knowledge._edits import with_fact, without_fact
from kegcl.knowledge._sources.graphs import read_graph
from kegcl.knowledge.retrieval import SubgraphRetriever
from tests.factories import KEEP_ALL, SAMPLE, all_facts, graph_of

FIRST = [("b", "r", "c"), ("c", "s", "d"), ("d", "r", "b")]
FACTS = st.tuples(st.sampled_from("bcdef"), st.sampled_from("qrs"), st.sampled_from("bcdef"))


def subgraph(graph, retriever, names):
    seeds = [graph.concepts.index(name) for name in names if name in graph.concepts]
    nodes = retriever.nodes(Ragged.from_rows([seeds]))
    head, tail, relation = (each.values for each in retriever.edges(nodes))
    facts = graph.facts(graph.find_edges(nodes.values[head], nodes.values[tail], relation))
    return {graph.concepts[at] for at in nodes.values[len(seeds) :]}, sorted(facts)


@given(st.lists(FACTS | st.sampled_from(FIRST), max_size=12))
def test_edits_give_the_subgraphs_of_a_graph_that_is_built_anew(toggled):
    first = graph = graph_of(FIRST)
    retriever, facts = SubgraphRetriever(graph), {*FIRST}
    for fact in toggled:
        if fact in facts:
            assert with_fact(graph, fact, KEEP_ALL, source="x") is None
        edit = (
            without_fact(graph, fact, KEEP_ALL)
            if fact in facts
            else with_fact(graph, fact, KEEP_ALL, source="x")
        )
        graph, facts = edit.graph, facts ^ {fact}
        retriever = SubgraphRetriever(graph) if edit.is_sweeping else retriever._after_edit(edit)
    anew = graph_of([*facts, ("y", "r", "z")])
    for names in ("bc", "be", "def", "cf"):
        assert subgraph(graph, retriever, names) == subgraph(anew, SubgraphRetriever(anew), names)
    degrees = dict(zip(anew.concepts, anew.degree, strict=True))
    assert graph.degree.tolist() == [degrees.get(name, 0) for name in graph.concepts]
    assert {each[:3] for each in all_facts(first)} == {*FIRST}


def test_a_fact_is_named_as_a_file_or_an_answer_would_name_it():
    graph = read_graph(SAMPLE / "films.ttl", KEEP_ALL)
    fewer = without_fact(
        graph, ("The Last Crossing", "DIRECTED_BY", "Imelda  Voskuijl"), KEEP_ALL
    ).graph
    assert {*all_facts(graph)} - {*all_facts(fewer)} == {
        ("night ferry", "directed by", "imelda voskuijl", 1)
    }
    more = with_fact(
        fewer, ("Paper Comet ⟨paperCometNovel⟩", "set in", "The Moon"), KEEP_ALL, source="me"
    ).graph
    (new,) = {*all_facts(more)} - {*all_facts(fewer)}
    assert (*new, new.source) == ("paper comet ⟨paperCometNovel⟩", "set in", "moon", 1, "me")
    for fact, message in [
        (("Paper Comet", "starring", "x"), "could be any of"),
        (("Night Ferry", "starring", "Imelda Voskuijl"), "has no fact"),
        (("Night Ferry", " ", "x"), "not empty"),
    ]:
        with pytest.raises(KegclError, match=message):
            without_fact(graph, fact, KEEP_ALL)


def test_a_relation_that_swaps_its_ends_does_so_in_an_edit():
    graph = read_graph(SAMPLE / "conceptnet.csv", KEEP_ALL)
    edit = with_fact(graph, ("zeppelin", "has a", "gondola"), KEEP_ALL, source="x")
    (edge,) = np.flatnonzero(edit.graph.source == 1)
    assert edit.graph.concepts[edit.graph.head[edge]] == "gondola"
    assert len(
        without_fact(edit.graph, ("gondola", "PartOf", "zeppelin"), KEEP_ALL).graph.head
    ) == len(graph.head)
