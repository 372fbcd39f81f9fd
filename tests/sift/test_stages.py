"""The pipeline's stages and `kegcl sift`, in this process."""

import io
import json
import shutil
import zipfile
from xml.etree import ElementTree

import pandas as pd
import pytest
from safetensors.numpy import load_file, save_file
from safetensors.torch import load_file as torch_load_file

import kegcl.sift
from kegcl.errors import KegclError
from kegcl.sift import paths
from kegcl.sift._analysis.efficiency import downsampled
from kegcl.sift._data.tasks import Task
from kegcl.sift._graphs.parse_files import read_parse_file
from kegcl.sift._graphs.parses import load_parses
from kegcl.sift.params import PARAMS_FILE, load_sift_params
from kegcl.sift.presets import load_sift_preset, sift_preset_text
from kegcl.text._pretrained import load_encoder
from tests.commands import kegcl_in
from tests.factories import write_files
from tests.imports import ROOT
from tests.sift.factories import SAMPLE, run_sift, tiny_changes, tiny_params


@pytest.fixture(scope="module")
def trained(tmp_path_factory, tiny_lm):
    folder = tmp_path_factory.mktemp("sift")
    write_files(folder, {PARAMS_FILE: sift_preset_text("sample", tiny_changes(tiny_lm))})
    return run_sift(folder, tiny_params(tiny_lm))


def metrics(folder, name):
    return json.loads((folder / paths.METRICS / f"{name}.json").read_text())


def assert_labels_as_evaluated(folder, file, *options):
    """From a copy of the model's folder alone."""
    away = shutil.copytree(folder / paths.MODEL, folder / "elsewhere/model").parent
    command = "sift", "label", "--file", file, "--model", "model", "-o", "out.jsonl", *options
    result = kegcl_in(away, *command)
    assert result.exit_code == 0, result.output
    found = pd.read_json(away / "out.jsonl", lines=True, dtype=False)
    stored = pd.read_parquet(folder / paths.PREDICTIONS).query("split == 'dev'")
    assert found.prediction.tolist() == stored.prediction.tolist()
    assert found.probability.tolist() == pytest.approx(stored.probability.tolist(), abs=1e-4)
    accuracy = (stored.prediction == stored.label).mean()
    assert metrics(folder, "eval")["dev"]["accuracy"] == pytest.approx(accuracy, abs=1e-4)


@pytest.mark.parametrize("model", ["lm", "sift", "light", "syntax"])
def test_each_model_labels_new_texts_as_it_was_evaluated(tmp_path, tiny_lm, model):
    run_sift(tmp_path, tiny_params(tiny_lm, model=model))
    assert_labels_as_evaluated(tmp_path, SAMPLE / "task/dev.tsv")
    graphs = load_parses(tmp_path / paths.PARSES).values()
    labels = {arc.label for each in graphs for arc in each.arcs}
    assert labels & {"BV", "det"} == {"lm": set(), "syntax": {"det"}}.get(model, {"BV"})
    assert (tmp_path / paths.MODEL / "parser").exists() == (model in ("sift", "syntax"))


def test_second_run_gives_the_same_and_neither_trains_a_parser_nor_parses(
    trained, tmp_path, tiny_lm, monkeypatch
):
    monkeypatch.delattr("kegcl.sift._parsing.parser.Parser.parse_words")
    assert metrics(run_sift(tmp_path, tiny_params(tiny_lm)), "eval") == metrics(trained, "eval")


def test_parser_is_trained_again_once_its_local_encoder_changes(tmp_path, tiny_lm):
    lm = shutil.copytree(tiny_lm, tmp_path / "lm")
    params = tiny_params(tiny_lm, parser={"lm": {"name": str(lm)}, "train": {"epochs": 1}})

    def weights():
        run_sift(tmp_path, params, "download train_parser")
        return (tmp_path / paths.PARSER / "model.safetensors").read_bytes()

    before, stored = weights(), load_file(lm / "model.safetensors")
    halved = {name: each / 2 for name, each in stored.items()}
    save_file(halved, lm / "model.safetensors", metadata={"format": "pt"})
    assert weights() != before


def test_python_api_labels_as_evaluated_and_refuses_a_changed_folder(trained, tmp_path):
    folder = shutil.copytree(trained / paths.MODEL, tmp_path / "model")
    model, dev = kegcl.sift.load(folder), Task.load(trained / paths.EXAMPLES).split("dev")
    stored = pd.read_parquet(trained / paths.PREDICTIONS).query("split == 'dev'")
    labels = model.label_many(each.texts for each in dev)
    assert [each.prediction for each in labels] == stored.prediction.tolist()
    assert model.label(*dev[0].texts).probability == pytest.approx(
        stored.probability.iloc[0], abs=1e-4
    )
    with pytest.raises(KegclError, match="example 1: this model labels a pair"):
        model.label_many([dev[0].texts, "Alone."])
    (folder / "parser/model.safetensors").write_bytes(b"")
    with pytest.raises(KegclError, match=r"parser/model.safetensors has changed"):
        kegcl.sift.load(folder)


def test_each_given_text_gets_its_graph(trained):
    result = kegcl_in(trained, "sift", "parse", "Dogs bark.", "Dogs  bark.", "--json")
    assert [each["text"] for each in json.loads(result.stdout)["graphs"]] == ["Dogs bark."] * 2


def test_given_parses_that_lack_an_analysis_say_how_to_go_without(tmp_path, tiny_lm):
    row = "sentence1\tsentence2\tlabel\nHi\tHi\tneutral\n"
    files = {"task/train.tsv": row, "task/dev.tsv": row, "a.sdp": "1\tHi\t_\t_\t+\t-\t_\n"}
    sources = {"task": "task", "parses": "a.sdp"}
    params = tiny_params(tiny_lm, sources=sources, parsing={"by": "files"})
    with pytest.raises(KegclError, match=r"hans.tsv:2: .* set sources.hans to an empty folder"):
        run_sift(write_files(tmp_path, files), params, "read_task parse")


def test_analyses(trained, tmp_path, tiny_lm):
    folder = shutil.copytree(trained, tmp_path / "project")
    run_sift(folder, tiny_params(tiny_lm), "hans diagnostics efficiency probe")
    stored = pd.read_parquet(folder / paths.PREDICTIONS).query("split == 'hans'")
    own = stored[(stored.groups.str[0] == "subsequence") & (stored.label == "non-entailment")]
    accuracy = (own.prediction != "entailment").mean()
    assert metrics(folder, "hans")["subsequence"]["non-entailment"] == accuracy
    assert len(metrics(folder, "diagnostics")) == 5
    sizes = metrics(folder, "efficiency")
    assert list(sizes) == ["32", "96"]
    for each in sizes.values():
        gap = each["sift"]["mean"] - each["lm"]["mean"]
        assert each["difference"]["mean"] == pytest.approx(gap, abs=1e-3)
    assert (folder / paths.METRICS / "efficiency.png").read_bytes().startswith(b"\x89PNG")
    probed = metrics(folder, "probe")["dm"]
    assert probed["ceiling"].items() <= metrics(folder, "parser")["test"].items()
    gap, lead = probed["gap"]["unlabelled"], probed["ceiling"]["unlabelled"]
    assert gap["mean"] == pytest.approx(lead - probed["probe"]["unlabelled"], abs=1e-4)
    assert gap["low"] <= gap["mean"] <= gap["high"]
    assert "| syntax | test | exact_match |" in (folder / paths.METRICS / "probe.md").read_text()


def test_smaller_training_sets_lie_within_larger_ones(trained):
    task = Task.load(trained / paths.EXAMPLES)
    small, large, other = (
        {each.id for each in downsampled(task, *how).split("train")}
        for how in [(10, 0), (30, 0), (10, 1)]
    )
    assert (len(small), small < large, small == other) == (10, True, False)


def own_task(folder, tiny_lm, label_of, **changes):
    rows = [
        f'"{each.text}",{label_of(each)},{split}\n'
        for split in ("train", "dev")
        for each in read_parse_file(SAMPLE / f"syntax/{split}.conllu")
    ]
    header = "text,label,split\n"
    write_files(
        folder, {"mine.csv": header + "".join(rows), "dev.csv": header + "".join(rows[96:])}
    )
    sources = {"task": "mine.csv", "parses": str(SAMPLE / "dm")}
    return tiny_params(tiny_lm, task="custom", sources=sources, **changes)


def test_given_graphs_tell_what_the_text_is_not_trained_to(tmp_path, tiny_lm):
    changes = {"lm": {"learning_rate": 1e-9}, "graph": {"learning_rate": 0.02, "bases": None}}
    changes |= {"parsing": {"by": "files"}, "train": {"epochs": 12, "patience": 12}}
    params = own_task(tmp_path, tiny_lm, lambda each: "n't" in each.words, **changes)
    assert metrics(run_sift(tmp_path, params), "eval")["dev"]["accuracy"] == 1
    assert_labels_as_evaluated(tmp_path, tmp_path / "dev.csv", "--parses", SAMPLE / "dm")
    assert "give these texts' parses" in kegcl_in(tmp_path, "sift", "label", "Hi").stderr

    with (tmp_path / "mine.csv").open("a") as file:
        file.write("Nobody parsed this.,True,train\n")
    with pytest.raises(KegclError, match=r"mine.csv:114: no parse in .* matches 'Nobody parsed"):
        run_sift(tmp_path, params)


def test_regression_predicts_in_the_labels_own_units(tmp_path, tiny_lm):
    changes = {"model": "lm", "table": {"regression": True}, "lm": {"learning_rate": 3e-3}}
    changes["train"] = {"epochs": 8, "batch_size": 8}
    run_sift(tmp_path, own_task(tmp_path, tiny_lm, lambda each: 1000 + len(each.words), **changes))
    found = pd.read_parquet(tmp_path / paths.PREDICTIONS)[["prediction", "label"]].astype(float)
    assert (found.prediction - found.label).abs().mean() < 1.5
    pearson = found.prediction.corr(found.label)
    assert metrics(tmp_path, "eval")["dev"]["pearson"] == pytest.approx(pearson, abs=1e-2)
    (label,) = json.loads(kegcl_in(tmp_path, "sift", "label", "Hi", "--json").stdout)["labels"]
    assert (label["prediction"], label["probability"]) == (pytest.approx(1005, abs=20), None)


def test_trees_from_spacy(tmp_path, tiny_lm):
    pytest.importorskip("en_core_web_sm")
    run_sift(tmp_path, tiny_params(tiny_lm, model="syntax", parsing={"by": "spacy"}))
    result = kegcl_in(tmp_path, "sift", "parse", "The dog barked.", "--model", paths.MODEL)
    assert "  barked --nsubj--> dog" in result.stdout.splitlines()


def test_picture_keeps_text_as_text(trained, tmp_path):
    text = "The poet thanked the <script> & judge."
    result = kegcl_in(trained, "sift", "parse", text, "--svg", tmp_path / "a.svg", "--json")
    (graph,) = json.loads(result.stdout)["graphs"]
    drawn = list(ElementTree.parse(tmp_path / "a.svg").getroot())
    words, labels = [text[a:b] for a, b in graph["spans"]], [a["label"] for a in graph["arcs"]]
    assert labels
    assert sorted(each.text for each in drawn if each.text) == sorted(words + labels)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["label", "One."], "labels a pair of texts, got 1"),
        (["label"], "either texts or --file"),
        (["label", "a", " "], "missing or empty"),
        (["label", "a", "b", "--model", "data"], "holds no SIFT model"),
        (["label", "a", "b", "-o", "out.xlsx"], "must end in one of"),
        (["parse", "a", "--svg", "a.png"], "must end in .svg"),
        (["preset", "huge"], "no preset 'huge'"),
        (["preset", "--task", "squad"], "task: should be 'sample'"),
        (["preset", "--task", "custom"], "needs --data"),
    ],
)
def test_commands_refuse_in_one_line(trained, arguments, message):
    result = kegcl_in(trained, "sift", *arguments)
    assert (result.exit_code, result.stderr.count("\n")) == (1, 1)
    assert message in result.stderr


def test_presets(tmp_path):
    assert (ROOT / PARAMS_FILE).read_text() == sift_preset_text("sample")
    write_files(tmp_path, {"dvc.yaml": "", "mine.csv": ""})
    assert "No DM treebank" in kegcl_in(tmp_path, "sift", "preset", "--data", "mine.csv").stdout
    params = load_sift_params(tmp_path / PARAMS_FILE)
    assert (params.task, params.sources.task) == ("custom", "mine.csv")
    assert params.lm.name == "FacebookAI/roberta-base"


def test_official_files_are_downloaded_once(tmp_path, server, waits):
    with zipfile.ZipFile(archive := io.BytesIO(), "w") as file:
        for split in ("train", "dev"):
            file.writestr(
                f"RTE/{split}.tsv", "index\tsentence1\tsentence2\tlabel\n0\ta\tb\tentailment\n"
            )
    server.files = {
        "/glue/RTE.zip": archive.getvalue(),
        **{f"/{name}": (SAMPLE / f"{name}.tsv").read_bytes() for name in ("hans", "diagnostics")},
    }
    keys = ("glue", "mrpc", "hans", "diagnostics", "syntax")
    changes = {"download": {key: f"{server.url}/{key}" for key in keys}}
    run_sift(tmp_path, params := load_sift_preset("cpu", changes), "download read_task")
    assert "hans" not in metrics(tmp_path, "examples"), "its bytes are not the official ones"
    with pytest.raises(KegclError, match=r"evaluation_set\.txt: could not be downloaded"):
        run_sift(tmp_path, params, "hans")
    server.requests = [each for each in server.requests if each[0] != "/hans"]
    changes["download"]["sha256"] = {"heuristics_evaluation_set.txt": None}
    run_sift(tmp_path, load_sift_preset("cpu", changes), "download download read_task")
    assert sorted(server.paths) == sorted(server.files)
    counts = {"task": "rte", "train": 1, "dev": 1, "hans": 24, "diagnostics": 27}
    assert metrics(tmp_path, "examples") == counts
    with pytest.raises(KegclError, match=r"cannot download .*/CoLA.zip.*Set sources.task"):
        run_sift(tmp_path, load_sift_preset("cpu", changes | {"task": "cola"}), "download")
    with pytest.raises(KegclError, match="raw/dm: holds no treebank"):
        run_sift(tmp_path, load_sift_preset("cpu", changes), "train_parser")


@pytest.mark.parametrize("precision", ["float32", "bfloat16"])
def test_adapters_train_alone_and_the_stored_model_labels_as_it_was_validated(
    trained, tmp_path, tiny_decoder, tiny_lm, precision
):
    lm = {"name": str(tiny_decoder), "pooling": "last"} if precision == "float32" else {}
    lm |= {"lora_rank": 2, "frozen_layers": 1, "learning_rate": 0.01}
    params = tiny_params(tiny_lm, lm=lm, train={"precision": precision})
    folder = run_sift(shutil.copytree(trained, tmp_path / "copy"), params, "train evaluate")
    validated = pd.read_csv(folder / paths.METRICS / "dev_curve.csv").dev_loss[0]
    assert metrics(folder, "eval")["dev"]["loss"] == pytest.approx(
        validated, abs=1e-3 if lm.get("name") else 0.02
    )
    stored = torch_load_file(folder / paths.MODEL / "model.safetensors")
    first = load_encoder(params.lm.name, parameter="lm").state_dict()
    for name, weight in stored.items():
        if "lora_B" in name:
            assert weight.any()
        elif name.startswith("text.lm.") and "lora_" not in name and "pooler" not in name:
            original = first[name.removeprefix("text.lm.").replace(".base_layer", "")]
            assert weight.equal(original.to(weight.dtype))
    compared = json.loads(kegcl_in(folder, "compare", "--sift", "workspace", "--json").stdout)
    accuracy = metrics(folder, "eval")["dev"]["accuracy"]
    assert compared["groups"][0]["mean"] == pytest.approx(accuracy, abs=1e-4)
