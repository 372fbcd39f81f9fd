"""SIFT against a plain version that takes one example, node and edge at a time."""

import numpy as np
import pytest
import torch
from torch.nn.functional import cross_entropy
from torch.testing import assert_close

from kegcl.sift._data.tasks import Example, Task
from kegcl.sift._graphs.parses import Arc, spaced
from kegcl.sift._modeling.labeler import Labeler
from kegcl.sift._pieces import tokenize
from kegcl.text._pretrained import load_tokenizer
from tests.sift.factories import tiny_params

LIMIT = 12
PARSES = {
    parse.text: parse
    for words, arcs in [
        ("the dog's owner sleeps .", [(0, 1, "BV"), (2, 1, "poss"), (3, 2, "A"), (3, 1, "A")]),
        ("cats eat fish", [(1, 0, "A"), (1, 2, "B")]),
        ("hello", []),
        ("a b c d e f g h i j a b c", [(0, 12, "A"), (11, 12, "B"), (1, 0, "B")]),
    ]
    for parse in [spaced(words.split())._replace(arcs=[Arc(*arc) for arc in arcs])]
}
OWNER, CATS, EMPTY, LONG = PARSES
PAIRS = [[OWNER, CATS], [EMPTY, CATS], [CATS, LONG], [EMPTY, EMPTY], [LONG, EMPTY]]


def new_labeler(tiny_lm, rows, model):
    examples = [Example(str(at), "train", row, "ab"[at % 2], [], "") for at, row in enumerate(rows)]
    params = tiny_params(tiny_lm, model=model, lm={"max_tokens": LIMIT})
    labeler = Labeler.new(Task(examples, ["a", "b"], ["accuracy"]), PARSES, params)
    labeler.model.eval()
    return labeler, examples


def plain_layers(layers, h, arcs, relations):
    typed = [(head, at, relations.index(label)) for head, at, label in arcs]
    typed += [(at, head, kind + len(relations)) for head, at, kind in typed]
    for layer in layers:
        new = {node: layer.self_loop.weight @ state for node, state in h.items()}
        for source, target, kind in typed:
            matrix = sum(
                a * basis[0] for a, basis in zip(layer.mixture[kind], layer.weight, strict=True)
            )
            alike = sum(each[1:] == (target, kind) for each in typed)
            new[target] = new[target] + h[source] @ matrix / alike
        h = {node: state.relu() for node, state in new.items()}
    return h


def plain_vectors(labeler, tokenizer, row):
    side, relations = labeler.model.graphs, labeler.header.relations
    encoded = tokenizer(*row, truncation=True, max_length=LIMIT, return_tensors="pt")
    states, pieces = labeler.model.text.lm(**encoded).last_hidden_state[0], encoded.encodings[0]
    graphs = []
    for at, parse in enumerate(PARSES[text] for text in row):
        h = {}
        for node in {end for arc in parse.arcs for end in arc[:2]}:
            start, end = parse.spans[node]
            own = [
                states[k]
                for k, (first, last) in enumerate(pieces.offsets)
                if pieces.sequence_ids[k] == at and first < end and start < last
            ]
            h[node] = side.project(sum(own) / len(own) if own else torch.zeros_like(states[0]))
        graphs.append(plain_layers(side.encode, h, parse.arcs, relations))
    if len(graphs) == 2 and all(graphs):
        form = side.attend.score.weight[0] / 8**0.5
        composed = []
        for own, other, text, matrix in zip(graphs, graphs[::-1], row, (form, form.T), strict=True):
            ys, h = torch.stack(list(other.values())), {}
            for node, x in own.items():
                one = torch.ones(1)
                scores = torch.stack(
                    [torch.cat([x, one]) @ matrix @ torch.cat([y, one]) for y in ys]
                )
                s = scores.softmax(dim=0) @ ys
                h[node] = side.attend.combine(torch.cat([x, s, x - s, x * s])).relu()
            composed.append(plain_layers(side.compose, h, PARSES[text].arcs, relations))
        graphs = composed
    pooled = [torch.stack([*h.values()]).amax(dim=0) if h else torch.zeros(8) for h in graphs]
    return states.mean(dim=0), torch.cat([side.output(each) for each in pooled])


@pytest.mark.parametrize("rows", [PAIRS, [[text] for text in PARSES], [[EMPTY, EMPTY]] * 2])
@pytest.mark.parametrize("model", ["sift", "light"])
def test_loss_and_gradients_equal_the_plain_version(tiny_lm, rows, model):
    labeler, examples = new_labeler(tiny_lm, rows, model)
    net, tokenizer = labeler.model, load_tokenizer(tiny_lm, parameter="lm")
    if net.graphs.attend:
        torch.nn.init.normal_(net.graphs.attend.score.weight)
    batch = labeler.data(examples, PARSES, to_train=True).batch(np.arange(len(rows)))
    vectors = [plain_vectors(labeler, tokenizer, row) for row in rows]
    z, g = map(torch.stack, zip(*vectors, strict=True))
    if model == "sift":
        expected = cross_entropy(net.classify(torch.cat([z, g], dim=1)), batch.targets)
    else:
        expected = 0.8 * cross_entropy(net.classify(z), batch.targets)
        expected += 0.2 * cross_entropy(net.classify_graphs(g), batch.targets)
    assert_close(loss := net(batch)["loss"], expected)
    weights = [each for each in net.parameters() if each.requires_grad]
    gradients = (
        torch.autograd.grad(each, weights, materialize_grads=True) for each in (loss, expected)
    )
    assert_close(*gradients, atol=1e-5, rtol=1e-3)


@pytest.mark.parametrize("model", ["lm", "light"])
def test_models_that_predict_from_text_need_no_parses(tiny_lm, model):
    labeler, examples = new_labeler(tiny_lm, PAIRS, model)
    together = labeler.outputs(labeler.data(examples, {}))
    alone = [labeler.outputs(labeler.data([each], {}))[0] for each in examples]
    assert together == pytest.approx(np.array(alone), abs=1e-5)


def test_truncation_and_empty_graphs_are_counted(tiny_lm):
    labeler, examples = new_labeler(tiny_lm, [[text] for text in PARSES], "sift")
    assert labeler.data(examples, PARSES).shares() == {"cut": 0.25, "empty_graphs": 0.25}


@pytest.mark.slow
def test_nodes_meet_robertas_pieces():
    tokenizer = load_tokenizer("FacebookAI/roberta-base", parameter="lm")
    parse = spaced(["Un", "caf\u00e9", "antidisestablishment", "\U0001f600", "!"])
    (pieces,) = tokenize(tokenizer, [["First one.", parse.text]], limit=64)
    found = [tokenizer.decode(pieces.ids[at : at + n]) for at, n in pieces.ranges(1, parse.spans)]
    assert [each.strip() for each in found] == parse.words


@pytest.mark.gpu
def test_cuda_equals_the_cpu(tiny_lm):
    labeler, examples = new_labeler(tiny_lm, PAIRS, "sift")
    expected = labeler.outputs(data := labeler.data(examples, PARSES))
    labeler.model.cuda()
    assert labeler.outputs(data) == pytest.approx(expected, abs=1e-4)


def test_shuffled_graphs_keep_their_words_shape_and_labels_and_change_who_is_linked(tiny_lm):
    examples = [Example(str(at), "train", [text], "a", [], "") for at, text in enumerate(PARSES)]

    def batch(order, **changes):
        params = tiny_params(tiny_lm, **changes)
        labeler = Labeler.new(Task(examples, ["a", "b"], ["accuracy"]), PARSES, params)
        return labeler.data([examples[at] for at in order], PARSES).batch(np.arange(len(order)))

    usual, shuffled = batch([0, 1, 3]), batch([0, 1, 3], graph={"shuffled": True})
    assert torch.equal(usual.arcs, shuffled.arcs)
    assert torch.equal(usual.pieces.input_ids, shuffled.pieces.input_ids)
    assert sorted(usual.pieces.piece.tolist()) == sorted(shuffled.pieces.piece.tolist())
    assert not torch.equal(usual.pieces.piece, shuffled.pieces.piece)
    alone = batch([0], graph={"shuffled": True}).pieces.piece
    assert torch.equal(alone, shuffled.pieces.piece[: len(alone)])


def test_a_decoder_reads_each_text_as_a_line_and_nodes_keep_their_pieces(tiny_decoder):
    tokenizer = load_tokenizer(str(tiny_decoder), parameter="lm")
    whole, cut = (tokenize(tokenizer, [["cats", CATS]], limit=at, lines=True)[0] for at in (99, 12))
    assert [tokenizer.decode(each.ids) for each in (whole, cut)] == [
        f"cats\n{CATS}\n",
        "cats\ncats e\n",
    ]
    found = [
        tokenizer.decode(whole.ids[at : at + n]) for at, n in whole.ranges(1, PARSES[CATS].spans)
    ]
    assert found == CATS.split()
