import os
import pickle
import shutil
from contextlib import chdir

import numpy as np
import pytest
from torch_geometric.io import read_planetoid_data

from kegcl.citation import _download
from kegcl.citation._inputs import both_ways
from kegcl.citation.nodes import classify_nodes
from kegcl.citation.planetoid import PARTS, read_planetoid
from kegcl.errors import KegclError
from tests.factories import write_files


@pytest.fixture
def cora(real_data):
    return real_data / "planetoid/Cora/raw"


@pytest.mark.parametrize("name", ["Cora", "CiteSeer", "PubMed"])
def test_equals_pygs_reader(real_data, name):
    ours = read_planetoid(real_data / "planetoid", name.lower())
    pygs = read_planetoid_data(real_data / "planetoid" / name / "raw", name)
    assert np.array_equal(ours.features.toarray(), pygs.x)
    assert np.array_equal(np.unique(both_ways(ours.edges), axis=1), pygs.edge_index.unique(dim=1))
    assert np.array_equal(ours.labels.clip(min=0), pygs.y)
    for nodes, mask in zip(
        (ours.train, ours.dev, ours.test),
        (pygs.train_mask, pygs.val_mask, pygs.test_mask),
        strict=True,
    ):
        assert np.array_equal(nodes, np.flatnonzero(mask))


def test_gcn_on_cora_is_near_its_published_accuracy(cora, params):
    run = classify_nodes(read_planetoid(cora, "cora").normalized(), "gcn", params.gcn, seed=0)
    assert run.test_accuracy == pytest.approx(0.815, abs=0.02)


def test_a_pickle_that_would_run_a_command_is_refused(tmp_path):
    class Trap:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    write_files(tmp_path, {f"ind.cora.{part}": pickle.dumps(Trap()) for part in PARTS})
    with pytest.raises(KegclError, match=r"allx: not a Planetoid file \(it asks to run \w+\.mkdir"):
        read_planetoid(tmp_path, "cora")
    assert not (tmp_path / "ran").exists()


def test_missing_cut_and_mismatched_files_are_named(cora, tmp_path):
    folder = shutil.copytree(cora, tmp_path / "copy", copy_function=shutil.copyfile)
    for content, message in [
        ((cora / "ind.cora.tx").read_bytes()[:999], "ind.cora.tx: not a Planetoid file"),
        ((cora / "ind.cora.x").read_bytes(), "do not fit together"),
    ]:
        (folder / "ind.cora.tx").write_bytes(content)
        with pytest.raises(KegclError, match=message):
            read_planetoid(folder, "cora")
    with pytest.raises(KegclError, match=r"holds no ind\.pubmed\.allx"):
        read_planetoid(folder, "pubmed")


@pytest.mark.usefixtures("waits")
def test_download_checks_each_file_and_fetches_it_once(cora, params, server, tmp_path):
    server.files |= {f"/{path.name}": path.read_bytes() for path in cora.iterdir()}
    mirror = params.download.model_copy(update={"url": server.url})
    with chdir(tmp_path):
        whole, server.files["/ind.cora.y"] = server.files["/ind.cora.y"], b"changed"
        with pytest.raises(KegclError, match=r"ind\.cora\.y: its SHA-256 .* sources\.planetoid"):
            _download.fetch_planetoid("cora", mirror)
        server.files["/ind.cora.y"] = whole
        _download.fetch_planetoid("cora", mirror)
        assert len(read_planetoid(_download.RAW, "cora").ids) == 2708
    assert len(server.paths) == len(PARTS) + 1
