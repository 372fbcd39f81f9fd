"""The report and the page of one answer, in headless Chromium."""

import json
from itertools import combinations

import pandas as pd
import pytest
from selenium.webdriver.support.select import Select

from kegcl.presets import preset_text
from tests.browser import find, has_chromium, is_wider_than, new_browser, of_all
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

    browser.get(f"{report[0]}#")
    for name, part in report[1]["slices"]["graph_size"].items():
        Select(find(browser, "#slice")).select_by_visible_text(name)
        Select(find(browser, "#outcome")).select_by_visible_text("right")
        assert of_all(browser, ".mark") == ["✓"] * round(part["accuracy"] * part["questions"])


def test_search_finds_whole_words_and_whole_ids(browser, report, sample_run):
    rows = pd.read_parquet(sample_run / "data/questions.parquet").query("split == 'dev'")
    texts = rows.text + " " + rows.choices.str.join(" ")
    assert texts.str.contains("hat").any()
    for query, wanted in [
        ("hat", texts.str.contains(r"\bhats?\b")),
        ("what", texts.str.contains(r"(?i)\bwhat\b")),
        (rows.id.iloc[3], rows.id == rows.id.iloc[3]),
    ]:
        browser.get(report[0])
        find(browser, "#search").send_keys(query)
        count = find(browser, "#count").text
        assert count.endswith(f" of {wanted.sum()}" if wanted.any() else "no question matches")


def test_the_address_keeps_the_question_and_back_restores_the_filters(browser, report):
    browser.get(report[0])
    find(browser, "#later").click()
    find(browser, "#list > details:nth-child(3) > summary").click()
    opened, link = (
        find(browser, "details[open] .text").text,
        find(browser, "details[open] a").get_attribute("href"),
    )
    browser.refresh()
    assert find(browser, "details[open] .stem").text == opened
    Select(find(browser, "#outcome")).select_by_visible_text("right")
    assert {*of_all(browser, ".mark")} == {"✓"}
    browser.back()
    assert find(browser, "details[open] .stem").text == opened
    assert (find(browser, "#outcome").get_attribute("value"), find(browser, "#count").text) == (
        "",
        "26\u201340 of 40",
    )
    browser.get("about:blank")
    browser.get(link)
    assert find(browser, "details[open] .stem").text == opened


def test_on_a_phone_the_slices_show_their_numbers(browser, report):
    browser.get(report[0])
    assert not is_wider_than(browser, 320, "html, .scrolls:has(table)")


def test_the_epoch_that_was_kept_is_shown_when_it_is_not_the_last(
    browser, project, tiny_lm, run_stages, monkeypatch
):
    accuracies = iter([0.2, 0.9, 0.1])
    monkeypatch.setattr(
        "kegcl.qa._modeling.training.summarize",
        lambda _: {"accuracy": next(accuracies), "loss": 1.0},
    )
    run_stages(
        project, tiny_params(tiny_lm, train={"epochs": 3, "label_share": 0.1}), "train evaluate"
    )
    kegcl_in(project, "report")
    browser.get((project / "report.html").as_uri())
    assert find(browser, "#kept").text == "epoch 2 of 3 was kept"


def ends(browser, selector):
    titles = of_all(browser, f"{selector} > title")
    return [(each.split(" —")[0], each.split("→ ")[1]) for each in titles]


def assert_apart(boxes):
    for a, b in combinations(boxes, 2):
        sides = ("left", "right"), ("top", "bottom")
        assert any(a[end] <= b[start] or b[end] <= a[start] for start, end in sides)


def test_drawing_shows_each_fact_on_a_path_once_and_stresses_the_strongest(
    browser, sample_run, tmp_path
):
    question = "Where does a fish, a bird, a dog, a cat or a cow find water and food?"
    arguments = ["ask", question, "-c", "river", "-c", "farm animal", "-c", "kitchen", "--json"]
    result = kegcl_in(sample_run, *arguments, "--html", tmp_path / "a.html")
    browser.get((tmp_path / "a.html").as_uri())
    stressed = 0
    for at, choice in enumerate(json.loads(result.stdout)["choices"], 1):
        find(browser, f".choice:nth-child({at})").click()
        kind = {node["concept"]: node["type"] for node in choice["nodes"]}
        top = {(each["head"], each["tail"]) for path in choice["paths"] for each in path["facts"]}
        assert set(ends(browser, ".fact.top")) == top
        stressed, drawn = stressed + len(top), []
        captions = of_all(browser, ".subgraph .quiet")
        for _ in range(sum(int(each.rpartition(" ")[2] or 1) for each in captions)):
            drawn += ends(browser, ".fact")
            nodes = of_all(browser, ".node", "[each.firstChild.textContent, each.classList[1]]")
            assert dict(nodes).items() <= kind.items()
            assert "…" not in "".join(of_all(browser, ".graph text"))
            assert find(browser, ".graph").size["height"] < 520
            assert_apart(
                of_all(browser, ".fact text, .node rect", "each.getBoundingClientRect().toJSON()")
            )
            browser.execute_script("document.querySelector('.subgraph .next')?.click()")

        facts = [(each["head"], each["tail"]) for each in choice["facts"]]
        ahead = [each for each in facts if len({*map(kind.get, each)}) == 2]
        reached = {
            name: {kind[end] for each in ahead if name in each for end in each} for name in kind
        }
        on_a_path = [
            each
            for each in ahead
            if all(kind[end] != "bridge" or len(reached[end]) == 3 for end in each)
        ]
        assert sorted(drawn) == sorted(on_a_path)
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
