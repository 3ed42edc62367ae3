import pytest
from browser import chromium, server, visit
from playwright.sync_api import expect

expect.set_options(timeout=60_000)


@pytest.fixture(scope="package")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture(scope="package")
def space(tmp_path_factory):
    """The app as a Space runs it, so that each test is a new visitor."""
    home = tmp_path_factory.mktemp("space") / "home"
    with server(home, SPACE_ID="test/test", OMP_NUM_THREADS="1") as process:
        yield process
        assert "Traceback" not in process.log.read_text(encoding="utf-8")


@pytest.fixture
def page(browser, space):
    page = visit(browser, space.url)
    yield page
    assert page.mishaps == []
    page.context.close()
