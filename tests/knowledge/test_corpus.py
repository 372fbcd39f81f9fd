"""Reading a corpus, and searching it."""

import zlib

import bm25s
import numpy as np
import pyarrow as pa
import pytest

from kegcl.errors import KegclError
from kegcl.knowledge import _corpus
from kegcl.knowledge._corpus import Corpus
from kegcl.knowledge._kernels import nearest_signs
from kegcl.knowledge._linking.word_index import WordIndex, index_words, text_terms
from kegcl.knowledge._sources.corpora import read_corpus
from tests.factories import SAMPLE, write_files

BEES = ["Bees make honey, e.g. in a hive that Dr. Lee keeps behind her house.", "Cows give milk."]


class Bags:
    """The sum of a random vector for each term."""

    width = 256

    def encode(self, texts, **_):
        def vector(term):
            return np.random.default_rng(zlib.crc32(term.encode())).normal(size=self.width)

        sums = np.array([sum(map(vector, text_terms(text))) for text in texts], np.float32)
        return sums / np.linalg.norm(sums, axis=1, keepdims=True)


@pytest.mark.parametrize(
    "files",
    [
        {"a.txt": "\n".join(BEES)},
        {"a.txt": "\ufeff\r\n" + "\r\n\r\n".join(f'"{each}" ' for each in [*BEES, BEES[0]])},
        {"a.md": "".join(f"- {each}\n" for each in BEES) + "\n---\n"},
        {
            "a.txt": "Bees make honey, e.g. in a hive that Dr. Lee\n"
            "keeps behind her house. Cows give milk.\n"
        },
        {"a.csv": f'Facts\nid;Text\n1;{BEES[0]}\n;\n2;"{BEES[1]}"\n'},
        {"a.csv": f'sentence\n"{BEES[0]}"\n{BEES[1]}\n'},
        {"a.jsonl": f'{{"title": "Farms", "contents": "{" ".join(BEES)}"}}\n'},
        {"a.txt": BEES[0], "more/b.txt": BEES[1], ".DS_Store": b"\xff"},
    ],
)
def test_sentences_are_the_same_however_they_are_saved(files, tmp_path):
    assert [each.text for each in read_corpus([write_files(tmp_path, files)])] == BEES


def test_lines_without_full_stops_stay_apart_and_each_has_its_place(tmp_path):
    lines = [
        "a bee is a kind of insect that lives in a hive",
        "a cow is a kind of animal that gives us milk",
    ]
    found = read_corpus(
        [write_files(tmp_path, {"sub/a.txt": "\n" + "\n".join(lines) + "\n\n" + "word " * 200})]
    )
    assert [(each.text, each.source) for each in found[:2]] == [
        (lines[0], "sub/a.txt:2"),
        (lines[1], "sub/a.txt:3"),
    ]
    assert [len(each.text.split()) for each in found[2:]] == [120, 80]


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"a.txt": b"Fine.\n\xff\n"}, "a.txt:2: not UTF-8"),
        ({"a.csv": "id,note\n1,Bees.\n"}, "a.csv:1: no column 'text'"),
        ({"a.pdf": "%PDF"}, "save it as plain text"),
        ({"a.txt": "\n...\n"}, "holds no sentence"),
        ({"a.txt": "Fine.\n\n" + "a. " * 400_000}, "a.txt:3: the paragraph is over the limit"),
    ],
)
def test_a_fault_is_named_with_its_place(files, message, tmp_path):
    with pytest.raises(KegclError, match=message):
        read_corpus([write_files(tmp_path, files)])


def test_word_scores_are_those_of_bm25s():
    texts = [each.text for each in read_corpus([SAMPLE / "corpus.txt"])]
    index, theirs = (
        WordIndex(*index_words(pa.chunked_array([texts])), len(texts)),
        bm25s.BM25(k1=1.2),
    )
    theirs.index(list(map(text_terms, texts)), show_progress=False)
    assert text_terms("Are the Cheeses made of café milk?") == ["cheese", "make", "cafe", "milk"]
    for query in ("What is cheese made of?", "people drink water", "comet"):
        expected, (matched, shares) = theirs.get_scores(text_terms(query)), index.shares(query)
        assert matched.tolist() == np.flatnonzero(expected).tolist()
        np.testing.assert_allclose(
            shares / shares.max(), expected[matched] / expected.max(), rtol=1e-5
        )
        assert shares.max() < 1


@pytest.mark.parametrize("count", [1, 7, 500])
def test_nearest_signs_are_those_of_a_sort(count):
    signs = np.random.default_rng(0).integers(0, 2**64, (200, 3), np.uint64)
    order = np.argsort(np.bitwise_count(signs ^ signs[5]).sum(axis=1), kind="stable")
    assert nearest_signs(signs, signs[5], count).tolist() == sorted(order[:count])


def test_a_stored_corpus_finds_the_same_when_it_is_searched_as_a_large_one(tmp_path, monkeypatch):
    Corpus.of(read_corpus([SAMPLE / "corpus.txt"]), Bags()).save(tmp_path)
    corpus, query = Corpus.load(tmp_path), "Which drink is made from grapes?"
    exact = corpus.search(query, (vector := Bags().encode([query])[0]), 2)
    assert corpus.take(exact.rows)[0] == ("Wine is made from the juice of grapes.", "corpus.txt", 4)
    for name, value in (("_FEW", 20), ("_BY_SIGNS", 3), ("_BY_WORDS", 3)):
        monkeypatch.setattr(_corpus, name, value)
    np.testing.assert_allclose(corpus.search(query, vector, 2), exact, rtol=1e-5)
    assert corpus.search("unknown", vector, 1).rows == exact.rows[:1]  # by its vector alone
