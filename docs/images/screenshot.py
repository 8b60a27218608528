"""Remakes report.png from the README's example. Needs Chromium on the PATH, and looks best with the font Inter."""

import shutil
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

import elute

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"

with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
    report = Path(scratch, "report.html")
    given = {"spectra": "spectra.mgf", "method": "method.yaml", "anchors": "standards.tsv"}
    files = {option: EXAMPLES / name for option, name in given.items()}
    elute.rerank(EXAMPLES / "candidates.tsv", **files, jobs=1, report=report)
    browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
    page = browser.new_page(viewport={"width": 1360, "height": 1200})
    page.goto(report.as_uri())
    row = page.locator("#features .paged tr", has_text="▲").first
    row.click()
    page.get_by_role("heading", name=f"Feature {row.locator('td').first.inner_text()}", exact=True).wait_for()
    features = page.locator("#features").bounding_box()
    clip = {"x": 0, "y": 0, "width": 1360, "height": features["y"] + features["height"] + 16}
    page.screenshot(path=Path(__file__).with_name("report.png"), clip=clip)
