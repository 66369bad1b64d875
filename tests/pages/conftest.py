import shutil

import pytest
from playwright.sync_api import sync_playwright

CHROMIUM = shutil.which("chromium")


@pytest.fixture(scope="package")
def browser():
    if CHROMIUM is None:
        pytest.skip("chromium is not on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture
def context(browser):
    """A fresh profile, in which no page may raise, break its own policy, open an alert or ask for anything remote."""
    faults = []
    context = browser.new_context(viewport={"width": 1200, "height": 800}, offline=True)
    context.set_default_timeout(30_000)
    context.on("weberror", lambda error: faults.append(error.error))
    context.on("console", lambda message: message.type == "error" and faults.append(message.text))
    context.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
    context.on("request", lambda request: request.url.startswith(("http", "ws")) and faults.append(request.url))
    yield context
    context.close()
    assert not faults


@pytest.fixture
def visit(context):
    def visit(path, fragment="", width=None):
        page = context.new_page()
        if width:
            page.set_viewport_size({"width": width, "height": 800})
        page.goto(path.as_uri() + fragment)
        return page

    return visit
