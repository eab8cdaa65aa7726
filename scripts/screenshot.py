"""Make the README's picture: the example's report, with one number altered. Needs chromium."""

import os
import shutil
from pathlib import Path

from playwright.sync_api import sync_playwright

from proctor.actions.demo import SCENARIOS, staged
from proctor.pages.desk import report

TARGET = Path(__file__).resolve().parents[1] / "docs/manuscript.png"

if __name__ == "__main__":
    with staged(SCENARIOS[-1]) as study:
        html = report(study, ["proctor"])
    with sync_playwright() as playwright:
        chromium = os.environ.get("CHROMIUM") or shutil.which("chromium")
        browser = playwright.chromium.launch(executable_path=chromium)
        page = browser.new_page(viewport={"width": 1280, "height": 800})
        page.set_content(html)
        page.screenshot(path=TARGET)
