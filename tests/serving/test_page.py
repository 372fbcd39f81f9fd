"""The page of `kegcl serve`, in headless Chromium."""

import pytest
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.wait import WebDriverWait

from tests.browser import find, has_chromium, is_wider_than, new_browser, of_all

pytestmark = pytest.mark.skipif(not has_chromium(), reason="chromium or chromedriver is missing")

ASKED = "What is cheese made of?", ["milk", "wood", "<b>zorblat</b>"]


@pytest.fixture(scope="module")
def browser():
    with new_browser() as running:
        yield running


def press(browser, *keys):
    ActionChains(browser).send_keys(*keys).perform()
    WebDriverWait(browser, 30, 0.02).until(lambda _: not find(browser, "#status").text)


def tab_to(browser, selector):
    for _ in range(200):
        if browser.execute_script("return document.activeElement.matches(arguments[0])", selector):
            return
        ActionChains(browser).send_keys(Keys.TAB).perform()
    pytest.fail(f"the keyboard does not reach {selector}")


def ask(browser, url):
    browser.get(url)
    tab_to(browser, "#question")
    press(browser, ASKED[0], Keys.TAB, "\n".join(ASKED[1]) + "\n\n", Keys.TAB, Keys.ENTER)


def shown(browser):
    return of_all(browser, ".choice b")


def expected(model):
    return [f"{each:.1%}" for each in model.answer(*ASKED).probabilities]


def test_by_keyboard_a_fact_is_struck_out_and_added_and_both_are_undone(browser, url, sample_model):
    ask(browser, url)
    assert shown(browser) == expected(sample_model)
    assert (
        f"The model answers “{sample_model.answer(*ASKED).text}”" in find(browser, ".verdict").text
    )
    assert of_all(browser, ".choice bdi") == ASKED[1]

    def facts():
        tab_to(browser, ".choice:first-child")
        press(browser, Keys.ENTER)
        tab_to(browser, ".facts summary")
        press(browser, Keys.ENTER)
        find(browser, ".facts li")
        return of_all(browser, ".facts li > span")

    assert "cheese made of milk conceptnet.csv" in (usual := facts())
    tab_to(browser, ".facts [aria-label='Strike out: cheese made of milk']")
    press(browser, Keys.ENTER)
    assert "Before your changes" in find(browser, ".before").text
    tab_to(browser, "#head")
    press(browser, "cheese", Keys.TAB, "used for", Keys.TAB, "milk", Keys.ENTER)
    assert {*facts()} ^ {*usual} == {
        "cheese made of milk conceptnet.csv",
        "cheese used for milk added",
    }

    tab_to(browser, "#head")
    press(browser, "cheese", Keys.TAB, "orbits", Keys.TAB, "milk", Keys.ENTER)
    assert "orbits" in find(browser, "#editing-fault").text
    for _ in range(2):
        tab_to(browser, "#edits button")
        press(browser, Keys.ENTER)
    assert (facts(), of_all(browser, ".before")) == (usual, [])
    loaded = browser.execute_script(
        "return performance.getEntriesByType('resource').map((e) => e.name)"
    )
    assert {*loaded} == {f"{url}/view"}


def test_a_choice_that_the_graph_lacks_says_so_and_nothing_is_wider_than_a_phone(browser, url):
    browser.get(url)
    find(browser, "#question").send_keys(ASKED[0])
    find(browser, "#choices").send_keys("milk\nzorblat")
    press(browser, Keys.TAB, Keys.ENTER)
    find(browser, ".choice:last-child").click()
    assert "The graph has no concept for “zorblat”" in find(browser, ".reasons").text
    assert of_all(browser, ".graph, .facts") == []
    find(browser, ".choice").click()
    assert not is_wider_than(browser, 320)


def test_the_page_asks_for_the_token(browser, serving, sample_model):
    with serving(sample_model, token="secret") as url:
        ask(browser, url)
        assert "needs its token" in find(browser, "#asking-fault").text
        press(browser, "secret", Keys.ENTER)
        assert shown(browser) == expected(sample_model)
