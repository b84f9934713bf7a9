import pytest

from tests.daemon.console.browser import CHROMIUM, NOTE_TEXTS, chromium
from tests.daemon.harness import PATIENCE


@pytest.fixture(scope="module")
def browser():
    if CHROMIUM is None:
        pytest.skip("chromium is not installed")
    with chromium() as browser:
        yield browser


@pytest.fixture
def page(browser):
    """No script may fail, break the content security policy, or ask for anything beyond loopback."""
    faults = []
    with browser.new_page(viewport={"width": 1200, "height": 800}) as page:
        page.set_default_timeout(PATIENCE * 1000)
        page.add_init_script(NOTE_TEXTS)
        page.on("pageerror", lambda error: faults.append(error.stack))
        page.on("console", lambda line: "Content Security" in line.text and faults.append(line.text))
        page.on("request", lambda sent: sent.url.startswith("http://127.0.0.1:") or faults.append(sent.url))
        yield page
    assert not faults
