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
