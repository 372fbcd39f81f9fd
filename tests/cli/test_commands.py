"""`kegcl ask` and `kegcl inspect`."""

import json
import shutil
import subprocess
import sys

import pytest

from tests.commands import kegcl_in

FISH = ["Where do fish live?", "-c", "river", "-c", "desert"]


def test_help_imports_nothing_heavy():
    script = (
        "import sys; from kegcl.cli.main import app; app(['ask', '--help'], standalone_mode=False);"
        "print('heavy:', *{'torch', 'spacy', 'numpy', 'pyarrow', 'scipy'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).endswith("heavy:\n")


def test_ask_prints_what_the_api_gives(sample_run, sample_model):
    expected = sample_model.explain("Where do fish live?", ["river", "desert"], concept="fish")
    arguments = ["ask", *FISH, "--concept", "fish"]
    content = json.loads(kegcl_in(sample_run, *arguments, "--json").stdout)
    assert content["answer"]["text"] == expected.answer.text
    assert content["definition"]["headword"] == "fish"
    for at, choice in enumerate(content["choices"]):
        assert choice["probability"] == pytest.approx(expected.answer.probabilities[at], abs=1e-5)
        assert [path["text"] for path in choice["paths"]] == list(map(str, expected.paths[at]))

    result = kegcl_in(sample_run, *arguments)
    assert result.stderr.startswith("note: not in the graph: 'live'\n")
    assert result.stderr.count("\n") == 2 - expected.is_supported
    for part in (
        f"▶ {expected.answer.label}  {expected.answer.text}",
        *(f"{each:.1%}" for each in expected.answer.probabilities),
        *map(str, expected.paths[expected.answer.index]),
        f"fish: {expected.evidence.definition.text}",
    ):
        assert part in result.stdout


def test_inspect_needs_no_stage_and_agrees_with_the_model(sample_run, tmp_path):
    shutil.copy(sample_run / "params.yaml", tmp_path)
    found = json.loads(kegcl_in(tmp_path, "inspect", *FISH, "--json").stdout)
    assert {"text": "fish", "start": 9, "end": 13, "concepts": ["fish"]} in found["spans"]
    assert {"concept": "river", "type": "answer"} in found["choices"][0]["nodes"]
    assert [path.name for path in tmp_path.iterdir()] == ["params.yaml"]
    by_model = kegcl_in(tmp_path, "inspect", *FISH, "--json", "--model", sample_run / "data/model")
    assert json.loads(by_model.stdout) == found


@pytest.mark.parametrize("command", ["ask", "inspect"])
def test_text_stays_text_in_a_terminal(sample_run, command):
    hostile = "[bold]{x}\x1b[2J\x07\u202e 猫"
    result = kegcl_in(sample_run, command, hostile, "-c", hostile, "-c", "b", "--concept", hostile)
    assert result.stdout.count(r"[bold]{x}\x1b[2J\x07\u202e 猫") >= 2
    assert "was not used" in result.stderr
    assert not set(result.output) & set("\x1b\x07\u202e")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["ask", *FISH], "holds no trained model"),
        (["ask", "?", "-c", "a"], "needs 2 to 100 choices, found 1"),
        (["ask", *FISH, "--html", "params.yaml"], "must end in .html"),
        (["inspect", *FISH], "run this in a project, or pass --model"),
        (["report"], "no such file; `dvc repro` makes it"),
    ],
)
def test_refusal_is_one_line(tmp_path, arguments, message):
    result = kegcl_in(tmp_path, *arguments)
    assert (result.exit_code, result.stdout, result.stderr.count("\n")) == (1, "", 1)
    assert message in result.stderr
