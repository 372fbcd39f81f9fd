"""Headless Chromium, for the tests of pages and for benchmarks/report.py."""

import os
import shutil

from selenium import webdriver

_FLAGS = (
    "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync --disable-dev-shm-usage --window-size=1150,1000"
)


def has_chromium():
    return bool(shutil.which("chromium") and shutil.which("chromedriver"))


def new_browser():
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    as_root = hasattr(os, "geteuid") and os.geteuid() == 0  # Chromium's sandbox refuses root.
    for flag in _FLAGS.split() + ["--no-sandbox"] * as_root:
        options.add_argument(flag)
    # Given the driver, Selenium does not go looking for one on the internet.
    browser = webdriver.Chrome(options, webdriver.ChromeService(shutil.which("chromedriver")))
    browser.implicitly_wait(10)
    return browser


def find(browser, selector):
    return browser.find_element("css selector", selector)


def of_all(browser, selector, expression="each.textContent"):
    script = f"return [...document.querySelectorAll(arguments[0])].map((each) => {expression})"
    return browser.execute_script(script, selector)


def is_wider_than(browser, width, selector="html"):
    """Whether it would scroll sideways on a screen of so many pixels."""
    screen = {"width": width, "height": 700, "deviceScaleFactor": 1, "mobile": False}
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", screen)
    try:
        return any(of_all(browser, selector, "each.scrollWidth > each.clientWidth"))
    finally:
        browser.execute_cdp_cmd("Emulation.clearDeviceMetricsOverride", {})
