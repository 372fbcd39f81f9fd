import pytest
import spacy

from kegcl.errors import KegclError
from kegcl.knowledge.grounding import ConceptMatcher
from kegcl.knowledge.words import WordSplitter

CONCEPTS = [
    *("door", "revolving_door", "mouse", "playing_game", "ride_bike", "t_shirt", "café", "above"),
    *("dog's_bowl", "vitamin_a", "hot_dog", "go_to_the_store", "a_b_c_d_e_f_g", "b_c_d_e_f"),
]


def find(splitter, text, rescue=False):
    matcher = ConceptMatcher(CONCEPTS, splitter, max_ngram=5)
    (mentions,) = matcher.find([text], rescue_stop_words=rescue)
    return [(CONCEPTS[concept], text[start:end]) for concept, start, end in mentions]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("A Revolving  Door?", [("revolving_door", "Revolving  Door"), ("door", "Door")]),
        ("Three MICE", [("mouse", "MICE")]),
        ("She played the games", [("playing_game", "played the games")]),
        ("riding his bike", [("ride_bike", "riding his bike")]),
        ("a T-shirt", [("t_shirt", "T-shirt")]),
        ("in the Café.", [("café", "Café")]),
        ("the dog\u2019s bowl", [("dog's_bowl", "dog\u2019s bowl")]),
        ("vitamin A", [("vitamin_a", "vitamin A")]),
        ("going to a store", [("go_to_the_store", "going to a store")]),
        ("It is hot. Dogs pant.", []),
        ("a b c d e f g", [("b_c_d_e_f", "b c d e f"), ("a_b_c_d_e_f_g", "b c d e f g")]),
        ("", []),
    ],
)
def test_finds_concepts_with_their_spans(splitter, text, expected):
    assert find(splitter, text) == expected


def test_stop_words_count_only_to_rescue_an_empty_text(splitter):
    assert find(splitter, "above") == []
    assert find(splitter, "above", rescue=True) == [("above", "above")]
    assert find(splitter, "above the door", rescue=True) == [("door", "door")]


def test_a_named_pipeline_supplies_the_lemmas(tmp_path, splitter):
    nlp = spacy.blank("en")
    nlp.add_pipe("attribute_ruler").add([[{"LOWER": "meeces"}]], {"LEMMA": "mouse"})
    nlp.to_disk(tmp_path)
    assert find(splitter, "meeces") == []
    assert find(WordSplitter(str(tmp_path)), "meeces") == [("mouse", "meeces")]


def test_missing_pipeline_names_the_parameter():
    with pytest.raises(KegclError, match=r"ground\.spacy_pipeline: en_nothing"):
        WordSplitter("en_nothing")


def test_en_core_web_sm_grounds_by_lemmas_in_context():
    pytest.importorskip("en_core_web_sm")
    trained = WordSplitter("en_core_web_sm")
    assert find(trained, "She rode her bike") == [("ride_bike", "rode her bike")]
    (words,) = trained.split(["He saw a saw."])
    assert [word.lemma for word in words] == ["he", "see", "a", "saw"]


def test_words_keep_their_places_around_a_long_run_of_symbols(splitter):
    (words,) = splitter.split(["cats" + "😀(" * 4000 + "dog ran"])
    assert [word[:4] for word in words] == [
        ("cats", "cat", 0, 4),
        ("dog", "dog", 8004, 8007),
        ("ran", "run", 8008, 8011),
    ]
