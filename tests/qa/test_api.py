"""The whole job from Python, against the pipeline's own files."""

import gc
import json
from contextlib import chdir
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from torch_geometric.loader import DataLoader

import kegcl
from kegcl import KegclError
from tests.commands import run
from tests.factories import SAMPLE, tiny_changes, tiny_params, write_files
from tests.imports import ROOT

ASTRONOMY = ROOT / "data/astronomy"
CHEESE = "What is cheese made of?", ["milk", "flour", "rice"]


@pytest.fixture(scope="module")
def data(tiny_lm):
    return kegcl.prepare(tiny_params(tiny_lm), device="cpu")


@pytest.fixture(scope="module")
def model(data):
    return kegcl.train(data, device="cpu")


def test_gives_the_pipelines_results(data, model, sample_run, tmp_path):
    metrics = {
        path.stem: json.loads(path.read_text()) for path in sample_run.glob("metrics/*.json")
    }
    assert data.metrics == {
        name: metrics[name] for name in metrics.keys() - {"train", "eval", "run", "baseline"}
    }
    stored = pd.read_parquet(sample_run / "data/predictions.parquet")
    for split in ("dev", "test"):
        found = kegcl.evaluate(model, data, split)
        assert {"accuracy": found.accuracy, "loss": round(found.loss, 5)} == metrics["eval"][split]
        pd.testing.assert_frame_equal(
            found.predictions,
            stored[stored.split == split].reset_index(drop=True),
            check_exact=True,
        )
    model.save(tmp_path / "model")
    header = "model/model.json"  # with the checksum of every file
    assert (tmp_path / header).read_bytes() == (sample_run / "data" / header).read_bytes()
    curve = pd.read_csv(sample_run / "metrics/train_curve.csv")
    assert [each["loss"] for each in model.history.steps] == pytest.approx(curve.loss, abs=1e-5)


SCRIPT = """
import sys, logging, kegcl
params = kegcl.load_preset("sample", {changes})
logging.basicConfig(filename="../log", level="INFO")
data = kegcl.prepare(params)
model = kegcl.train(data)
kegcl.evaluate(model, data)
model.save("../model")
kegcl.load("../model").answer("What is cheese made of?", ["milk", "rice"])
"""


@pytest.mark.slow
def test_needs_no_folder_prints_nothing_and_leaves_nothing(tiny_lm, tmp_path, monkeypatch):
    changes = tiny_changes(tiny_lm)
    del changes["sources"]
    write_files(tmp_path, {"job.py": SCRIPT.format(changes=changes)})
    for name in ("empty", "scratch"):
        (tmp_path / name).mkdir()
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    monkeypatch.setenv("TMPDIR", str(tmp_path / "scratch"))
    assert run(tmp_path / "empty", "python -m job") == ""
    assert "Epoch 1: dev" in (tmp_path / "log").read_text()
    assert not [*tmp_path.glob("empty/*"), *tmp_path.glob("scratch/kegcl*")]


def as_dataset(table):
    import datasets

    return datasets.Dataset.from_pandas(table)


@pytest.mark.parametrize(
    "form",
    [
        lambda table: table,
        lambda table: table.convert_dtypes().rename(columns=str.upper),
        lambda table: table.to_dict("records"),
        lambda table: iter(table.to_dict("records")),
        lambda table: [[*table.columns], *table.itertuples(index=False)],
        as_dataset,
    ],
)
def test_rows_in_memory_read_as_their_file_does(form):
    file = ASTRONOMY / "questions.csv"
    assert kegcl.read_questions(form(pd.read_csv(file))) == kegcl.read_questions(file)


def test_nested_rows_and_given_splits_read_as_their_folder_does():
    import datasets

    tables = {
        path.stem: pd.read_json(path, lines=True) for path in (SAMPLE / "questions").iterdir()
    }
    expected = kegcl.read_questions(SAMPLE / "questions")
    tables["validation"] = tables.pop("dev")
    as_dict = datasets.DatasetDict({name: as_dataset(each) for name, each in tables.items()})
    with_arrays = {name: each.to_pandas().set_index("id") for name, each in as_dict.items()}
    for source in (tables, as_dict, with_arrays, expected):
        assert kegcl.read_questions(source) == expected


def test_a_question_set_without_splits_is_split_as_its_file_is():
    read = kegcl.read_questions(ASTRONOMY / "questions.csv")
    bare = kegcl.QuestionSet([replace(each, split=None) for each in read.questions], read.answers)
    assert kegcl.read_questions(bare) == read


@pytest.mark.parametrize("form", ["plain", "pandas", "parquet"])
def test_a_class_label_means_its_name_and_not_its_number(form, tmp_path):
    rows = [
        {"question": f"Is {at} even?", "choices": ["yes", "no"], "answer": ["yes", "no"][at % 2]}
        for at in range(30)
    ]
    encoded = as_dataset(pd.DataFrame(rows)).class_encode_column("answer")
    assert encoded[0]["answer"] == 1
    encoded.to_parquet(file := tmp_path / "rows.parquet")
    source = {"plain": encoded, "pandas": encoded.with_format("pandas"), "parquet": file}[form]
    assert kegcl.read_questions(source) == kegcl.read_questions(rows)


def test_a_split_column_is_never_passed_over_in_silence(capsys, tmp_path):
    table = pd.read_csv(ASTRONOMY / "questions.csv")
    table["Split"] = ["Test"] * 5 + ["dev"] * 5 + ["train"] * (len(table) - 10)
    table.to_parquet(tmp_path / "rows.parquet")
    for source in (table, tmp_path / "rows.parquet"):
        kegcl.read_questions(source)
        assert "`split` column ('dev', 'test', 'train') is not read" in capsys.readouterr().err
    assert len(kegcl.read_questions(dict(list(table.groupby("Split")))).split("test")) == 5
    assert not capsys.readouterr().err


def test_numpys_numbers_are_parameters():
    changes = {"lambda": np.float64(0.5), "train": {"epochs": np.int64(3)}}
    assert kegcl.load_preset("sample", changes) == kegcl.load_preset(
        "sample", {"lambda": 0.5, "train.epochs": 3}
    )


ROW = {"question": "?", "choices": ["a", "b"], "answer": "b"}
ASKED = kegcl.Question(id="x", text="?", choices=["a", "b"])


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ([ROW, ROW | {"choices": ["a"]}], r"questions \(row 2\): a question needs at least 2"),
        ({"train": [ROW], "dev": [ROW | {"answer": "z"}]}, r"dev \(row 1\): the answer 'z'"),
        (ROW, "give one question in a list"),
        ({"dev": [ROW], "valid": [ROW]}, "dev split is given twice"),
        ([], "holds no questions"),
        (5, "must be a file, a list of rows or a table"),
        ([ROW], "too few to split"),
        ([ASKED, ROW], "expected a kegcl.Question"),
        (kegcl.QuestionSet([ASKED], {"x": 2}), "a position from 0 to 1, got 2"),
        (kegcl.QuestionSet([ASKED], {"y": 0}), "no question has the id 'y'"),
        (pd.DataFrame([["?", "a", "b"]], columns=["question", "A", "A"]), "two fields are named"),
    ],
)
def test_bad_questions_are_refused_with_their_place(source, message):
    with pytest.raises(KegclError, match=message):
        kegcl.read_questions(source)


def test_unlabelled_questions_are_prepared_and_scored_but_not_trained_on(tiny_lm, model):
    asked = [
        kegcl.Question(text=CHEESE[0], choices=CHEESE[1]),
        kegcl.Question(text="Zq?", choices=["xq", "yq"]),
    ]
    new = kegcl.prepare(tiny_params(tiny_lm), asked)
    assert [(int(each.y), each.num_nodes > 0) for each in new.to_pyg()] == [(-1, True)] * 3 + [
        (-1, False)
    ] * 2
    found = kegcl.evaluate(model, new, "unlabelled")
    assert found.accuracy is None
    assert found.predictions.scores[0] == pytest.approx(model.answer(*CHEESE).scores, abs=1e-5)
    with pytest.raises(KegclError, match="needs both train and dev"):
        kegcl.train(new)


def test_new_rows_are_scored_as_prepared_ones_are(data, model):
    expected = kegcl.evaluate(model, data)
    for source in (SAMPLE / "questions/dev.jsonl", data.questions):
        found = kegcl.evaluate(model, source)
        assert (found.accuracy, found.loss) == pytest.approx(
            (expected.accuracy, expected.loss), abs=1e-5
        )


def test_data_of_other_knowledge_or_parameters_is_never_scored(tiny_lm, model):
    files = {"graph": ASTRONOMY / "graph.tsv", "glossary": ASTRONOMY / "glossary.csv"}
    other = kegcl.prepare(
        tiny_params(tiny_lm, retrieve={"max_nodes": 9}), ASTRONOMY / "questions.csv", **files
    )
    assert other.params.dataset == "custom"
    with pytest.raises(KegclError, match=r"differ in retrieve\.max_nodes, graph, glossary\."):
        kegcl.evaluate(model, other)


@pytest.mark.parametrize(
    "changes",
    [
        {"retrieve.hints": True},
        {"lm": {"frozen": True}},
        {"questions.split_seed": 1},
        {"graph.edges": False},
        {"lamda": 1},
    ],
)
def test_a_change_that_training_cannot_serve_is_refused(data, changes):
    with pytest.raises(KegclError, match=r"needs `kegcl\.prepare` again|did you mean lambda"):
        kegcl.train(data, changes)


def test_several_processes_cannot_share_one_named_device(data):
    with pytest.raises(KegclError, match="CUDA_VISIBLE_DEVICES"):
        kegcl.train(data, {"train.processes": 2}, device="meta")


def test_a_stopped_call_goes_on_only_under_the_same_hooks(data, model, capsys):
    class Failing(kegcl.Hook):
        fails = True

        def on_start(self, state):
            state.model.scorer.gate.weight.data.zero_()

        def on_end(self, state):
            assert not self.fails

    with pytest.raises(AssertionError):
        kegcl.train(data, hooks=[hook := Failing()])
    assert kegcl.train(data, device="cpu").history == model.history
    hook.fails = False
    kegcl.train(data, hooks=hook)
    assert capsys.readouterr().err.count("note: Resuming") == 1


def test_loaded_data_notices_that_its_folder_was_written(data, model, tmp_path):
    data.save(tmp_path / "data")
    loaded = kegcl.Prepared.load(tmp_path / "data")
    data.save(tmp_path / "data")
    with pytest.raises(KegclError, match="written since it was opened"):
        kegcl.evaluate(model, loaded)


def test_a_control_trains_and_is_evaluated_but_answers_nothing(data, model):
    control = kegcl.train(data, {"graph.shuffled": True})
    assert kegcl.evaluate(control, data).loss != kegcl.evaluate(model, data).loss
    with pytest.raises(KegclError, match="is a control"):
        control.answer(*CHEESE)


def test_an_encoder_of_ones_own_needs_trust_only_from_a_folder(data, tmp_path):
    path = "encoders.example.MeanEncoder"
    with chdir(tmp_path):
        (trained := kegcl.train(data, {"graph.encoder": path})).save("model")
        with pytest.raises(KegclError, match="trusted_encoder"):
            kegcl.load("model")
        assert kegcl.load("model", trusted_encoder=path).answer(*CHEESE) == trained.answer(*CHEESE)


@pytest.mark.parametrize("kind", ["data", "model"])
def test_saving_replaces_only_an_earlier_copy(request, kind, tmp_path):
    saved, load = (
        request.getfixturevalue(kind),
        {"data": kegcl.Prepared.load, "model": kegcl.load}[kind],
    )
    saved.save(folder := tmp_path / "a/b")
    load(folder).save(folder)
    assert load(folder).params.model_dump().items() >= {"seed": 0, "dataset": "sample"}.items()
    for target in (write_files(folder, {"graph/.mine": "x"}), tmp_path):
        with pytest.raises(KegclError, match="would be lost"):
            saved.save(target)
    (empty := tmp_path / "empty").mkdir()
    with chdir(empty), pytest.raises(KegclError, match="is the working folder"):
        saved.save(".")
    assert (folder / "graph/.mine").exists()
    assert [each.name for each in folder.parent.iterdir()] == ["b"]


def test_saved_data_and_a_projects_own_train_the_same_model(data, model, project, tmp_path):
    data.save(tmp_path / "saved")
    lock = "stages: {retrieve: {params: {params.yaml: {retrieve: {max_nodes: %d}}}}}"
    write_files(project, {"dvc.lock": lock % 200})
    for folder in (tmp_path / "saved", project):
        assert kegcl.train(kegcl.Prepared.load(folder), device="cpu").history == model.history
    with pytest.raises(KegclError, match=r"retrieve\.max_nodes has changed"):
        kegcl.Prepared.load(write_files(project, {"dvc.lock": lock % 9}))
    (tmp_path / "saved/data/answers.parquet").unlink()
    with pytest.raises(KegclError, match=r"answers\.parquet is missing"):
        kegcl.Prepared.load(tmp_path / "saved")


def test_a_model_outlives_its_data_and_takes_its_files_with_it(tiny_lm):
    model = kegcl.train(kegcl.prepare(tiny_params(tiny_lm, lm={"frozen": True})))
    gc.collect()
    assert model.answer(*CHEESE).text in CHEESE[1]
    folder = model._folder
    del model
    gc.collect()
    assert not folder.exists()


def test_official_files_go_to_the_cache(server, waits, tmp_path, tiny_lm, data):
    server.files["/graph.csv"] = (SAMPLE / "conceptnet.csv").read_bytes()
    download = {"conceptnet": {"url": f"{server.url}/graph.csv", "sha256": None}}
    params = tiny_params(tiny_lm, download=download, sources={"conceptnet": "data/raw/graph.csv"})
    with chdir(tmp_path):
        assert kegcl.prepare(params).metrics == data.metrics
    assert [each.name for each in tmp_path.iterdir()] == ["cache"]


def test_exported_subgraphs_are_what_the_model_is_shown(data, model):
    questions, schema = data.questions.split("dev"), data.schema
    in_pyg, in_networkx = iter(data.to_pyg("dev")), data.to_networkx("dev")
    for question in questions[:10]:
        evidence = model.inspect(question.text, question.choices)
        for at, choice in enumerate(evidence.choices):
            pyg, graph = next(in_pyg), next(in_networkx)
            nodes = [(each.concept, each.type) for each in choice.nodes]
            assert [*graph.nodes(data="type")] == nodes
            kinds = [schema.node_types.names[each] for each in pyg.node_type]
            assert [*zip(pyg.names, kinds, strict=True)] == nodes
            edges = zip(*pyg.edge_index.tolist(), pyg.edge_type.tolist(), strict=True)
            named = [(pyg.names[a], pyg.names[b], schema.relations[r]) for a, b, r in edges]
            assert sorted(named) == sorted(graph.edges(keys=True))
            assert [{*each[:2]} for each in named] == [{f.head, f.tail} for f in choice.facts]
            is_right = at == data.questions.answers[question.id]
            assert (pyg.label, pyg.choice, int(pyg.y)) == (
                question.labels[at],
                choice.text,
                is_right,
            )
            assert (graph.graph["question_id"], graph.graph["correct"]) == (question.id, is_right)
            assert pyg.features[:, 1].tolist() == [
                v for _, v in graph.nodes(data="choice_similarity")
            ]
    (batch,) = DataLoader(data.to_pyg("dev"), batch_size=10_000)
    assert batch.validate()
    assert int(batch.y.sum()) == len(questions)
    assert batch.x.norm(dim=1).tolist() == pytest.approx([1] * batch.num_nodes, abs=1e-2)
