"""What later layouts, kinds of node and sources of evidence will rest on, tried with toy ones."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from torch.testing import assert_close

import kegcl
from kegcl.params import ENCODER_NAMES
from kegcl.qa._data.descriptions import Definition
from kegcl.qa._data.subgraphs import Subgraphs
from kegcl.qa._modeling.batches import Examples
from kegcl.qa._modeling.model_folder import load_qa_model, save_qa_model
from kegcl.qa._modeling.scoring import predict
from kegcl.qa._modeling.training import new_model
from kegcl.text._layouts import Tokens
from kegcl.text._pretrained import load_tokenizer
from tests.factories import random_examples, tiny_params

WITH_SENTENCES = kegcl.NodeTypes(
    (*kegcl.NodeTypes().names, "sentence"), ("answer", "question", "sentence")
)


def scores(model, examples):
    return np.concatenate([each.scores for each in predict(model, examples, batch_size=4)])


def rebuilt(examples, subgraphs=None, **options):
    answers = dict(zip((each.id for each in examples.questions), examples.answers, strict=True))
    parts = examples.questions, examples.contexts, subgraphs or examples.subgraphs, answers
    return Examples(*parts, **options)


class OneRow:
    """A whole batch end to end, with each token's choice in place of the mask."""

    def widths(self, token_type_ids, first_pair):
        return np.add.reduceat(token_type_ids.lengths, first_pair)

    def collate(self, input_ids, token_type_ids, question, pad_id):
        assert len(question) == len(input_ids)
        columns = input_ids.values, token_type_ids.values, input_ids.row_of_value
        ids, types, choice = (torch.tensor(each).long()[None] for each in columns)
        return Tokens(input_ids=ids, token_type_ids=types, attention_mask=choice)

    def choice_vectors(self, backbone, tokens):
        lengths = tokens.attention_mask[0].bincount().tolist()
        rows = zip(
            tokens.input_ids.split(lengths, 1), tokens.token_type_ids.split(lengths, 1), strict=True
        )
        return torch.cat([backbone(ids, types, torch.ones_like(ids)) for ids, types in rows])


def test_nothing_outside_a_layout_assumes_a_row_for_each_choice(tiny_lm):
    usual = random_examples(tiny_lm, 8)
    model, packed = new_model(tiny_params(tiny_lm), usual), rebuilt(usual, layout=OneRow())
    assert len(packed.batch(np.arange(8)).input_ids) == 1
    assert scores(model, packed) == pytest.approx(scores(model, usual), abs=1e-5)
    assert_close(*(model(each.batch(np.arange(8))) for each in (packed, usual)))


@pytest.fixture
def with_sentences(tiny_lm):
    """Half of the bridges are of a fifth kind."""
    usual = random_examples(tiny_lm, 8)
    kinds = usual.subgraphs.node_type
    changed = np.where((kinds.values == 2) & (np.arange(len(kinds.values)) % 2), 4, kinds.values)
    columns = {
        "node_type": kinds.with_values(changed.astype(np.int8)),
        "node_types": WITH_SENTENCES,
    }
    return rebuilt(usual, replace(usual.subgraphs, **columns))


def test_a_new_anchor_gets_its_own_edges_from_the_context_and_is_protected(with_sentences):
    graphs = with_sentences.batch(np.arange(8)).graphs
    source, target = (graphs.node_type[end] for end in graphs.edge_index)
    from_context = {
        *zip(target[source == 3].tolist(), graphs.edge_type[source == 3].tolist(), strict=True)
    }
    assert from_context == {(0, 3), (1, 4), (4, 5)}
    assert graphs.protected().tolist() == (graphs.node_type != 2).tolist()
    assert graphs.structure().edge_type_count == 12


@pytest.mark.parametrize("encoder", sorted({*ENCODER_NAMES} - {"none"}))
def test_the_stored_schema_sizes_the_model(with_sentences, tiny_lm, tmp_path, encoder):
    with_sentences.subgraphs.save(tmp_path / "subgraphs")
    stored = rebuilt(with_sentences, Subgraphs.load(tmp_path / "subgraphs"))
    model = new_model(
        tiny_params(tiny_lm, graph={"encoder": encoder, "readout": "by_type"}), stored
    )
    model.train()(stored.batch(np.arange(8)))["loss"].backward()
    save_qa_model(tmp_path / "model", model, load_tokenizer(tiny_lm, parameter=""))
    again = load_qa_model(tmp_path / "model")
    assert again.schema.node_types == WITH_SENTENCES
    assert scores(again, with_sentences).tolist() == scores(model, stored).tolist()


def test_subgraphs_of_another_schema_are_refused(with_sentences, tiny_lm):
    usual = random_examples(tiny_lm, 8)
    model = new_model(tiny_params(tiny_lm), usual)
    with pytest.raises(kegcl.KegclError, match="in their node_types"):
        scores(model, with_sentences)
    with pytest.raises(kegcl.KegclError, match="in their relations"):
        scores(model, rebuilt(usual, replace(usual.subgraphs, relations=["far", "near", "right"])))


def test_a_further_source_of_evidence_reaches_the_score_and_the_explanation(sample_run):
    class Edges:
        def extend(self, findings):
            counts = iter(findings.subgraphs.head.lengths)
            described = [
                each._replace(
                    choices=[Definition("", "", "", "a " * next(counts)) for _ in each.choices]
                )
                for each in findings.descriptions
            ]
            return replace(findings, descriptions=described)

    model, asked = (
        kegcl.load(sample_run / "data/model"),
        ("What is cheese made of?", ["milk", "rice"]),
    )
    before = model.answer(*asked).scores
    model._knowledge.preprocessor._sources.append(Edges())
    explanation = model.explain(*asked)
    assert explanation.answer.scores == model.answer(*asked).scores != before
    milk = explanation.evidence.choices[0]
    assert milk.definition.text == "a " * len(milk.facts) != ""
