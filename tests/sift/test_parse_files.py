import json
from pathlib import Path

import pytest

from kegcl.errors import InputError
from kegcl.sift._graphs.parse_files import GivenParses, read_parse_file, read_treebank
from kegcl.sift._graphs.parses import Arc, Parse, load_parses, save_parses
from tests.factories import write_files

SDP = """#SDP 2015
#first
1\tDogs\t_\t_\t-\t-\t_\tARG1\t_
2\tbark\t_\t_\t+\t+\t_\t_\tARG1
3\tloudly\t_\t_\t-\t+\t_\t_\t_
4\t.\t_\t_\t-\t-\t_\t_\t_

#second
1\t\u201c\t_\t_\t-\t-\t_
2\tOh\t_\t_\t-\t-\t_
"""
MRP = {
    "id": 7,
    "input": "Dogs bark loudly.",
    "tops": [5],
    "nodes": [
        {"id": 5, "anchors": [{"from": 5, "to": 9}]},
        {"id": 2, "anchors": [{"from": 0, "to": 2}, {"from": 2, "to": 4}]},
    ],
    "edges": [{"source": 5, "target": 2, "label": "ARG1"}],
}


def read(tmp_path, name, content):
    return list(read_parse_file(write_files(tmp_path, {name: content}) / name))


def facts(parse):
    return {(parse.words[head], label, parse.words[at]) for head, at, label in parse.arcs}


@pytest.mark.parametrize("content", [SDP, "\ufeff" + SDP.replace("\n", "\r\n") + "\r\n\r\n"])
def test_sdp(tmp_path, content):
    first, second = read(tmp_path, "a.SDP", content)
    assert (first.id, first.text, first.tops) == ("first", "Dogs bark loudly .", [1])
    assert facts(first) == {("bark", "ARG1", "Dogs"), ("loudly", "ARG1", "bark")}
    assert (second.arcs, second.tops) == ([], [])


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("ARG1\t_\n2", "ARG1\n2", "a.sdp:3: the sentence has 2 predicates"),
        ("\n\n#second", "", "a.sdp:7: expected token 5, got 1; is a blank line missing"),
        ("+\t+", "x\t+", "a.sdp:4: the fifth and sixth"),
        ("\t", " ", "a.sdp:3: expected 7 or more fields"),
    ],
)
def test_faulty_sdp(tmp_path, old, new, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, "a.sdp", SDP.replace(old, new))


def test_mrp(tmp_path):
    (parse,) = read(tmp_path, "a.mrp", json.dumps(MRP))
    assert parse.words == ["Dogs", "bark", "loudly", "."]
    assert (parse.id, parse.arcs, parse.tops) == ("7", [Arc(1, 0, "ARG1")], [1])


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"input": "Dogs"}, "node 5 is anchored outside the text"),
        ({"tops": [9]}, "an edge or a top names node 9"),
        ({"edges": [{"source": 5}]}, "edges.0.target: Field required"),
        ({"nodes": MRP["nodes"] * 2}, "two nodes have the id 5"),
    ],
)
def test_faulty_mrp(tmp_path, change, message):
    with pytest.raises(InputError, match=f"a.mrp:2: {message}"):
        read(tmp_path, "a.mrp", f"{json.dumps(MRP)}\n{json.dumps(MRP | change)}\n")


def test_conllu_text_may_curl_its_quotes(tmp_path):
    content = "# text = it\u2019s\n1\tit's\t_\t_\t_\t_\t0\troot\t_\t_\n"
    assert read(tmp_path, "a.conllu", content)[0].words == ["it\u2019s"]


def test_given_parses_move_onto_the_tasks_spacing_quotes_and_sentences(tmp_path):
    given = GivenParses(write_files(tmp_path, {"a.sdp": SDP}), enhanced=False)
    parse = given.parse('"Oh  Dogs bark loudly.', Path("train.tsv:4"))
    assert parse.words == ['"', "Oh", "Dogs", "bark", "loudly", "."]
    assert facts(parse) == {("bark", "ARG1", "Dogs"), ("loudly", "ARG1", "bark")}
    assert given.parse("", Path()) == Parse("", [], [], [])
    with pytest.raises(InputError, match=r"train.tsv:4: no parse in .* matches 'Cats purr.'"):
        given.parse("Dogs bark loudly. Cats purr.", Path("train.tsv:4"))


def test_graphs_are_no_treebank_for_syntax(tmp_path):
    write_files(tmp_path, {"train.sdp": SDP, "dev.sdp": SDP})
    assert len(read_treebank(tmp_path, trees=False)["dev"]) == 2
    with pytest.raises(InputError, match="sentence first is no tree"):
        read_treebank(tmp_path, trees=True)


def test_parses_are_stored_whole(tmp_path):
    parses = [each._replace(id="") for each in read(tmp_path, "a.sdp", SDP)]
    for stored in (parses, []):
        save_parses(tmp_path / "p.parquet", stored)
        assert list(load_parses(tmp_path / "p.parquet").values()) == stored


@pytest.mark.slow
def test_official_graphs_are_the_same_in_both_formats(real_data):
    given = GivenParses(real_data / "dm/gold/wsj.sdp", enhanced=False)
    graphs = list(read_parse_file(real_data / "dm/gold/wsj.mrp"))
    by_id = {each.id: each for each in read_parse_file(real_data / "dm/gold/wsj.sdp")}
    assert len(graphs) == len(by_id) == 89
    for each in graphs:
        assert sorted(a.label for a in each.arcs) == sorted(a.label for a in by_id[each.id].arcs)
    assert facts(given.parse(graphs[0].text, Path())) >= {("join", "ARG2", "board")}


GRAPH = (
    "1\tDogs\t_\t_\t_\t_\t_\t_\t2:ARG1\t_\n"
    "2\tbark\t_\t_\t_\t_\t_\t_\t0:root\t_\n"
    "3\t.\t_\t_\t_\t_\t_\t_\t_\t_\n"
)


def test_semantic_graphs_in_conllu_have_words_without_heads(tmp_path):
    write_files(tmp_path, {"train.conllu": GRAPH, "dev.conllu": GRAPH})
    (parse,) = read_treebank(tmp_path, trees=False)["dev"]
    assert (facts(parse), parse.tops) == ({("bark", "ARG1", "Dogs")}, [1])
    with pytest.raises(InputError, match=r"dev.conllu:1: .* set parsing.enhanced"):
        GivenParses(tmp_path, enhanced=False)
    write_files(tmp_path, {"dev.conllu": GRAPH.replace("2:ARG1", "_").replace("0:root", "_")})
    with pytest.raises(InputError, match=r"dev.conllu: holds no graphs"):
        read_treebank(tmp_path, trees=False)


def test_given_parses_match_whatever_the_form_of_their_accents(tmp_path):
    files = {"a.sdp": SDP.replace("Dogs", "Rene\u0301e\u0301s")}
    given = GivenParses(write_files(tmp_path, files), enhanced=False)
    parse = given.parse("Ren\xe9\xe9s bark loudly.", Path())
    assert parse.words == ["Ren\xe9\xe9s", "bark", "loudly", "."]
