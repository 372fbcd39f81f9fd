from pathlib import Path

import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st

from kegcl.errors import KegclError
from kegcl.knowledge._linking.grounding import ConceptMatcher
from kegcl.knowledge._linking.lexicon import english_lexicon
from kegcl.knowledge._linking.words import WordSplitter
from kegcl.knowledge._sources.graph_names import concept_names
from kegcl.knowledge._sources.graphs import read_graph
from kegcl.knowledge.terms import normalize_term
from tests.factories import CASES, KEEP_ALL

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


def grounded(splitter, concepts, text, max_ngram=5):
    matcher = ConceptMatcher(concepts, splitter, max_ngram=max_ngram)
    (mentions,) = matcher.find([text], rescue_stop_words=False)
    return {concepts[each.concept] for each in mentions}


def test_a_name_grounds_whatever_its_punctuation(splitter):
    path = CASES / "grounding/punctuation.tsv"
    concepts = read_graph(path, KEEP_ALL).concepts
    for name in (line.split("\t")[0] for line in path.read_text("utf-8").splitlines()[1:]):
        for text in (f"Is {name} here?", f"I like {name}.", f'"{name}", she said'):
            assert grounded(splitter, concepts, text) == {normalize_term(name)}, text


PIECE = st.sampled_from(
    [*["x", "y7", "é", "猫", "the", "A", "St", "don't"], *" -_.,:!?'&+#/()$\u2013"]
)


@given(st.lists(PIECE, max_size=14).map(lambda pieces: "".join(["zq", *pieces])))
def test_any_name_grounds_as_it_is_typed(splitter, name):
    (concept,) = concept_names([name], Path())
    assert grounded(splitter, [concept], f"Is {name} here?", max_ngram=1) == {concept}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Why do leaves turn brown?", "leaf"),
        ("Firefighters save lives", "life live"),
        ("The fern is dying", "die"),
        ("Where do moles live?", "live"),
        ("What do calves feed on?", "feed"),
        ("Pick a number", "number"),
        ("Limes are rich in vitamin C.", "vitamin_c c"),
        ("Carrots hold vitamin A.", "vitamin_a"),
        ("He caught hepatitis B.", "hepatitis_b"),
        ("Which vitamin is in limes? Is AI useful?", ""),
        ("Show your id", "id"),
        ("She writes C# at work", "c#"),
        ("He flew to St. Louis", "st_louis"),
        ("made in the U.S. today", "u.s"),
        ("Soup comes in a can", "can"),
        ("Who reads a will?", "will"),
        ("My back aches", "back"),
        ("It rains in May", "may"),
        ("May is warm", "may"),
        ("Open the tin can, and her last will", "can will"),
        ("A big dog can swim", ""),
        ("eight or seven", "eight seven"),
        ("Can fish swim? Who sings? I can't, and you may not.", ""),
        ("What does the WHO do?", "who"),
        ("a hot\u2011dog, an x\u2013ray and a cafe", "hot_dog x_ray café"),
        ("Who directed Blue Harbour (film)?", "blue_harbour_(film)"),
        (
            "Who wrote The Lamp at the End of the Long Winter Road?",
            "lamp_at_end_of_long_winter_road",
        ),
        ("Is AIDS rare?", "AIDS"),
        ("hearing aids", "aid"),
        ("CO is a gas", "CO"),
        ("Is Co a metal?", "Co"),
    ],
)
def test_grounds_all_that_is_meant_and_nothing_else(splitter, text, expected):
    concepts = read_graph(CASES / "grounding/words.tsv", KEEP_ALL).concepts
    assert grounded(splitter, concepts, text) == set(expected.split())


def test_max_ngram_bounds_inexact_matches_alone(splitter):
    concepts = ["big_red_dog"]
    assert grounded(splitter, concepts, "a big red dog", max_ngram=2)
    assert grounded(splitter, concepts, "big red dogs", max_ngram=3)
    assert not grounded(splitter, concepts, "big red dogs", max_ngram=2)


@pytest.mark.parametrize(
    "case",
    [
        *("axes ax axis axe", "saw see", "hoping hope", "hopping hop", "singing sing"),
        *("singed singe", "planes plane", "caves cave", "firemen fireman", "warmer warm"),
        *("legs leg", "does do", "exoplanets exoplanet", "news", "seed", "boss", "broker", "omen"),
        *("bacteria bacterium", "algae alga", "lower low", "apps app", "cds cd", "species"),
        *("fielder", "setter", "surfacer"),
    ],
)
def test_lemmas_are_all_true_ones(case):
    assert english_lexicon().lemmas(case.split()[0]) == set(case.split())


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Is B- rare?", "b-"),
        ("B is not -40", "b -40 40"),
        ("pages 30-40", "40"),
        ("a book shelf", "bookshelf"),
        ("the leg ends, and the body works", ""),
    ],
)
def test_signs_and_compounds(splitter, text, expected):
    concepts = concept_names(["B", "B-", "40", "-40", "bookshelf", "legend", "bodywork"], Path())
    assert grounded(splitter, concepts, text) == set(expected.split())
