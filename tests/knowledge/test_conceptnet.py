import gzip

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kegcl.errors import KegclError
from kegcl.knowledge._sources.graphs import read_graph
from kegcl.knowledge.graph import Fact, KnowledgeGraph
from kegcl.params import KnowledgeParams
from kegcl.presets import load_preset
from tests.factories import KEEP_ALL, all_facts


def row(relation, start, end, details="{}"):
    return f"/a/x\t/r/{relation}\t{start}\t{end}\t{details}\n"


DUMP = (
    row("IsA", "/c/en/cat/n/wn/animal", "/c/en/pet", '{"text": "a \\"cat", "weight": 2.5}')
    + row("InstanceOf", "/c/en/cat", "/c/en/pet/n", '{"weight": 0.5}')
    + row("HasA", "/c/en/cat", "/c/en/tail")
    + row("Synonym", "/c/en/null", "/c/en/nan")
    + row("Synonym", "/c/en/café", "/c/en/café/n")
    + row("HasContext", "/c/en/tail", "/c/en/anatomy")
    + row("Desires", "/c/en/person", "/c/en/cat")
    + row("FormOf", "/c/en/cats", "/c/en/cat")
    + row("Synonym", "/c/fr/chat", "/c/en/cat")
    + row("ExternalURL", "/c/en/cat", "http://example.org/cat")
)


def read(tmp_path, content, params=KEEP_ALL, name="dump.csv"):
    (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_graph(tmp_path / name, params)


def edges(graph):
    columns = zip(graph.head, graph.relation, graph.tail, strict=True)
    return [(graph.concepts[h], graph.relations[r], graph.concepts[t]) for h, r, t in columns]


def test_merges_relations_and_drops_what_the_defaults_name(tmp_path):
    graph = read(tmp_path, DUMP, load_preset("sample").knowledge)
    assert len(graph.relations) == 17
    assert edges(graph) == [
        ("cat", "isa", "pet"),
        ("null", "relatedto", "nan"),
        ("tail", "partof", "cat"),
    ]
    assert graph.concepts == ["anatomy", "café", "cat", "nan", "null", "person", "pet", "tail"]
    assert graph.degree[graph.concepts.index("person")] == 1


def test_stored_graph_keeps_each_edges_source_relation_and_direction(tmp_path):
    read(tmp_path, DUMP).save(tmp_path / "graph")
    graph = KnowledgeGraph.load(tmp_path / "graph")
    assert set(all_facts(graph)) == {
        Fact("cat", "IsA", "pet", 2.5),
        Fact("cat", "HasA", "tail", 1.0),
        Fact("null", "Synonym", "nan", 1.0),
        Fact("café", "Synonym", "café", 1.0),
        Fact("tail", "HasContext", "anatomy", 1.0),
        Fact("person", "Desires", "cat", 1.0),
    }


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("dump.csv.gz", gzip.compress(DUMP.encode())),
        ("dump.csv", "\ufeff" + DUMP.replace("\n", "\r\n")),
        ("dump.csv", "\n" + DUMP.replace("\n", "\n\n \n\t\t\t\t\n")),
        ("dump.csv", DUMP.replace("\t", " \t ").rstrip()),
        ("dump.csv", DUMP.replace("HasA", "Has A").upper()),
        ("dump.csv", DUMP.replace("\t", '"\t"')),
        ("dump.csv", "uri\trelation\tstart\tend\tjson\n" + DUMP),
        ("dump.csv", "\nConceptNet, English part\n\n" + DUMP),
        ("dump.csv", "".join(reversed(DUMP.splitlines(keepends=True)))),
    ],
    ids=[
        "gzip",
        "windows",
        "blank rows",
        "padded",
        "upper case",
        "quoted",
        "header",
        "title",
        "reversed",
    ],
)
def test_saved_otherwise_gives_the_same_graph(tmp_path, name, content):
    assert edges(read(tmp_path, content, name=name)) == edges(read(tmp_path, DUMP))


@pytest.mark.parametrize("separator", "\t,;|")
@pytest.mark.parametrize("index", [True, False])
@pytest.mark.parametrize("extra", [{}, {"note": "checked"}, {"note": ""}])
def test_copy_saved_by_pandas_gives_the_same_facts(tmp_path, separator, index, extra):
    dump = DUMP.replace("/a/x", "/a/[/r/IsA/,/c/en/a/,/c/en/b/]")
    table = pd.DataFrame(line.split("\t") for line in dump.splitlines()).assign(**extra)
    copy = table.to_csv(sep=separator, index=index)
    assert all_facts(read(tmp_path, copy)) == all_facts(read(tmp_path, DUMP))


def test_weight_survives_a_spreadsheets_quoting(tmp_path):
    graph = read(tmp_path, row("IsA", "/c/en/cat", "/c/en/pet", '"{""weight"": 2.5}"'))
    assert all_facts(graph)[0] == Fact("cat", "IsA", "pet", 2.5)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (DUMP + "\ncat\tpet\n", r"dump.csv:12: expected 5 tab-separated fields, found 2"),
        (DUMP + row("IsA", "/c/en/a", "/c/en/b", '{"weig'), r"dump.csv:11: the fifth field"),
        (row("IsA", "/c/en/a", "/c/en/b", '{"weight": "x"}'), r"dump.csv:1: .* weight a number"),
        ("{}\t/c/en/b\t/c/en/a\t/r/IsA\t/a/[/r/IsA/,/c/en/a/,/c/en/b/]", "csv:1: .* their order"),
        ("/a/x\t/r/IsA\t/c/en/a\t/c/en/b\n", "dump.csv:1: expected ConceptNet's five fields"),
        (DUMP.encode("latin-1"), r"dump.csv:5: not UTF-8"),
        (row("IsA", "/c/fr/a", "/c/fr/b"), "no ConceptNet assertion between two English terms"),
    ],
)
def test_faults_name_their_line(tmp_path, content, message):
    with pytest.raises(KegclError, match=message):
        read(tmp_path, content)


def test_cut_off_archive_is_refused(tmp_path):
    with pytest.raises(KegclError, match="cut off"):
        read(tmp_path, gzip.compress(DUMP.encode())[:-20], name="dump.csv.gz")


def test_unknown_relation_to_drop_is_named(tmp_path):
    params = KnowledgeParams(drop_self_loops=True, drop_relations=["hascontxt"], drop_hubs=[])
    with pytest.raises(KegclError, match=r"knowledge\.drop_relations: no relation 'hascontxt'"):
        read(tmp_path, DUMP, params)


TERM = st.sampled_from(["null", "nan", "na", "none", "café", "猫", "1", "true", "a_b", "it's"])
END = st.tuples(st.sampled_from(["en", "en", "enm", "fr"]), TERM, st.sampled_from(["", "/n/wn/x"]))


@given(st.lists(st.tuples(st.sampled_from(["IsA", "HasA", "FormOf"]), END, END), max_size=12))
def test_any_dump_gives_the_facts_that_a_plain_loop_finds(tmp_path_factory, rows):
    rows = [*rows, ("IsA", ("en", "cat", ""), ("en", "pet", ""))]
    dump = "".join(row(name, *(f"/c/{a}/{b}{c}" for a, b, c in ends)) for name, *ends in rows)
    graph = read(tmp_path_factory.mktemp("case"), dump)
    assert set(all_facts(graph)) == {
        Fact(start[1].replace("_", " "), name, end[1].replace("_", " "), 1.0)
        for name, start, end in rows
        if name != "FormOf" and start[0] == end[0] == "en"
    }
