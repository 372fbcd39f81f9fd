"""The docs' Python examples run, their links lead somewhere, and the reference is current."""

import logging
import re
import shutil
import tarfile

import pytest

from kegcl import presets
from kegcl._io.param_files import with_changes
from tests.factories import SAMPLE, tiny_changes
from tests.imports import ROOT
from tools import api_reference

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def examples(page):
    return re.findall(r"(?ms)^```python\n(.*?)^```", page.read_text("utf-8"))


@pytest.mark.parametrize("page", [each for each in PAGES if examples(each)], ids=lambda at: at.name)
def test_examples_run_in_order(page, tmp_path, tiny_lm, monkeypatch):
    """In a project where every pipeline has run, and with a tiny model in each preset."""
    with tarfile.open(ROOT / "tests/release/c6e7c8f.tar.xz") as archive:
        archive.extractall(tmp_path)
    shutil.copytree(SAMPLE, tmp_path / "data/sample", dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    tiny, recipe = tiny_changes(tiny_lm, lm={"frozen_layers": 0}), presets._recipe
    del tiny["sources"]
    monkeypatch.setattr(presets, "_recipe", lambda *given: with_changes(recipe(*given), tiny))
    monkeypatch.setattr(logging.root, "handlers", [*logging.root.handlers])
    names = {"__name__": "example"}
    for code in examples(page):
        exec(compile(code, page.name, "exec"), names)
    assert len(names) > 2


def test_the_reference_is_what_the_docstrings_give():
    assert api_reference.PAGE.read_text("utf-8") == api_reference.current_page()


@pytest.mark.parametrize("page", PAGES, ids=lambda at: at.name)
def test_links_lead_to_a_file_and_a_heading(page):
    text = re.sub(r"(?ms)^```.*?^```|`[^`\n]*`", "", page.read_text("utf-8"))
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text("utf-8").lower())
            assert anchor in [re.sub(r"[^\w -]", "", each).replace(" ", "-") for each in headings]
