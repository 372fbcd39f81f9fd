from itertools import product

import numpy as np
import pytest

from kegcl.sift._graphs.parse_files import read_treebank
from kegcl.sift._graphs.parses import Arc, joined, spaced
from kegcl.sift._parsing.decoding import best_tree
from kegcl.sift._parsing.parser import Parser
from kegcl.sift._parsing.scores import interval, parse_scores, resampled_scores
from kegcl.sift._parsing.tokenization import MAX_SENTENCE_WORDS, Tokenization
from kegcl.sift._parsing.training import train_parser
from tests.sift.factories import SAMPLE, tiny_params


def is_tree(heads):
    reached = {0}
    for _ in heads:
        reached |= {at for at, head in enumerate(heads) if head in reached}
    return len(reached) == len(heads) and list(heads[1:]).count(0) == 1


@pytest.mark.parametrize("size", [2, 3, 4, 5])
def test_best_tree_is_the_best_of_all(size):
    trees = np.array([t for t in product([0], *[range(size)] * (size - 1)) if is_tree(t)])
    for scores in np.random.default_rng(size).normal(size=(60, size, size)):
        best = trees[scores[np.arange(size), trees].sum(axis=1).argmax()]
        assert best_tree(scores).tolist() == best.tolist()


def test_scores_worked_out():
    gold = spaced("abc")._replace(arcs=[Arc(1, 0, "x"), Arc(1, 2, "y")], tops=[1])
    found = gold._replace(arcs=[Arc(1, 0, "y")])
    expected = {"unlabelled": 2 * 5 / 11, "labelled": 2 * 4 / 11, "exact_match": 0.5}
    assert parse_scores([gold, gold], [gold, found]) == pytest.approx(expected)


def test_intervals_are_those_of_a_plain_bootstrap():
    random, gold = np.random.default_rng(0), read_treebank(SAMPLE / "dm", trees=False)["dev"]
    # A long and badly parsed sentence, so that a mean over sentences would be far off.
    gold.append(joined("", gold))
    found = [each._replace(arcs=each.arcs[random.integers(2) :]) for each in gold[:-1]]
    found.append(gold[-1]._replace(arcs=[]))
    draws = [
        parse_scores([gold[at] for at in drawn], [found[at] for at in drawn])
        for drawn in random.integers(len(gold), size=(500, len(gold)))
    ]
    for name, resampled in resampled_scores(gold, found).items():
        plain = [each[name] for each in draws]
        assert resampled.mean() == pytest.approx(np.mean(plain), abs=0.02)
        assert resampled.std() == pytest.approx(np.std(plain), rel=0.1)
    assert interval(np.arange(201.0)) == pytest.approx({"low": 5, "high": 195})


def test_two_parsers_are_resampled_alike():
    gold = [spaced("ab")._replace(tops=[0])] * 3
    right_on = [[gold[at] if at == own else spaced("ab") for at in range(3)] for own in range(3)]
    shares = [resampled_scores(gold, each)["exact_match"] for each in right_on]
    assert shares[0].std() > 0.2
    assert sum(shares) == pytest.approx(1)


def cut(tokenization, text):
    return [" ".join(text[a:b] for a, b in each) for each in tokenization.sentences(text)]


def test_text_is_cut_as_the_treebank_was():
    text = "Mr. Lee didn\u2019t pay 1,000.50 (etc.) for well-known art. Why?"
    apart = Tokenization.learn([["Mr.", "etc.", "do", "n't", "far", "-", "off"]] * 2)
    assert cut(apart, text) == [
        "Mr. Lee did n\u2019t pay 1,000.50 ( etc. ) for well - known art .",
        "Why ?",
    ]
    whole = Tokenization.learn([["Mr.", "don't", "far-off"]] * 2)
    assert "didn\u2019t pay 1,000.50 ( etc . ) for well-known" in cut(whole, text)[0]
    assert cut(whole, " ") == []
    assert list(map(len, whole.sentences("a " * (MAX_SENTENCE_WORDS + 1)))) == [150, 1]


@pytest.mark.slow
def test_most_of_a_real_treebanks_words_are_found(real_data):
    treebank = read_treebank(real_data / "ud", trees=True)
    tokenization = Tokenization.learn(each.words for each in treebank["train"])
    shared = total = 0
    for each in treebank["dev"]:
        found = {span for sentence in tokenization.sentences(each.text) for span in sentence}
        shared, total = shared + len(found & {*each.spans}), total + len(found) + len(each.spans)
    assert 2 * shared / total > 0.97


@pytest.mark.parametrize("formalism", ["dm", "syntax"])
def test_parser_learns_and_is_stored_whole(tiny_lm, tmp_path, formalism):
    trees = formalism == "syntax"
    treebank = read_treebank(SAMPLE / formalism, trees=trees)
    params = tiny_params(tiny_lm, parser={"train": {"epochs": 8, "patience": 8}}).parser
    parser = train_parser(treebank, params, trees=trees)
    assert parse_scores(treebank["test"], parser.parse_words(treebank["test"]))["labelled"] > 0.6

    texts = ["The poet didn't wait. The judge smiled.", "", "?", "word " * 140]
    parser.save(tmp_path)
    assert Parser.load(tmp_path).parse(texts) == (parsed := parser.parse(texts))
    assert parsed == [parser.parse([text])[0] for text in texts]
    assert parsed[0].words[:4] == ["The", "poet", "did", "n't"]
    assert all((arc.head < 6) == (arc.dependent < 6) for arc in parsed[0].arcs)
    if trees:
        assert [len(each.arcs) + len(each.tops) for each in parsed] == [10, 0, 1, 140]


def test_probe_leaves_its_language_model_as_it_was(tiny_lm):
    treebank = read_treebank(SAMPLE / "syntax", trees=True)
    params = tiny_params(tiny_lm, parser={"train": {"epochs": 1}}).parser
    probe = train_parser(treebank, params, trees=True, probe=True).model
    fresh = type(probe.text.lm).from_pretrained(tiny_lm).state_dict()
    assert all(each.equal(fresh[name]) for name, each in probe.text.lm.state_dict().items())
    assert probe.arc.weight.any()
