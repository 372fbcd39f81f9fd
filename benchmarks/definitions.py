"""How many of 100 definitions drawn from the last run's dev questions are wrong.

definition_labels.json holds model-written verdicts, by a checksum of question, phrase and gloss. A
definition is wrong unless it is a sense that the defined word can have in that phrase and question.
Definitions that have no verdict yet are printed with their keys, to be judged and added there.
"""

import hashlib
import json
import random
from pathlib import Path

from kegcl import paths
from kegcl.qa._data.descriptions import load_descriptions
from kegcl.qa._data.questions import load_questions

_LABELS, _DRAWN = Path(__file__).with_name("definition_labels.json"), 100


def main() -> None:
    labels = json.loads(_LABELS.read_bytes())
    pairs = zip(load_questions(paths.QUESTIONS), load_descriptions(paths.DESCRIPTIONS), strict=True)
    places = [
        (question, definition)
        for question, description in pairs
        if question.split == "dev"
        for definition in (description.question, *description.choices)
    ]
    random.Random(0).shuffle(places)
    drawn = [(question, definition) for question, definition in places if definition][:_DRAWN]
    right = wrong = 0
    for question, definition in drawn:
        judged = json.dumps([question.id, definition.phrase, definition.text])
        key = hashlib.sha256(judged.encode()).hexdigest()[:10]
        right, wrong = right + (key in labels["right"]), wrong + (key in labels["wrong"])
        if key not in labels["right"] + labels["wrong"]:
            print(f"{key} {question.text} [{definition.phrase}] {definition.text}")
    print(f"{wrong} wrong, {right} right and {len(drawn) - right - wrong} not yet judged.")


if __name__ == "__main__":
    main()
