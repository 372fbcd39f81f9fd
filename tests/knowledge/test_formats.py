"""RDF, OBO, KGTK, Neo4j and node tables, alone and together."""

import gzip

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kegcl.errors import KegclError
from kegcl.knowledge._linking.graph_matcher import GraphMatcher
from kegcl.knowledge._linking.grounding import ConceptMatcher
from kegcl.knowledge._sources import edge_tables
from kegcl.knowledge._sources.graphs import _read_graph, read_graph
from kegcl.knowledge.graph import KnowledgeGraph
from kegcl.knowledge.terms import bare_name, relation_text
from tests.factories import KEEP_ALL, SAMPLE, all_facts, write_files

TURTLE = """@prefix : <http://e.example/> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix skos: <http://www.w3.org/2004/02/skos/core#> .
:n1 rdfs:label "Aspirine"@fr, "Aspirin"@en-GB ; skos:altLabel "ASA", "AAS"@fr ; a :Drug ;
    rdfs:comment "A painkiller." ; :treats :n2 .
:n2 rdfs:label "Headache"@en .
"""
# Each says that aspirin, or ASA, is a painkilling drug that treats headache.
ALIKE = {
    "turtle": {"g.ttl": TURTLE},
    "turtle from Windows": {
        "G.TTL.gz": gzip.compress(TURTLE.replace("\n", "\r\n").encode("utf-8-sig"))
    },
    "n-triples in two files": {
        "a.nt": "<x:1> <x:p9> <x:2> .\n"
        "<x:1> <http://www.w3.org/1999/02/22-rdf-syntax-ns#type> <x:Drug> .\n",
        "b.nt": '<x:1> <x:name> "Aspirin" .\n<x:2> <x:name> "Headache" .\n'
        '<x:p9> <x:label> "treats" .\n'
        '<x:1> <x:altLabel> "ASA" .\n<x:1> <x:definition> "A painkiller." .\n',
    },
    "obo": {
        "g.obo": """My terms
format-version: 1.2

[term]
name: Aspirin
id: D:1
def: "A painkiller."
synonym: "ASA" []
my_tag: 3
is_a: D:3 ! drug
relationship: RO:1 D:2 {source="x"} ! headache
is_a: D:4

[Term]
id: D:2
name: Headache
[Term]
id: D:3
name: drug
[Term]
id: D:4
name: cure
is_obsolete: TRUE
[Typedef]
id: RO:1
name: treats"""
    },
    "kgtk": {
        "edges.tsv": "id\tnode1\tlabel\tnode2\ne1\tQ1\tP1\tQ2\ne2\tQ1\tP31\tQ3\n",
        "labels.tsv": "node1\tlabel\tnode2\nQ1\tlabel\t'Aspirine'@fr\nQ1\tlabel\t'Aspirin'@en\n"
        "Q1\talias\t'ASA'@en\nQ1\tdescription\t'A painkiller.'@en\nQ2\tlabel\t\"Headache\"\n"
        "Q3\tlabel\t'drug'@en\nP1\tlabel\t'treats'@en\nP31\tlabel\t'is a'@en\n",
    },
    "neo4j-admin": {
        "drugs.csv": "drugId:ID(Drug),name,synonyms:string[],description,:LABEL\n"
        "1,Aspirin,ASA,A painkiller.,Drug\n",
        "ills.csv": ":ID(Ill),title\n1,Headache\n",
        "links.csv": ":START_ID(Drug),dose,:END_ID(Ill),:TYPE\n1,500,1,TREATS\n",
    },
    "apoc": {
        "all.csv": '"_id","_labels","name","aliases","description","_start","_end","_type"\n'
        '"0",":Drug","Aspirin","ASA","A painkiller.",,,\n"1","","Headache","","",,,\n'
        ',,,,,"0","1","TREATS"\n'
    },
    "apoc, saved by pandas and then spaced": {
        "all.csv": "_ID, _LABELS, name, aliases, description, _START, _END, _TYPE\n"
        "0.0, :Drug, Aspirin, ASA, A painkiller., , ,\n1.0, , Headache, , , , ,\n"
        ", , , , , 0.0, 1.0, TREATS\n"
    },
    "nodes and edges": {
        "edges.csv": "source;relation;target\n7.0;treats;8.0\n",
        "nodes.csv": "Our nodes\n\nID,Name,Synonyms,Definition,Type\n"
        "7,Aspirin,ASA,A painkiller.,drug\n8,Headache,,,\n",
        "README.md": "About these.",
    },
}


def stated(graph):
    return {(each.head, relation_text(each.relation), each.tail) for each in all_facts(graph)}


def read(folder, files, params=KEEP_ALL):
    return read_graph(write_files(folder / "graph", files), params)


def grounded(graph, splitter, text):
    matcher = GraphMatcher(graph, lambda names: ConceptMatcher(names, splitter, max_ngram=5))
    return {
        graph.concepts[each.concept] for each in next(matcher.find([text], rescue_stop_words=False))
    }


@pytest.mark.parametrize("kind", ALIKE)
def test_every_format_gives_the_same_graph(kind, tmp_path):
    read(tmp_path, ALIKE[kind]).save(tmp_path / "stored")
    graph = KnowledgeGraph.load(tmp_path / "stored")
    assert graph.concepts == ["aspirin", "drug", "headache"]
    assert stated(graph) == {("aspirin", "treats", "headache"), ("aspirin", "is a", "drug")}
    assert (graph.aliases, graph.definitions) == ({0: ["asa"]}, {0: "A painkiller."})
    assert {each.source for each in all_facts(graph)} <= ALIKE[kind].keys()


@pytest.mark.parametrize(
    "files",
    [
        {
            "g.tsv": "node1\trelation\tnode2\tnode1;label\tnode2;label\trelation;label\n"
            "Q1\tP1\tQ2\taspirin|ASA\theadache\ttreats\n"
        },
        {"g.csv": "head,head_name,relation,tail,tail_name\n1,aspirin,treats,2,headache\n"},
        {"a.txt": "/m/1\t/r1\t/m/2\n", "names.txt": "/m/1\taspirin\n/m/2\theadache\n/r1\ttreats\n"},
        {"treats.csv": ":START_ID,:END_ID\na,b\n", "n.csv": "id:ID,name\na,aspirin\nb,headache\n"},
    ],
)
def test_names_beside_or_apart_from_their_ids(files, tmp_path):
    assert stated(read(tmp_path, files)) == {("aspirin", "treats", "headache")}


def test_values_become_nodes_and_unnamed_things_bridges(tmp_path, splitter):
    files = {
        "a.ttl": '<x:Ann> <x:bornIn> 1970 ; <x:hasAddress> [ <x:city> "Leeds" ] .',
        "b.tsv": "node1\tlabel\tnode2\nQ1\tlabel\t'Bo\\'ness'@en\n"
        "Q1\tfounded\t^1668-01-01T00:00:00Z/9\n",
        "c.csv": "id:ID,name,shoe size:int\nk,Kit,42\n",
    }
    assert stated(graph := read(tmp_path, files)) == {
        ("ann", "born in", "1970"),
        ("ann", "has address", "⟨a.ttl:1⟩"),
        ("⟨a.ttl:1⟩", "city", "leeds"),
        ("bo'ness", "founded", "1668"),
        ("kit", "shoe size", "42"),
    }
    assert grounded(graph, splitter, "Is Ann in a.ttl:1?") == {"ann"}


def test_things_with_one_name_stay_apart_and_a_mention_finds_them_all(splitter):
    graph = read_graph(SAMPLE / "films.ttl", KEEP_ALL)
    writers = {each.head: each.tail for each in all_facts(graph) if each.relation == "written by"}
    assert writers["paper comet ⟨paperComet⟩"] == "tobias quennell"
    assert writers["paper comet ⟨paperCometNovel⟩"] == "henrike sabatier"
    assert grounded(
        graph, splitter, "Did Toby Quennell write Paper Comet or The Last Crossing?"
    ) == {
        *(
            "paper_comet_⟨paperComet⟩",
            "paper_comet_⟨paperCometNovel⟩",
            "tobias_quennell",
            "night_ferry",
        )
    }


def test_sources_join_by_name_and_each_fact_keeps_its_own(tmp_path):
    own = "head,relation,tail\nCheese,made_of,whey\nCheese,has a,rind\naspirin,made of,willow\n"
    paths = [SAMPLE / "conceptnet.csv", write_files(tmp_path, {"own.csv": own, "g.ttl": TURTLE})]
    graph, _ = _read_graph(paths, KEEP_ALL)
    facts = {each[:3]: each.source for each in all_facts(graph)}
    assert facts["cheese", "MadeOf", "milk"] == "conceptnet.csv"
    assert facts["cheese", "MadeOf", "whey"] == facts["cheese", "HasA", "rind"] == "own.csv"
    assert facts["aspirin", "MadeOf", "willow"] == "own.csv"
    assert facts["aspirin", "treats", "headache"] == "g.ttl"
    alone = read_graph(paths[0], KEEP_ALL)
    assert graph.relations == sorted([*alone.relations, "treats"])
    assert stated(alone) < stated(graph)


def test_a_synonym_in_a_table_is_an_alias_and_stays_a_fact(tmp_path, splitter):
    files = {"g.csv": "aspirin,Also known as,ASA\naspirin,treats,headache\n"}
    assert grounded(read(tmp_path, files), splitter, "asa") == {"asa"}
    graph = read(tmp_path, files, KEEP_ALL.model_copy(update={"synonyms": ["also_known_as"]}))
    assert grounded(graph, splitter, "asa") == {"asa", "aspirin"}
    assert len(graph.head) == 2


def test_nothing_is_fetched_and_an_id_without_a_name_is_reported(tmp_path, server, capsys):
    files = {
        "a.ttl": f"<x:a> <http://www.w3.org/2002/07/owl#imports> <{server.url}/more.ttl> .",
        "b.obo": f"import: {server.url}/more.obo\n[Term]\nid: A:1\nname: a\nis_a: A:2\n",
    }
    assert len(read(tmp_path, files).head) == 2
    assert not server.requests
    assert "no file names 1 of its ids: 'A:2'" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"g.ttl": TURTLE + "\n:n3 :p ."}, r"g.ttl:8: not Turtle"),
        ({"g.nt": b'<x:a> <x:b> <x:c> .\n<x:a> <x:b> "\xff" .\n'}, r"g.nt:2: not N-Triples"),
        ({"g.ttl.gz": gzip.compress(TURTLE.encode())[:-30]}, r"g.ttl.gz: damaged or cut off"),
        ({"g.ttl": "# nothing\n"}, r"holds no edges"),
        ({"g.obo": "[Term]\nid: A:1\n\nis_a A:2\n"}, r"g.obo:4: not OBO"),
        ({"g.obo": "x: y\n[Term]\nid: A:1\nrelationship: part_of\n"}, r"g.obo:4: not OBO"),
        (
            {"g.obo": "[Term]\nid: A:1\n[Term]\nname: b\n"},
            r"g.obo:3: \[Term\] needs exactly one id",
        ),
        ({"g.obo": f"[Term]\nid: A:1\nname: {'a' * 1001}\n"}, r"g.obo:3: name is over the limit"),
        ({"g.owl": "<rdf/>"}, r"convert it to Turtle"),
        ({"e.csv": "1,r,2\n", "n.csv": "id,name\n1,a\n1,b\n"}, r"n.csv:3: the id '1' already has"),
        (
            {"e.csv": "1,r,2\n", "m.csv": "id,name\n1,a\n", "n.csv": "id,name\n1,b\n"},
            r"n.csv: the id 1 is 'b' here",
        ),
        ({"e.csv": ":START_ID,:END_ID,:TYPE\n1,,R\n"}, r"e.csv:2: an end is missing"),
        ({".hidden": ""}, r"holds no file to read"),
    ],
)
def test_a_fault_is_named_with_its_place(files, message, tmp_path):
    with pytest.raises(KegclError, match=message):
        read(tmp_path, files)


CELLS = st.sampled_from(
    [
        "a",
        "B c",
        " a ",
        "é",
        '"a"',
        '"a,b"',
        '"a ""b"""',
        'a "b"',
        '"a" b',
        ' "a"',
        '"a\nb"',
        "",
        "head",
        "relation",
        "/r/IsA",
    ]
)
WEIGHTS = st.sampled_from(["1", "0.5", "-1", "", " 2", "nan", "1e99", "true"])


def outcome(path, large_bytes):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(edge_tables, "_LARGE_BYTES", large_bytes)
        try:
            return edge_tables.read_edge_table(path, KEEP_ALL).facts.to_pylist()
        except KegclError as error:
            return str(error)


@settings(max_examples=20)
@given(st.tuples(CELLS, CELLS, CELLS, WEIGHTS), st.sampled_from(",\t"), st.booleans())
def test_a_large_table_reads_as_it_would_row_by_row(tmp_path_factory, row, mark, has_header):
    path = tmp_path_factory.mktemp("large") / "g.csv"
    for odd in (
        row,
        *(
            ("x", "r", "y", "1")[:at] + row[at : at + 1] + ("x", "r", "y", "1")[at + 1 :]
            for at in range(4)
        ),
    ):
        rows = [("head", "relation", "tail", "weight")] * has_header + [("x", "r", "y", "2")] * 3
        path.write_text(
            "\r\n".join(map(mark.join, [*rows, odd, (), rows[0]][: 5 + len(row[0]) % 2])), "utf-8"
        )
        assert outcome(path, 0) == outcome(path, 1 << 30)


def test_a_regular_large_table_is_not_read_row_by_row(tmp_path, monkeypatch):
    (path := tmp_path / "g.csv").write_text('head,relation,tail\n"Paris, Texas",in,"the ""US"""\n')
    monkeypatch.setattr(edge_tables, "_facts", None)
    assert outcome(path, 0) == [
        {"head": "Paris, Texas", "relation": "in", "tail": 'the "US"', "weight": 1}
    ]


def films_of(folder, *rows):
    header = "id:ID,name,:LABEL,country"
    return read_graph(write_files(folder, {"n.csv": "\n".join([header, *rows])}), KEEP_ALL)


def test_a_note_compares_the_spellings_of_values_but_not_those_of_ids(tmp_path, capsys):
    films_of(tmp_path, "1,The Trial,Film,The Gambia", "2,Trial,Film,Gambia", "3,trial,film,Mali")
    said = capsys.readouterr().err
    assert "only in case are one concept: 'Film and film'\n" in said
    assert "in an article are one concept: 'The Gambia and Gambia'. " in said


@pytest.mark.parametrize("cell", ["NA", "n/a", "NULL", "NaN", "\\N", "#N/A", "#DIV/0!"])
def test_a_placeholder_for_no_value_is_kept_with_a_warning(tmp_path, capsys, cell):
    films_of(tmp_path, "1,Nan,Film,Mali", "2,Null,Film,")
    assert "no value" not in capsys.readouterr().err
    assert len(stated(films_of(tmp_path, "1,Ferry,Film,Mali", f"2,Comet,Film,{cell}"))) == 4
    assert f"may stand for no value: {cell!r}." in capsys.readouterr().err


@pytest.mark.slow
def test_real_files(real_data):
    folder = real_data / "graph-formats"
    turtle, triples = (
        read_graph(folder / f"schemaorg-current-https.{each}.gz", KEEP_ALL)
        for each in ("ttl", "nt")
    )
    assert (
        stated(turtle)
        == stated(triples)
        > {("movie series", "sub class of", "creative work series")}
    )
    assert (turtle.aliases, turtle.definitions) == (triples.aliases, triples.definitions)

    pato = read_graph(folder / "pato-simple.obo.gz", KEEP_ALL)
    assert ("odor", "is a", "physical quality") in stated(pato)
    assert "incidence" in pato.aliases[pato.concepts.index("occurrence")]
    assert not [name for name in pato.concepts if name.startswith("obsolete")]

    wikidata, facts = _read_graph(sorted(folder.glob("kgtk-*")), KEEP_ALL)
    assert len(facts) == 22_064 + 77_358
    assert ("arnold schwarzenegger", "instance of", "human") in {
        tuple(map(bare_name, each)) for each in stated(wikidata)
    }
