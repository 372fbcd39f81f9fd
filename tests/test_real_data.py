"""The readers, grounding and retrieval on the real sources, which KEGCL_DATA names."""

import json
import random
import shutil
import zipfile
from collections import Counter

import pytest

from benchmarks.names import missed_names
from kegcl._io.ragged import Ragged
from kegcl.knowledge._sources.conceptnet import read_conceptnet
from kegcl.knowledge._sources.wiktionary import read_wiktionary
from kegcl.knowledge.graph import KnowledgeGraph
from kegcl.knowledge.retrieval import SubgraphRetriever
from kegcl.presets import load_preset
from kegcl.qa._data.groundings import load_groundings
from kegcl.qa._data.questions import load_questions
from kegcl.qa._reading.datasets import read_dataset
from tests.factories import KEEP_ALL, all_facts, question_params
from tests.oracles import as_plain_subgraph, plain_subgraph, to_networkx
from tests.qa.test_question_meanings import documented_columns

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def csqa(real_data, tmp_path_factory, run_stages):
    sources = {
        "questions": str(real_data / "csqa"),
        "conceptnet": str(real_data / "conceptnet/assertions-en.csv.gz"),
        "wiktionary": str(real_data / "wiktionary/wiktionary-en.jsonl.gz"),
    }
    params = load_preset("csqa-mini", {"sources": sources, "describe": {"sense": "first"}})
    folder = tmp_path_factory.mktemp("csqa")
    run_stages(folder, params, "read_questions read_graph read_glossary ground describe")
    return folder


def test_in_house_split_has_its_published_sizes(csqa):
    splits = Counter(each.split for each in load_questions(csqa / "data/questions.parquet"))
    assert splits == {"train": 8500, "dev": 1221, "test": 1241}


def test_grounding_finds_the_question_concept(csqa):
    metrics = json.loads((csqa / "metrics/ground.json").read_text())
    assert metrics["question_concept_recall"] >= 0.97
    assert metrics["concepts_per_question"] < 17.6


def test_most_choices_are_defined(csqa):
    assert json.loads((csqa / "metrics/describe.json").read_text())["choices"]["coverage"] > 0.95


def test_retrieval_equals_the_plain_version(csqa):
    graph = KnowledgeGraph.load(csqa / "data/graph")
    groundings = random.Random(0).sample(load_groundings(csqa / "data/groundings.parquet"), 50)
    seeds = [answer + question for answer, question in (each.concepts(0) for each in groundings)]
    retriever, plain = SubgraphRetriever(graph), to_networkx(graph)
    nodes = retriever.nodes(Ragged.from_rows(seeds))
    edges = retriever.edges(nodes)
    for row, concepts in enumerate(seeds):
        assert as_plain_subgraph(nodes, edges, row) == plain_subgraph(plain, concepts)


def test_openbookqa_from_its_folder_and_its_unpacked_archive(real_data, tmp_path):
    questions, answers = read_dataset("obqa", real_data / "obqa", question_params())
    assert Counter(each.split for each in questions) == {"train": 4957, "dev": 500, "test": 500}
    with zipfile.ZipFile(real_data / "obqa/OpenBookQA-V1-Sep2018.zip") as archive:
        archive.extractall(tmp_path)
    params = question_params(passage_field="fact1")
    with_facts, same_answers = read_dataset("obqa", tmp_path, params)
    zipped = read_dataset("obqa", real_data / "obqa/OpenBookQA-V1-Sep2018.zip", params)
    assert zipped == (with_facts, same_answers)
    assert same_answers == answers
    assert all(each.passage for each in with_facts)


def test_untouched_conceptnet_lines(real_data):
    def words(address):
        return address.split("/")[3].replace("_", " ")

    path = real_data / "conceptnet/raw-sample.csv"
    graph = read_conceptnet(path, KEEP_ALL)
    stated = {
        (words(start), relation[3:], words(end), json.loads(details)["weight"])
        for _, relation, start, end, details in (
            line.split("\t") for line in path.read_text("utf-8").splitlines()
        )
        if start.startswith("/c/en/") and end.startswith("/c/en/") and relation[3:] in graph.merges
    }
    facts = all_facts(graph)
    assert {(*fact[:3], round(fact.weight, 3)) for fact in facts} <= stated
    assert {(fact.head, fact.tail) for fact in facts} == {(fact[0], fact[2]) for fact in stated}


def test_untouched_wiktextract_lines(real_data):
    senses = list(read_wiktionary(real_data / "wiktionary/samples/kaikki-en-ant.jsonl"))
    assert senses[0].headword == "ant"
    assert "insect" in senses[0].gloss


@pytest.mark.parametrize("name", ["metaqa", "wordnet"])
def test_hard_names_ground(real_data, name):
    count, missed = missed_names(real_data / name / "graph.tsv.gz")
    assert len(missed) < count / 100


def test_socialiqa_loads_as_published(real_data, tmp_path):
    (archive,) = (real_data / "socialiqa").glob("*.zip")
    shutil.unpack_archive(archive, tmp_path)
    folder = next(tmp_path.glob("[!_]*/dev.jsonl")).parent
    params = question_params(columns=documented_columns("SocialIQA"))
    questions, answers = read_dataset("custom", folder, params)
    for split in ("train", "dev"):
        keys = (folder / f"{split}-labels.lst").read_text().split()
        assert [str(answers[each.id] + 1) for each in questions if each.split == split] == keys
    assert all(each.passage for each in questions)
