"""Which column of a graph or glossary is which: read rightly, said aloud, or refused."""

import pytest

from kegcl.errors import KegclError
from kegcl.knowledge._sources.glossaries import read_glossary
from kegcl.knowledge._sources.graphs import read_graph
from kegcl.presets import load_preset
from tests.factories import CASES, all_facts, write_files


def named(columns):
    return load_preset("sample", {"knowledge": {"columns": columns, "drop_hubs": []}}).knowledge


def edges(path, columns=None):
    return {fact[:3] for fact in all_facts(read_graph(path, named(columns)))}


def definitions(path, columns=None):
    return {each.headword: each.gloss for each in read_glossary(path, named(columns)) if each.gloss}


@pytest.mark.parametrize(
    ("name", "columns", "edge", "count"),
    [
        ("relation-first.csv", {"relation": 1, "head": 2, "tail": 3}, "otter/isa/mammal", 4),
        ("relation-last.txt", {"head": 1, "tail": 2, "relation": 3}, "otter/lives_in/river", 2),
        ("entity-header.csv", None, "otter/lives in/river", 2),
        ("neo4j-header.csv", None, "otter/LIVES_IN/river", 2),
        ("kgtk-header.tsv", None, "otter/lives in/river", 2),
        ("two-heads.csv", {"head": "source", "tail": "target"}, "titan/orbits/saturn", 2),
        ("two-relations.csv", {"relation": "Label"}, "titan/orbits/saturn", 2),
        ("two-relations.csv", {"relation": 4}, "titan/orbits/saturn", 2),
        ("false-triples.tsv", None, "otter/is a/mammal", 1),
        ("wide-table.csv", {"head": "x_name", "tail": "y_name"}, "zorbatol/indication/hiccups", 1),
    ],
)
def test_edges_come_the_right_way_round(name, columns, edge, count):
    found = edges(CASES / "graphs" / name, columns)
    assert tuple(edge.split("/")) in found
    assert len(found) == count


@pytest.mark.parametrize(
    ("name", "notice"),
    [
        ("relation-first.csv", "look like concepts"),
        ("relation-last.txt", "look like concepts"),
        ("false-triples.tsv", "1 of 2 rows are left out"),
        ("addresses.tsv", "2 of 2 names (100%)"),
        ("sense-suffixes.tsv", "4 of 4 names (100%)"),
    ],
)
def test_a_doubtful_graph_is_warned_of(capsys, name, notice):
    edges(CASES / "graphs" / name)
    assert notice in capsys.readouterr().err


@pytest.mark.parametrize("name", ["data/astronomy/graph.tsv", "data/sample/conceptnet.csv"])
def test_a_sound_graph_is_not(capsys, name):
    edges(CASES.parents[1] / name)
    assert "warning" not in capsys.readouterr().err


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("graphs/two-heads.csv", "'start', 'source' could each be the head.*knowledge.columns"),
        ("graphs/two-relations.csv", "'type', 'label' could each be the relation"),
        ("graphs/short-first-rows.tsv", ":1: expected 3 fields, found 2"),
        ("graphs/wide-table.csv", "found 'relation', 'display_relation', .*'y_source'"),
        ("glossaries/late-header.csv", ":1: a row stands above the header"),
        ("glossaries/swapped.csv", "found 'Explanation', 'Keyword'.*knowledge.columns"),
    ],
)
def test_ambiguous_tables_are_refused(name, message):
    with pytest.raises(KegclError, match=message):
        (edges if name.startswith("graphs") else definitions)(CASES / name)


@pytest.mark.parametrize("header", ["src,dst,edge", "Node A,Link,Node B", "who,whom,Relation"])
def test_an_unknown_header_never_becomes_an_edge(tmp_path, header):
    path = write_files(tmp_path, {"g.csv": f"{header}\nIo,orbits,Jupiter\n"}) / "g.csv"
    columns = {"head": 1, "relation": 2, "tail": 3}
    for given in (None, columns):
        with pytest.raises(KegclError, match=r"g\.csv:1: "):
            edges(path, given)
    assert edges(path, columns | {"header": True}) == {("io", "orbits", "jupiter")}
    assert len(edges(path, columns | {"header": False})) == 2


@pytest.mark.parametrize(
    ("name", "columns", "terms"),
    [
        ("multi-line-cell.csv", None, ["Titan", "Ceres"]),
        ("first-term-is-name.csv", None, ["name", "cat"]),
        ("pairs.json", None, ["Titan", "Ceres"]),
        ("swapped.csv", {"term": "Keyword", "definition": "Explanation"}, ["Titan"]),
        ("swapped.csv", {"term": 2, "definition": 1, "glossary_header": True}, ["Titan"]),
    ],
)
def test_every_term_is_read(name, columns, terms):
    assert list(definitions(CASES / "glossaries" / name, columns)) == terms


def test_the_letter_a_is_no_article(tmp_path):
    content = "vitamin A deficiency,is a,vitamin deficiency\nOnce Upon A Time,is a,film\0\n"
    assert edges(write_files(tmp_path, {"g.csv": content}) / "g.csv") == {
        ("vitamin A deficiency", "is a", "vitamin deficiency"),
        ("once upon time", "is a", "film\0"),
    }


def test_swapped_columns_without_a_header_are_refused(tmp_path):
    path = write_files(tmp_path, {"t.tsv": "A moon.\tTitan\nA dwarf planet.\tCeres\n"}) / "t.tsv"
    with pytest.raises(KegclError, match="the terms look like definitions"):
        definitions(path)
    assert definitions(path, {"term": 2, "definition": 1})["Titan"] == "A moon."


@pytest.mark.parametrize(
    ("names", "concepts"),
    [
        ("CO Co Titan titan AIDS aid DNA", "AIDS CO Co aid dna titan"),
        ("IO Io JUPITER Jupiter SATURN Saturn", "io jupiter saturn"),
        ("DNA dna NASA Nasa RAM ram UNESCO Unesco", "RAM dna nasa ram unesco"),
    ],
)
def test_case_stays_only_where_it_tells_names_apart(tmp_path, names, concepts):
    content = "".join(f"{name},is,x\n" for name in names.split())
    graph = read_graph(write_files(tmp_path, {"g.csv": content}) / "g.csv", named(None))
    assert graph.concepts == [*concepts.split(), "x"]


@pytest.mark.parametrize(
    ("one", "other", "is_noted"),
    [
        ("The Trial", "Trial", True),
        ("A Little Princess", "The Little Princess", True),
        ("The_Éclair", "éclair", True),
        ("The Trial", "the trial", False),
        ("a dog", "dog", False),
    ],
)
def test_titles_that_an_article_alone_tells_apart_are_joined_aloud(
    tmp_path, capsys, one, other, is_noted
):
    found = edges(write_files(tmp_path, {"g.csv": f"{one},is,x\n{other},is,y\n"}) / "g.csv")
    assert len({head for head, _, _ in found}) == 1
    assert (f"article are one concept: '{one} and {other}'" in capsys.readouterr().err) == is_noted


@pytest.mark.parametrize(
    ("content", "count", "notice"),
    [
        ("head,relation,tail,label\na,is,b,1\na,is,c,-1\n", 1, "1 of 2 rows are left out"),
        ("Gene,Link,Illness\n" + "".join(f"g{n},causes,x\n" for n in range(30)), 31, "a header"),
        ("1,knows,2\n2,knows,3\n", 2, "3 of 3 names"),
        ("Type A Flu,is,type flu\nAlice,relationship,Bob\n", 2, ""),
    ],
)
def test_other_doubts_about_a_graph(tmp_path, capsys, content, count, notice):
    found = edges(write_files(tmp_path, {"g.csv": content}) / "g.csv")
    assert len(found) == count
    assert all(head != tail for head, _, tail in found)
    assert notice in capsys.readouterr().err


def test_long_terms_are_read_and_two_vague_columns_are_refused(tmp_path):
    files = {"a.csv": "kick the old bucket,die\n", "b.csv": "concept,name,gloss\nC1,cat,A pet.\n"}
    assert definitions(write_files(tmp_path, files) / "a.csv") == {"kick the old bucket": "die"}
    with pytest.raises(KegclError, match="'concept', 'name' could each be the term"):
        definitions(tmp_path / "b.csv")
