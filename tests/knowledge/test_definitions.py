import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kegcl.errors import KegclError
from kegcl.knowledge._linking.definitions import EntryFinder
from kegcl.knowledge._sources.glossaries import read_glossary
from kegcl.knowledge._sources.wiktionary import read_wiktionary
from kegcl.knowledge.glossary import Glossary, write_glossary
from kegcl.qa._data.groundings import Grounding
from kegcl.qa._prepare.describing import Describer
from kegcl.text._sentences import SentenceEncoder
from tests.factories import CASES, graph_of, question


def entry(word, *senses, lang_code="en"):
    senses = [{"glosses": [sense]} if isinstance(sense, str) else sense for sense in senses]
    return {"word": word, "lang_code": lang_code, "senses": senses}


def pointer(word, kind="form_of"):
    return {"glosses": [f"form of {word}"], kind: [{"word": word}]}


ENTRIES = [
    entry("glass", "Verre.", lang_code="fr"),
    entry("glass", "Clear things:", {}, {"glosses": ["Clear things:", "A cup."]}),
    {"title": "glas", "redirect": "glass"},
    entry("mouse", " A\u00a0rodent."),
    entry("glass", "To glaze."),
    entry("mice", pointer("mouse")),
    entry("colour", pointer("nothing"), pointer("color", "alt_of")),
    entry("color", pointer("colour", "alt_of"), "A hue."),
    entry("ping", pointer("pong")),
    entry("pong", pointer("ping")),
    entry("New York", "A city."),
    entry("ice cream", "A dessert."),
    entry("cream", "Milk fat."),
]


def load(tmp_path, lines):
    (tmp_path / "dump.jsonl").write_text("".join(f"{json.dumps(line)}\n" for line in lines))
    write_glossary(tmp_path / "glossary.parquet", read_wiktionary(tmp_path / "dump.jsonl"))
    return Glossary(tmp_path / "glossary.parquet")


@pytest.mark.parametrize(
    ("phrase", "rule", "headword", "glosses"),
    [
        ("Glass.", "phrase", "glass", ["A cup.", "To glaze."]),
        ("mice", "phrase", "mouse", ["A rodent."]),
        ("colour", "phrase", "color", ["A hue."]),
        ("an ice cream", "phrase", "ice cream", ["A dessert."]),
        ("new york", "capitalised", "New York", ["A city."]),
        ("ice creams", "lemma", "ice cream", ["A dessert."]),
        ("a tall glass of cream", "head_word", "glass", ["A cup.", "To glaze."]),
        ("sour creams", "head_word", "cream", ["Milk fat."]),
    ],
)
def test_first_matching_rule_gives_the_senses(tmp_path, splitter, phrase, rule, headword, glosses):
    found = EntryFinder([phrase], [load(tmp_path, ENTRIES)], splitter).phrase_or_head_word(phrase)
    assert found.rule == rule
    assert [sense[:2] for sense in found.senses] == [(headword, gloss) for gloss in glosses]


def test_cycles_and_unknown_words_have_no_entry(tmp_path, splitter):
    phrases = ["ping", "zebra", "?!"]
    finder = EntryFinder(phrases, [load(tmp_path, ENTRIES)], splitter)
    assert list(map(finder.phrase_or_head_word, phrases)) == [None] * 3


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ({"word": "cat"}, "dump.jsonl:2: the entry has no 'lang_code' field"),
        (entry("cat", {"glosses": "A pet."}), "dump.jsonl:2: .*'glosses' must be a list"),
        (entry(7, "Seven."), "dump.jsonl:2: .*expected text"),
        (["cat"], "dump.jsonl:2: expected one JSON object"),
    ],
)
def test_faults_name_their_line_and_leave_no_file(tmp_path, line, message):
    with pytest.raises(KegclError, match=message):
        load(tmp_path, [entry("dog", "A pet."), line])
    assert [path.name for path in tmp_path.iterdir()] == ["dump.jsonl"]


def test_dump_without_english_is_refused(tmp_path):
    with pytest.raises(KegclError, match="no English definition"):
        load(tmp_path, ENTRIES[:1])


def test_cut_is_noticed_within_another_language(tmp_path):
    (tmp_path / "dump.jsonl").write_text("\n".join(map(json.dumps, ENTRIES[::-1]))[:-5])
    with pytest.raises(KegclError, match=f"dump.jsonl:{len(ENTRIES)}: expected one whole"):
        list(read_wiktionary(tmp_path / "dump.jsonl"))


CODE = st.sampled_from(["en", "EN", "enm", "fr"])
GLOSS = st.sampled_from(["Été.", '"lang_code": "en"', '"lang_code": "fr"}'])


@given(st.lists(st.tuples(CODE, CODE, GLOSS), max_size=8), st.sampled_from([":", " : "]))
def test_skipping_other_languages_unparsed_loses_no_english(tmp_path_factory, cases, colon):
    cases = [("en", "fr", "First."), *cases]
    records = [
        {"translations": [{"lang_code": nested}]} | entry("word", gloss, lang_code=code)
        for code, nested, gloss in cases
    ]
    path = tmp_path_factory.mktemp("case") / "dump.jsonl"
    path.write_text("".join(json.dumps(each, separators=(",", colon)) + "\n" for each in records))
    expected = [gloss for code, _, gloss in cases if code.lower() == "en"]
    assert [sense.gloss for sense in read_wiktionary(path)] == expected


def defined(tmp_path, splitter, source, encoder, text, choice, graph=(("a", "is", "b"),)):
    write_glossary(tmp_path / "store", read_glossary(source))
    describer = Describer(
        graph_of(graph),
        [Glossary(tmp_path / "store")],
        splitter,
        use_question_concept=True,
        sense_encoder=encoder,
        in_context=True,
    )
    (found,) = describer.describe([question(text, [choice])], [Grounding("q", [], [[]])])
    return found.choices[0] and found.choices[0].text


@pytest.mark.parametrize(
    ("name", "phrase", "words"),
    [
        ("letter-case.csv", "CO", "poisonous gas"),
        ("letter-case.csv", "Co", "metal"),
        ("letter-case.csv", "C#", "with a garbage"),
        ("letter-case.csv", "writing C#.", "with a garbage"),
        ("letter-case.csv", "c", "without one"),
        ("wiktextract.jsonl", "glimmet", "young newt"),
        ("wiktextract.jsonl", "zpo", "zonal post office"),
        ("wiktextract.jsonl", "very smart", "Quick to learn"),
        ("wiktextract.jsonl", "to smart", "sharp pain"),
        ("wiktextract.jsonl", "ruined", "for good"),
        ("wiktextract.jsonl", "the ruins", "fallen building"),
        ("wiktextract.jsonl", "AIDS", "disease"),
        ("wiktextract.jsonl", "Aids", "Help"),
        ("wiktextract.jsonl", "C#", "programming"),
    ],
)
def test_spelling_and_grammar_choose_the_entry(tmp_path, splitter, tiny_lm, name, phrase, words):
    encoder = SentenceEncoder(tiny_lm, device="cpu")
    assert words in defined(tmp_path, splitter, CASES / "glossaries" / name, encoder, "?", phrase)


class Topics:
    """Words about water share one direction, and every other word has its own."""

    def _word_vectors(self, words):
        names = ["water" if each in ("river", "stream", "otter") else each for each in words]
        return np.eye(512, dtype=np.float32)[[sum(map(ord, name * 3)) % 512 for name in names]]


@pytest.mark.parametrize(
    ("choice", "neighbour", "gloss"),
    [
        ("bank", "coin", "A lender."),
        ("river bank", "coin", "A stream."),
        ("bank", "otter", "A stream."),
    ],
)
def test_the_phrase_and_the_graph_choose_the_sense(tmp_path, splitter, choice, neighbour, gloss):
    (source := tmp_path / "terms.csv").write_text("bank,A lender.\nbank,A stream.\n")
    graph = [("bank", "near", neighbour)]
    assert defined(tmp_path, splitter, source, Topics(), "?", choice, graph) == gloss
