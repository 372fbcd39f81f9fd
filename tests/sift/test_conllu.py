import re

import pytest

from kegcl.errors import InputError
from kegcl.sift._graphs.conllu import read_conllu
from tests.factories import write_files

SENTENCE = """# sent_id = one
# text = Sue won't go, Al zum
1 Sue _ _ _ _ 4 nsubj 4:nsubj _
2-3 won't _ _ _ _ _ _ _ _
2 wo _ _ _ _ 4 aux 4:aux _
3 n't _ _ _ _ 4 advmod 4:advmod _
4 go _ _ _ _ 0 root 0:root SpaceAfter=No
5 , _ _ _ _ 6 punct 6.1:punct _
6 Al _ _ _ _ 4 conj 6.1:nsubj|4:obl:with _
6.1 go _ _ _ _ _ _ 4:conj _
7-8 zum _ _ _ _ _ _ _ _
7 zu _ _ _ _ 8 case 8:case _
8 dem _ _ _ _ 6 orphan 6.1:obl _
"""
TABBED = re.sub(r"(?m)^\d.*", lambda row: row[0].replace(" ", "\t"), SENTENCE)


@pytest.fixture
def read(tmp_path):
    def run(text, **options):
        return list(read_conllu(write_files(tmp_path, {"a.conllu": text}) / "a.conllu", **options))

    return run


def test_tree_with_multiword_tokens(read):
    (parse,) = read(TABBED)
    assert parse.words == ["Sue", "wo", "n't", "go", ",", "Al", "zum", "zum"]
    assert [arc.head for arc in parse.arcs] == [3, 3, 3, 5, 3, 7, 5]
    assert (parse.id, parse.tops, parse.arcs[0]) == ("one", [3], (3, 0, "nsubj"))


def test_enhanced_graph_with_an_empty_node(read):
    (parse,) = read(TABBED, enhanced=True)
    assert parse.words[5:8] == ["Al", "", "zum"]
    assert parse.arcs[4:7] == [(6, 5, "nsubj"), (3, 5, "obl:with"), (3, 6, "conj")]


def test_files_as_users_save_them(read):
    without_text = re.sub("# text.*\n", "", TABBED)
    saved = f"\ufeff# A title\n\n{TABBED} \n\n{without_text.rstrip()}".replace("\n", "\r\n")
    assert read(saved) == 2 * read(TABBED)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (SENTENCE, ":3: expected 10 fields with tabs"),
        (TABBED.replace("= Sue", "= Sam"), ":3: the token 'Sue' is not next in the text"),
        (
            TABBED.replace("Al zum", "Al zum Essen"),
            "the text goes on after the last token: 'Essen'",
        ),
        (TABBED.replace("\t6\torphan", "\t9\torphan"), ":13: the head '9' is no word"),
        (TABBED + TABBED, ":16: expected word 9, got 1; is a blank line missing?"),
        (TABBED[: TABBED.index("8\tdem")], ":12: the sentence ends before its word 8"),
        (TABBED.replace("1\tSue", "one\tSue"), ":3: expected a word's number"),
    ],
)
def test_a_fault_names_its_line(read, text, message):
    with pytest.raises(InputError, match=re.escape(message)):
        read(text)


def test_ewt_has_its_published_size(real_data):
    path = real_data / "ud/en_ewt-ud-dev.conllu"
    parses = list(read_conllu(path))
    assert (len(parses), sum(len(each.spans) for each in parses)) == (2001, 25147)
    assert all(len(each.arcs) == len(each.spans) - 1 for each in parses)
    assert sum(len(each.arcs) for each in read_conllu(path, enhanced=True)) > 25147 - 2001
