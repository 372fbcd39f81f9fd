"""The classes of SIFT's and the citation pipeline's own tables."""

import pytest

from kegcl.citation._own_tables import read_network
from kegcl.citation.params import load_citation_params
from kegcl.errors import KegclError
from kegcl.sift._data.own_tables import read_own_task
from kegcl.sift.presets import load_sift_preset
from tests.factories import CASES
from tests.imports import ROOT

LABELS, TABLE = CASES / "labels", load_sift_preset("sample").table


def network(nodes):
    tables = load_citation_params(ROOT / "pipelines/citation/params.yaml").tables
    return read_network(LABELS / nodes, LABELS / "edges-with-weights.csv", tables)


def test_a_whole_number_is_one_class_however_it_is_written():
    task = read_own_task(LABELS / "floats", TABLE)
    assert sorted(task.classes) == sorted(each.label for each in task.split("dev"))
    assert network("nodes-floats.csv").labels.tolist() == [0, 1] * 3


def test_dev_labels_that_training_lacks_are_refused():
    with pytest.raises(KegclError, match=r"no dev label occurs in training: .*'positive'.*'pos'"):
        read_own_task(LABELS / "unseen-in-train", TABLE)


def test_minus_one_and_weights_are_mentioned(capsys):
    assert network("nodes-minus-one.csv").edges.shape[1] == 2
    said = capsys.readouterr().err
    assert "-1 is read as a class" in said
    assert "columns not read: 'weight'" in said
