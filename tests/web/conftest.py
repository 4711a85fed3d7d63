import pytest
from served_page import Server


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("page") / "studies") as running:
        yield running


@pytest.fixture(scope="module")
def watched_tab(browser):
    """Shared, since a new tab costs more than most tests do."""
    context, events = browser.new_context(viewport={"width": 375, "height": 740}), []
    context.set_default_timeout(300_000)  # a first study compiles its methods
    context.on("weberror", lambda error: events.append(str(error.error)))
    context.on("dialog", lambda dialog: (events.append(dialog.message), dialog.dismiss()))
    context.on("console", lambda said: "Content Security" in said.text and events.append(said.text))
    context.on("request", lambda each: "//127.0.0.1:" in each.url or events.append(each.url))
    return context.new_page(), events


@pytest.fixture
def page(watched_tab, server):
    """The first screen at a phone's width. Fails on a script's error, a dialog or the network."""
    page, events = watched_tab
    events.clear()
    page.goto(server.address)
    yield page
    for other in page.context.pages[1:]:
        other.close()
    assert events == []
