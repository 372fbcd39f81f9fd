"""Store a release for test_release.py: `python -m tests.release.capture NAME`, in its checkout.

NAME.jsonl is its interface. NAME.tar.xz is a project that its `kegcl init` made, with a very small
random language model, after a run of each pipeline.
"""

import json
import os
import re
import shutil
import sys
import tarfile
from pathlib import Path
from tempfile import TemporaryDirectory

import transformers

import kegcl
import kegcl.sift
from kegcl.presets import PRESETS, preset_text
from kegcl.sift.presets import SIFT_PRESETS, sift_preset_text
from kegcl.training.checkpoints import Checkpoints
from tests import regression
from tests.commands import kegcl_in, run
from tests.factories import save_tiny_lm, tiny_changes
from tests.release import interface
from tests.sift import factories as sift

QUESTIONS = [
    ("What is cheese made of?", ["milk", "flour", "rice"]),
    ("Why do leaves fall in the U.S. in May?", ["cold weather", "Fish", "a can"]),
]
PAIRS = [("The poet smiled.", "The poet did not smile."), ("A dog ran.", "An animal ran.")]


def main(name):
    here = Path(__file__).parent
    found = {"names": interface.public_names(), "commands": interface.commands()}
    lines = (f"{json.dumps([part, *each])}\n" for part in found for each in found[part].items())
    (here / f"{name}.jsonl").write_text("".join(lines))
    with TemporaryDirectory() as scratch:
        kegcl_in(scratch, "init", "project")
        _run_pipelines(project := Path(scratch, "project"))
        _record_uses(project)
        for unwanted in (".git", ".dvc/cache", ".dvc/tmp", *project.rglob("__pycache__")):
            shutil.rmtree(project / unwanted)
        with tarfile.open(here / f"{name}.tar.xz", "w:xz") as archive:
            archive.add(project, ".")


def _run_pipelines(project):
    config = transformers.BertConfig.from_pretrained(save_tiny_lm(project / "lm"))
    config.update({"hidden_size": 8, "intermediate_size": 8, "num_hidden_layers": 1})
    transformers.BertModel(config).save_pretrained(project / "lm")
    changes = tiny_changes(
        "lm",
        retrieve={"hints": True, "max_nodes": 12},
        graph={"width": 8, "layers": 1, "readout": "by_type", "count_edges": True},
        scorer={"width": 8},
    )
    sift_changes = sift.tiny_changes(
        "lm", parser={"arc_width": 8, "label_width": 4}, analyses={"sizes": [], "probe": False}
    )
    del changes["sources"], sift_changes["sources"]
    (project / "params.yaml").write_text(preset_text("sample", changes))
    (project / "pipelines/sift/params.yaml").write_text(sift_preset_text("sample", sift_changes))
    citation = project / "pipelines/citation/params.yaml"
    text = re.sub(r"(models|drawn): \[[^]]*]", r"\1: [gcn]", citation.read_text())
    text = text.replace("200", "5").replace("seeds: 10", "seeds: 1")
    citation.write_text(text.replace("[cora, citeseer, pubmed]", "[custom]"))
    run(project, "dvc repro --all-pipelines")


def _record_uses(project):
    model = kegcl.load(project / "data/model")
    labeler = kegcl.sift.load(project / "data/sift/model")
    uses = {
        "answers": [(*each, model.answer(*each).scores) for each in QUESTIONS],
        "labels": [(each, labeler.label(*each)) for each in PAIRS],
        "presets": {name: preset_text(name) for name in PRESETS},
        "sift presets": {name: sift_preset_text(name) for name in SIFT_PRESETS},
    }
    os.environ["KEGCL_CACHE"] = str(project / "cache")
    regression.train(line := regression.Regression(), checkpoints=Checkpoints("line"))
    uses["line"] = {name: each.tolist() for name, each in line.state_dict().items()}
    (project / "uses.json").write_text(json.dumps(uses))


if __name__ == "__main__":
    main(*sys.argv[1:])
