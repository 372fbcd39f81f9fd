"""Users' own graphs and glossaries."""

import csv
import gzip
import io

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kegcl.errors import KegclError
from kegcl.knowledge._linking.definitions import EntryFinder
from kegcl.knowledge._sources.glossaries import read_glossary, read_glossary_table
from kegcl.knowledge._sources.graphs import read_graph
from kegcl.knowledge._sources.wiktionary import is_wiktextract
from kegcl.knowledge.glossary import Glossary, write_glossary
from kegcl.presets import load_preset
from tests.factories import KEEP_ALL, all_facts, write_files

EDGES = "Io,orbits,Jupiter,2.5\nThe Great Red-Spot,Part Of,Jupiter,\nnull,part_of,Ørsted,1\n"
GRAPH = "head,relation,tail,weight\n" + EDGES
FRAME = pd.read_csv(io.StringIO(GRAPH), keep_default_na=False, na_values="")
FACTS = {
    ("io", "orbits", "jupiter", 2.5),
    ("great red spot", "Part Of", "jupiter", 1.0),
    ("null", "Part Of", "ørsted", 1.0),
}


def graph(folder, content, name="g.csv", params=KEEP_ALL):
    return read_graph(write_files(folder, {name: content}) / name, params)


def facts(graph):
    return set(all_facts(graph))


def short_ids(value):
    return value if len(value) < 12 else ""


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("g.csv", GRAPH),
        ("g.csv", EDGES),
        ("g.tsv", "Moons, and more\n\n" + EDGES.replace(",\n", "\n").replace(",", "\t")),
        ("g.csv", "\ufeffMoons;;;\r\n" + GRAPH.replace(",", ";").replace(".", ",")),
        ("g.csv", "Subject, Predicate, Object, WEIGHT\n" + EDGES.replace(",", ", ")),
        ("g.csv", GRAPH.replace("Io,orbits,", "/c/en/io/n,/r/orbits,")),
        ("g.csv", FRAME[["tail", "weight", "head", "relation"]].assign(source="x").to_csv()),
        ("g.csv.gz", gzip.compress(GRAPH.encode())),
        ("g.jsonl", FRAME.to_json(orient="records", lines=True)),
        ("g.parquet", FRAME.to_parquet()),
    ],
    ids=short_ids,
)
def test_graph_however_it_was_saved(tmp_path, name, content):
    found = graph(tmp_path, content, name)
    assert facts(found) == FACTS
    assert found.relations == ["orbits", "partof"]


def test_presets_drop_nothing_unknown_and_a_typo_is_named(tmp_path):
    def dropping(*names):
        params = load_preset("sample", {"knowledge": {"drop_relations": list(names)}}).knowledge
        return facts(graph(tmp_path, GRAPH, params=params))

    assert dropping("hascontext") == FACTS
    assert dropping("part of") == {("io", "orbits", "jupiter", 2.5)}
    with pytest.raises(KegclError, match="no relation 'orbit' among orbits, partof"):
        dropping("orbit")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (GRAPH + "a,b\n", ":5: expected 4 fields, found 2"),
        (GRAPH + "a,,c,1\n", ":5: relation is missing or empty"),
        (GRAPH + "a,b,c,heavy\n", ":5: weight must be a number"),
        (GRAPH + 'a,b,c,"1,234"\n', ":5: the comma in weight '1,234' could mark"),
        (GRAPH + "a,b," + "c" * 1001 + ",1\n", ":5: tail has 1,001 characters"),
        ("a,,c\nd,e,f\n", ":1: the row has an empty cell"),
        ("head,tail,weight\na,b,1\n", ":1: no column 'relation'"),
        ("a b c\nd e f\n", ":1: no column 'head'"),
        ("head,relation,tail\n", ": holds no edges"),
        ("".join(f"a,r{n},b\n" for n in range(1002)), ":1001: more relations than the limit"),
    ],
    ids=short_ids,
)
def test_faults_of_a_graph_name_their_line(tmp_path, content, message):
    with pytest.raises(KegclError, match=f"g.csv{message}"):
        graph(tmp_path, content)


def written(rows, delimiter):
    csv.writer(text := io.StringIO(), delimiter=delimiter).writerows(rows)
    return text.getvalue()


NAME = st.text(st.sampled_from("xyé猫,;|\"'"), max_size=4).map("x{}".format)
DELIMITER = st.sampled_from(",;\t")


@given(st.lists(st.tuples(NAME, NAME, NAME), min_size=1, max_size=8), DELIMITER)
def test_any_edges_come_back(tmp_path_factory, triples, delimiter):
    content = written([("head", "relation", "tail"), *triples], delimiter)
    assert facts(graph(tmp_path_factory.mktemp("case"), content)) == {(*t, 1.0) for t in triples}


def senses(folder, content, name="terms.csv"):
    path = write_files(folder, {name: content}) / name
    assert not is_wiktextract(path)
    return list(read_glossary_table(path))


@given(st.lists(st.tuples(NAME, NAME), max_size=8), DELIMITER)
def test_any_definitions_come_back(tmp_path_factory, rows, delimiter):
    content = written([("term", "definition"), *rows], delimiter)
    assert [sense[:2] for sense in senses(tmp_path_factory.mktemp("case"), content)] == rows


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("t.csv", 'My terms\nDefinition,Term\n"A copy, in RNA.",mRNA\nA dwarf.,Red_Dwarf\n'),
        ("t.tsv", "mRNA\tA copy, in RNA.\nRed_Dwarf\tA dwarf.\n"),
        ("t.tsv", 'word\tgloss\nmRNA\t"A copy,\nin RNA."\nRed_Dwarf\tA dwarf.\n'),
        ("t.csv", 'term,gloss\nmRNA,"A copy, in RNA.\n"\n"",""\nRed_Dwarf,"A dwarf." \n'),
        ("t.json", '{"term": ["mRNA", "Red_Dwarf"], "gloss": ["A copy, in RNA.", "A dwarf."]}'),
    ],
    ids=short_ids,
)
def test_terms_are_found_in_any_case(tmp_path, splitter, name, content):
    write_glossary(tmp_path / "store", senses(tmp_path, content, name))
    phrases = ["MRNA", "red dwarf"]
    finder = EntryFinder(phrases, [Glossary(tmp_path / "store")], splitter)
    found = [sense.gloss for phrase in phrases for sense in finder.whole_phrase(phrase).senses]
    assert found == ["A copy, in RNA.", "A dwarf."]


def test_header_alone_is_an_empty_glossary(tmp_path):
    write_glossary(tmp_path / "store", senses(tmp_path, "term,definition\n"))
    assert Glossary(tmp_path / "store").listed_senses("cat") == []


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("term,definition\ncat,A pet, furry\n", ":2: expected 2 fields, found 3.*put quotes"),
        ("term,definition\ncat,\n", ":2: definition is missing or empty"),
        ("term,text\ncat,A pet\n", ":1: no column 'definition'"),
    ],
)
def test_faults_of_a_glossary_name_their_line(tmp_path, content, message):
    with pytest.raises(KegclError, match=f"terms.csv{message}"):
        senses(tmp_path, content)


def test_glossary_that_a_failed_export_left_empty_is_refused(tmp_path):
    (tmp_path / "terms.csv").touch()
    with pytest.raises(KegclError, match=r"terms\.csv: is empty"):
        list(read_glossary(tmp_path / "terms.csv"))
