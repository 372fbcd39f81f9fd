"""The report and the page of one answer, in headless Chromium."""

import json
from itertools import combinations

import pandas as pd
import pytest
from selenium.webdriver.support.select import Select

from kegcl.presets import preset_text
from tests.browser import has_chromium, new_browser
from tests.commands import kegcl_in
from tests.factories import tiny_changes, tiny_params

pytestmark = pytest.mark.skipif(not has_chromium(), reason="chromium or chromedriver is missing")

HOSTILE = "</script><img src=x onerror=alert(1)>{{7*7}}&amp;<!--"


@pytest.fixture(scope="module")
def chromium():
    with new_browser() as running:
        yield running


@pytest.fixture
def browser(chromium):
    yield chromium
    assert chromium.execute_script("return performance.getEntriesByType('resource')") == []
    assert chromium.get_log("browser") == []


@pytest.fixture(scope="module")
def report(sample_run, tmp_path_factory):
    path = tmp_path_factory.mktemp("report") / "report.html"
    figures = json.loads(kegcl_in(sample_run, "report", "--json", "-o", path).stdout)
    return path.as_uri(), figures


def find(browser, selector):
    return browser.find_element("css selector", selector)


def of_all(browser, selector, expression="each.textContent"):
    script = f"return [...document.querySelectorAll(arguments[0])].map((each) => {expression})"
    return browser.execute_script(script, selector)


def test_list_has_every_question_with_mistakes_first(browser, report, sample_run):
    browser.get(report[0])
    assert find(browser, "#accuracy").text == f"{report[1]['accuracy']:.1%}"
    assert of_all(browser, "img", "each.naturalWidth > 0") == [True] * 3
    marks, texts = of_all(browser, ".mark"), of_all(browser, "summary .text")
    find(browser, "#later").click()
    marks, texts = marks + of_all(browser, ".mark"), texts + of_all(browser, "summary .text")
    assert not find(browser, "#later").is_enabled()

    rows = pd.read_parquet(sample_run / "data/predictions.parquet").query("split == 'dev'")
    rows = rows.merge(pd.read_parquet(sample_run / "data/questions.parquet"), on="id")
    expected = zip(rows.correct.map({True: "✓", False: "✗"}), rows.text, strict=True)
    assert set(zip(marks, texts, strict=True)) == set(expected)
    assert marks == sorted(marks, key="✗✓".index)


def test_search_and_filters(browser, report):
    browser.get(report[0])
    wanted = of_all(browser, "summary .text")[-1]
    find(browser, "#search").send_keys(" ".join(reversed(wanted.upper().split())))
    assert of_all(browser, "summary .text") == [wanted]
    find(browser, "#search").send_keys(" (.*")
    assert find(browser, "#count").text == "no question matches"

    browser.get(report[0])
    for name, part in report[1]["slices"]["graph_size"].items():
        Select(find(browser, "#slice")).select_by_visible_text(name)
        Select(find(browser, "#outcome")).select_by_visible_text("right")
        assert of_all(browser, ".mark") == ["✓"] * round(part["accuracy"] * part["questions"])


def test_drawing_shows_each_fact_and_stresses_the_paths(browser, sample_run, tmp_path):
    question = "Where does a fish, a bird, a dog, a cat or a cow find water and food?"
    arguments = ["ask", question, "-c", "river", "-c", "farm animal", "-c", "kitchen", "--json"]
    result = kegcl_in(sample_run, *arguments, "--html", tmp_path / "a.html")
    browser.get((tmp_path / "a.html").as_uri())
    stressed = 0
    for at, choice in enumerate(json.loads(result.stdout)["choices"], 1):
        find(browser, f".choice:nth-child({at})").click()
        browser.execute_script("document.querySelector('.subgraph button')?.click()")
        kind = {node["concept"]: node["type"] for node in choice["nodes"]}
        drawn = of_all(browser, ".node", "[each.firstChild.textContent, each.classList[1]]")
        assert dict(drawn) == kind
        assert len(set(of_all(browser, ".node rect", "getComputedStyle(each).fill"))) == len(
            set(kind.values())
        )

        def ends(selector):
            titles = of_all(browser, f"{selector} > title")
            return sorted((each.split(" —")[0], each.split("→ ")[1]) for each in titles)

        facts = [(each["head"], each["tail"]) for each in choice["facts"]]
        assert ends(".fact") == sorted(
            each for each in facts if {*map(kind.get, each)} != {"bridge"}
        )
        top = {(each["head"], each["tail"]) for path in choice["paths"] for each in path["facts"]}
        assert set(ends(".fact.top")) == top
        stressed += len(top)

        boxes = of_all(browser, ".fact text, .node rect", "each.getBoundingClientRect().toJSON()")
        for a, b in combinations(boxes, 2):
            apart = (
                a[end] <= b[start] or b[end] <= a[start]
                for start, end in (("left", "right"), ("top", "bottom"))
            )
            assert any(apart)
    assert stressed


def test_users_text_stays_text(browser, tmp_path, tiny_lm, run_stages):
    questions = pd.DataFrame({"id": [f"{HOSTILE}{at}" for at in range(10)]})
    questions.assign(
        question="😀 " + questions.id + " fish", A="river", B=HOSTILE, answer="A"
    ).to_csv(tmp_path / "q.csv")
    pd.DataFrame(
        {"head": ["fish", HOSTILE], "relation": HOSTILE, "tail": [HOSTILE, "river"]}
    ).to_csv(tmp_path / "g.csv")
    pd.DataFrame({"term": ["river", "fish"], "definition": HOSTILE}).to_csv(tmp_path / "d.csv")
    changes = {
        "dataset": "custom",
        "sources": {"questions": "q.csv", "conceptnet": "g.csv", "wiktionary": "d.csv"},
    }
    (tmp_path / "params.yaml").write_text(preset_text("sample", tiny_changes(tiny_lm, **changes)))
    run_stages(tmp_path, tiny_params(tiny_lm, **changes))
    run_stages(tmp_path, tiny_params(tiny_lm, **changes), "train evaluate")
    kegcl_in(tmp_path, "report")
    kegcl_in(
        tmp_path, "ask", f"😀 {HOSTILE} fish", "-c", "river", "-c", HOSTILE, "--html", "a.html"
    )
    for page, images in (("report.html", 3), ("a.html", 0)):
        browser.get((tmp_path / page).as_uri())
        find(browser, ".choice").click()
        assert HOSTILE in find(browser, ".stem").text
        assert of_all(browser, "mark")[-1] == "fish"
        assert of_all(browser, ".choice bdi") == ["river", HOSTILE]
        assert f"river: {HOSTILE}" in find(browser, ".reasons").text
        assert any("</script><img" in each for each in of_all(browser, ".fact title"))
        assert len(of_all(browser, "img")) == images
    assert HOSTILE in browser.title
