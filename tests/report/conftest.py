import os
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.fixture(scope="module")
def browser():
    found = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if not found:
        if os.environ.get("CI"):
            pytest.fail("Chromium is missing, and CI may not skip the tests of the report")
        pytest.skip("Chromium is not on the PATH")
    expect.set_options(timeout=20_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=found)


@pytest.fixture
def view(browser):
    """Opens a report without a network. The test fails if the page meets an error or asks for any other file."""
    context, faults = browser.new_context(offline=True, viewport={"width": 1360, "height": 900}), []

    def opened(path):
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(error.stack))
        page.on("console", lambda message: faults.append(message.text))
        page.on("request", lambda request: request.url == path.as_uri() or faults.append(request.url))
        page.goto(path.as_uri())
        return page

    yield opened
    for page in context.pages:
        shown = page.locator("main").inner_html()
        faults += [word for word in ("NaN", "undefined", "Infinity", "[object") if word in shown]
    context.close()
    assert not faults


@pytest.fixture
def report(view, tmp_path):
    """Runs a command with a report, and gives its result and the open page."""

    def run(command, *given, **options):
        path = tmp_path / f"report-{len(list(tmp_path.iterdir()))}.html"
        return command(*given, **{"jobs": 1, **options}, report=path), view(path)

    return run


@pytest.fixture(scope="session")
def examples():
    return EXAMPLES


@pytest.fixture(scope="session")
def timed():
    return {"method": EXAMPLES / "method.yaml", "anchors": EXAMPLES / "standards.tsv"}


@pytest.fixture
def tile():
    """The figure under a tile's label."""
    return lambda page, label: page.locator(".tile", has=page.get_by_text(label, exact=True)).locator("strong")
