import json
import re

import numpy as np
import pandas as pd
import pytest

from kegcl.citation import _own_tables as tables
from kegcl.errors import InputError
from tests.factories import write_files

NODES = """id,label,split,title,year
a,X,train,Big cats,0.5
b,Y,dev,big dogs,2
c,X,test,,
d,,,cats,1
"""
EDGES = "source,target\na,b\nb,a\nc,c\nd,b\n"


@pytest.fixture
def read(tmp_path, params):
    def run(nodes=NODES, edges=EDGES, name="nodes.csv", **changes):
        write_files(tmp_path, {name: nodes, "edges.csv": edges})
        settings = params.tables.model_copy(update=changes)
        return tables.read_network(tmp_path / name, tmp_path / "edges.csv", settings)

    return run


def plain(network):
    fields = vars(network) | {"features": network.features.toarray()}
    return {name: np.asarray(value).tolist() for name, value in fields.items()}


def test_a_network_worked_out_by_hand(read):
    assert plain(read()) == {
        "ids": ["a", "b", "c", "d"],
        # big, cats, dogs, year
        "features": [[1, 1, 0, 0.5], [1, 0, 1, 2], [0, 0, 0, 0], [0, 1, 0, 1]],
        "edges": [[0, 1], [1, 3]],
        "classes": ["X", "Y"],
        "labels": [0, 1, 0, -1],
        "train": [0],
        "dev": [1],
        "test": [2],
    }


@pytest.mark.parametrize(
    ("nodes", "edges"),
    [
        ("\ufeffPapers\r\n\r\n" + NODES.replace(",", ";").replace("0.5", "0,5"), EDGES),
        (NODES.replace("id,label", "Paper ID,Class").replace("c,X,test", "c,x, Test"), EDGES),
        (NODES.replace("dev", "validation") + ",,,,\n", "a\tB\nd\tb\n"),
        (NODES, "Citations\nCited,Citing,year\nb,a,1999\n\nb,d,2001\n"),
    ],
)
def test_files_as_users_save_them(read, nodes, edges):
    assert plain(read(nodes, edges)) == plain(read())


@pytest.mark.parametrize("label", ["x.", "\uff38"])
def test_a_label_typed_another_way_is_the_same_class(read, label):
    network = read(f"{NODES}e,{label},train,,\n")
    assert (network.classes, network.labels[-1]) == (["X", "Y"], 0)


def test_what_pandas_saves_in_any_order_of_columns(read, tmp_path):
    expected, frame = plain(read()), pd.read_csv(tmp_path / "nodes.csv").iloc[:, ::-1]
    assert plain(read(frame.to_csv())) == expected
    assert plain(read(frame.to_parquet(), name="nodes.parquet")) == expected


def test_vectors_and_no_features_at_all(read):
    rows = [{"id": id, "label": id < "c", "v": [at, -1]} for at, id in enumerate("abcd")]
    network = read("\n".join(map(json.dumps, rows)), name="nodes.jsonl")
    assert network.normalized().features.toarray()[[0, 3]].tolist() == [[0, -1], [0.75, -0.25]]
    assert sorted(np.concatenate([network.train, network.dev, network.test])) == [0, 1, 2, 3]
    assert (read(ignored_columns=["Title", "year"]).features.toarray() == np.eye(4)).all()


@pytest.mark.parametrize(
    ("nodes", "edges", "message"),
    [
        (NODES + "a,X,,,\n", EDGES, "nodes.csv:6: id 'a' is already used"),
        (NODES + ",X,,,\n", EDGES, "nodes.csv:6: id is missing"),
        (NODES + "e,,test,,\n", EDGES, "nodes.csv:6: a node of the test split needs a label"),
        (NODES + "e,X,trian,,\n", EDGES, "nodes.csv:6: split must be train, dev, test or empty"),
        (NODES + "e,X,,,soon\n", EDGES, "6: column 'year' must be a number, got 'soon'; or list"),
        (NODES + "e,X,,,1e99\n", EDGES, "6: column 'year' must be a number"),
        (NODES + 'e,X,,,"1,999"\n', EDGES, "could mark decimals or thousands"),
        (NODES.replace("label", "kind"), EDGES, "nodes.csv:1: no column 'label'"),
        (NODES.replace("Y", "x"), EDGES, "needs at least two different labels"),
        (NODES.replace("dev", "train"), EDGES, "no labelled node is left for the dev split"),
        (NODES, EDGES + "a,z\n", "edges.csv:6: target 'z' is no id in"),
        (NODES + "Ab,,,,\naB,,,,\n", EDGES + "ab,a\n", "edges.csv:6: source 'ab' is no id"),
        (NODES, "source,target\na,a\n", "holds no edges"),
    ],
)
def test_a_fault_names_its_file_and_line(read, nodes, edges, message):
    with pytest.raises(InputError, match=re.escape(message)):
        read(nodes, edges)


@pytest.mark.parametrize(
    ("limit", "size"), [("MAX_NODES", 4), ("MAX_EDGES", 4), ("MAX_CLASSES", 2)]
)
def test_limits(read, monkeypatch, limit, size):
    monkeypatch.setattr(tables, limit, size)
    read()
    monkeypatch.setattr(tables, limit, size - 1)
    with pytest.raises(InputError, match=f"than the limit of {size - 1}"):
        read()
