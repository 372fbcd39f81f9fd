"""Preprocessing time and training memory with ten times CommonsenseQA's questions."""

import json
import random
from pathlib import Path

import typer

from benchmarks._processes import new_project, run_module, total
from benchmarks.pipeline import PREPROCESSING
from kegcl.presets import load_preset
from kegcl.qa._data.questions import Question
from kegcl.qa._reading.datasets import read_dataset


def main(data: Path, folder: Path, times: int = 10, max_nodes: int = 200) -> None:
    real, answers = read_dataset("csqa", data / "csqa", load_preset("csqa").questions)
    totals = []
    for copies in (1, times):
        sources = {
            "questions": "questions.jsonl",
            "conceptnet": str(data.resolve() / "conceptnet/assertions-en.csv.gz"),
            "wiktionary": str(data.resolve() / "wiktionary/wiktionary-en.jsonl.gz"),
        }
        changes = {"dataset": "custom", "sources": sources, "retrieve": {"max_nodes": max_nodes}}
        project = new_project(folder / f"questions-{copies}", changes)
        _generate(project / "questions.jsonl", real, answers, copies)
        totals.append(total(run_module(f"stages.{stage}", project) for stage in PREPROCESSING))
        print(f"{copies * len(real):,} questions, {len(real):,} real: preprocessing {totals[-1]}")
    training = run_module("benchmarks.full_size._short_training", project)
    print(
        f"{totals[1].seconds / totals[0].seconds:.1f} times as long\n"
        f"building an epoch's batches and training on 10: {training.gigabytes:.2f} GB"
    )


def _generate(path: Path, real: list[Question], answers: dict[str, int], copies: int) -> None:
    """Each copy has two words and its wrong choices from elsewhere, so that no work is shared."""
    chance = random.Random(0)
    words = [word for question in real for word in question.text.split()]
    choices = [choice for question in real for choice in question.choices]
    with path.open("w", encoding="utf-8") as file:
        for copy in range(copies):
            for question in real:
                text, options = question.text.split(), question.choices
                answer = answers[question.id]
                if copy:
                    for at in chance.sample(range(len(text)), 2):
                        text[at] = chance.choice(words)
                    options = chance.choices(choices, k=len(options))
                    options[answer] = question.choices[answer]
                record = {
                    "question": " ".join(text),
                    "question_concept": question.concept,
                    "choices": options,
                    "answer": question.labels[answer],
                }
                file.write(json.dumps(record) + "\n")


if __name__ == "__main__":
    typer.run(main)
