import pytest
from transformers import AutoTokenizer

from kegcl.errors import KegclError
from kegcl.params import ContextParams
from kegcl.qa._data.descriptions import Definition, Description
from kegcl.qa._prepare.contexts import ContextBuilder
from tests.factories import question

DESCRIBED = Description("q", Definition("", "", "", "h h h h"), [Definition("", "", "", "j j")])
BARE = Description("q", None, [None])


def build(lm, asked, description, max_tokens=64, max_description_tokens=8):
    params = ContextParams(max_tokens=max_tokens, max_description_tokens=max_description_tokens)
    return ContextBuilder(lm, params).build([asked], [description])


def spelled(lm, contexts):
    tokens = AutoTokenizer.from_pretrained(lm).convert_ids_to_tokens(contexts.input_ids[0].tolist())
    return " ".join(tokens).replace("[SEP]", "|").removeprefix("[CLS] ")


@pytest.mark.parametrize(
    ("limit", "expected"),
    [
        (64, "a b | c d e f | g g g | h h h h | j j |"),
        (19, "a b | c d e f | g g g | h h | j j |"),
        (15, "a b | c d e f | g g g | j |"),
        (14, "a b | c d e f | g g g |"),
        (12, "a | c d e f | g g g |"),
        (10, "c d e f | g g g |"),
        (8, "e f | g g g |"),
    ],
)
def test_cuts_descriptions_then_passage_then_question(tiny_lm, limit, expected):
    contexts = build(tiny_lm, question("c d e f", ["g g g"], passage="a b"), DESCRIBED, limit)
    assert spelled(tiny_lm, contexts) == expected
    assert contexts.question_cut.tolist() == [limit < 10]


@pytest.mark.parametrize(("each", "expected"), [(1, "c | g | h | j |"), (0, "c | g |")])
def test_limits_each_description(tiny_lm, each, expected):
    contexts = build(tiny_lm, question("c", ["g"]), DESCRIBED, max_description_tokens=each)
    assert spelled(tiny_lm, contexts) == expected


def test_a_choice_that_cannot_fit_is_cut_and_counted(tiny_lm, capsys):
    contexts = build(tiny_lm, question("c d e", ["g g g g g"]), BARE, 8)
    assert spelled(tiny_lm, contexts) == "d e | g g g |"
    assert "1 of 1 choices are cut" in capsys.readouterr().err


def test_refuses_a_limit_beyond_the_models(tiny_lm):
    with pytest.raises(KegclError, match=r"context\.max_tokens: .* takes 128 tokens at most"):
        build(tiny_lm, question("c", ["g"]), BARE, 129)


@pytest.mark.slow
@pytest.mark.parametrize(
    "lm",
    [
        "sentence-transformers/all-MiniLM-L6-v2",
        "FacebookAI/roberta-base",
        "distilbert/distilbert-base-uncased",
    ],
)
def test_follows_each_tokenizers_own_pair_format(lm):
    tokenizer = AutoTokenizer.from_pretrained(lm)
    expected = tokenizer("Where is the café?", "Down town")
    contexts = build(lm, question("Where is the café?", ["Down town"]), BARE)
    assert contexts.input_ids[0].tolist() == expected["input_ids"]
    types = expected.get("token_type_ids", [0] * len(expected["input_ids"]))
    assert contexts.token_type_ids[0].tolist() == types

    typed = build(lm, question(f"Is {tokenizer.sep_token} a word?", ["yes"]), BARE)
    separators = expected["input_ids"].count(tokenizer.sep_token_id)
    assert typed.input_ids[0].tolist().count(tokenizer.sep_token_id) == separators
