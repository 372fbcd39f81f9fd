import numpy as np

from benchmarks.mistakes import mistakes
from benchmarks.swapped_questions import swapped
from kegcl.qa._data.predictions import Prediction
from tests.factories import graph_of, question

GRAPH = graph_of(
    [
        ("revolving_door", "AtLocation", "bank"),
        ("shopping_mall", "HasA", "revolving_door"),
        ("library", "HasA", "book"),
    ]
)
CHOICES = ["a bank", "Shopping Mall", "library", "moon"]


def scored(answer, taken, concept="revolving door"):
    return Prediction(question("Where?", CHOICES, concept=concept), np.eye(4)[taken], answer)


def test_mistakes_are_sorted_by_edges_to_the_key_concept_in_either_direction():
    predictions = [
        scored(0, 0),
        scored(0, 1),
        *[scored(1, 2)] * 2,
        *[scored(3, 0)] * 3,
        *[scored(2, 3)] * 2,
        scored(0, 1, concept=None),
        scored(0, 1, concept="unknown"),
    ]
    assert mistakes(GRAPH, predictions) == {
        "both are linked": 1,
        "only the answer is linked": 2,
        "only the wrong choice is linked": 3,
        "neither is linked": 4,
    }


def test_swapping_gives_every_question_another_text_and_keeps_its_answer():
    questions = [
        question(f"Text {at}?", [f"wrong {at}", f"right {at}"], id=str(at)) for at in range(7)
    ]
    for seed in range(5):
        rows = swapped(questions, {each.id: 1 for each in questions}, seed)
        assert sorted(row["question"] for row in rows) == [each.text for each in questions]
        assert sorted(row["choices"] for row in rows) == sorted(list(q.choices) for q in questions)
        for row in rows:
            assert row["answer"] == row["choices"][1]
            assert row["question"] != f"Text {row['answer'][-1]}?"
