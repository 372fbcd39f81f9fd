"""The last run's report: the time to write it, and how quickly it responds in headless Chromium."""

import time
from pathlib import Path
from tempfile import TemporaryDirectory

import typer

from benchmarks._processes import run
from tests.browser import new_browser

# Runs an action, and waits until the page has drawn the frame that shows what it awaits.
_TIMED = """
const [action, awaited, done] = arguments, start = performance.now();
const one = (selector) => document.querySelector(selector);
new Function("one", action)(one);
const wait = () => requestAnimationFrame(() =>
  one(awaited) ? setTimeout(() => done(performance.now() - start)) : wait());
wait();
"""
_SEARCH = "one('#search').value = '{}'; one('#search').dispatchEvent(new Event('input'))"
_ACTIONS = {
    "searching": (_SEARCH.format("the"), "summary"),
    "clearing the search": (_SEARCH.format(""), "summary"),
    "turning a page": ("one('#later').click()", "summary"),
    "drawing a subgraph": ("one('#questions summary').click()", ".subgraph"),
}


def main(screenshot: Path | None = None, search: str = "") -> None:
    """SCREENSHOT also gets a picture of the page, with the first match of SEARCH open."""
    with TemporaryDirectory() as folder:
        page = Path(folder, "report.html")
        cost = run("kegcl", "report", "--output", str(page))
        print(f"writing it: {cost}, for a page of {page.stat().st_size / 1e6:.1f} MB")
        with new_browser() as browser:
            start = time.perf_counter()
            browser.get(page.as_uri())
            browser.execute_async_script(_TIMED, "", "summary")
            print(f"opening it: {1000 * (time.perf_counter() - start):.0f} ms")
            for name, action in _ACTIONS.items():
                print(f"{name}: {browser.execute_async_script(_TIMED, *action):.0f} ms")
            if screenshot:
                browser.find_element("id", "search").send_keys(search)
                browser.execute_script("document.querySelector('#list details').open = true")
                browser.find_element("css selector", ".subgraph")
                height = browser.execute_script("return document.body.scrollHeight")
                browser.set_window_size(browser.get_window_size()["width"], height + 150)
                browser.save_screenshot(screenshot)


if __name__ == "__main__":
    typer.run(main)
