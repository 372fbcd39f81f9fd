import pytest
from hypothesis import given
from hypothesis import strategies as st
from transformers import AutoTokenizer

from kegcl.errors import KegclError
from kegcl.params import ContextParams
from kegcl.qa._data.contexts import StatedFact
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


MILK = question("Made of?", ["milk", "wet clay"], passage="On cheese.")
NOTES = Description(
    "q", Definition("", "", "", "A food."), [Definition("", "", "", "A drink"), None]
)
FACTS = [[StatedFact(7, "cheese made of")], []]


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, "On cheese.\nMade of?\nmilk\nA food.\ncheese made of\nA drink\n"),
        ({"_unseparated": True}, "On cheese.Made of?milkA food.cheese made ofA drink"),
        ({"layout": "packed"}, " On cheese. A food. Q: Made of? A: milk. cheese made of. A drink."),
    ],
)
def test_a_decoder_reads_separated_parts(tiny_decoder, options, expected):
    params = ContextParams(max_tokens=128, max_description_tokens=32, facts=1)
    contexts = ContextBuilder(tiny_decoder, params, **options).build([MILK], [NOTES], FACTS)
    ids, decode = contexts.input_ids[0], AutoTokenizer.from_pretrained(tiny_decoder).decode
    assert decode(ids) == expected
    assert decode(ids[contexts.stated_edges[0] == 7]).strip(". \n") == "cheese made of"


@pytest.fixture(scope="module")
def packed_builders(tiny_lm):
    limits = (ContextParams(max_tokens=at, max_description_tokens=6, facts=1) for at in (8, 13, 30))
    return {each.max_tokens: ContextBuilder(tiny_lm, each, layout="packed") for each in limits}


_LENGTH = st.integers(0, 14)


@given(
    _LENGTH,
    st.integers(1, 14),
    _LENGTH,
    st.lists(st.tuples(_LENGTH, _LENGTH), min_size=2, max_size=4),
)
def test_packed_choices_share_one_question_and_each_fits(packed_builders, passage, stem, note, own):
    asked = question("c " * stem, ["g " * length for length, _ in own], passage="b " * passage)
    described = Description("q", Definition("", "", "", "h " * note), [None] * len(own))
    facts = [[StatedFact(0, "j " * length)] for _, length in own]
    for limit, builder in packed_builders.items():
        contexts = builder.build([asked], [described], facts)
        ids, types = contexts.input_ids, contexts.token_type_ids
        shared = ids.where(types.values == 0)
        assert len({tuple(shared[at]) for at in range(len(own))}) == 1
        assert (shared.lengths < ids.lengths).all()
        assert ids.lengths.max() <= limit
        if stem + max(length for length, _ in own) + 6 <= limit:
            assert not contexts.question_cut.any()
