import re

import pytest

from tests.web.served import LAPTOP, PATIENCE, Person, serving

REFUSED = re.compile("status of 4|ERR_CONNECTION_|ERR_EMPTY_RESPONSE")  # or the server was stopped


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    with serving(tmp_path_factory.mktemp("server"), "--no-browser") as server:
        yield server


@pytest.fixture
def arrive(browser):
    """Opens the page. It must raise no error, break no policy, and ask nothing of anyone else."""
    contexts, faults = [], []

    def arrive(address, device=LAPTOP):
        contexts.append(browser.new_context(**device))
        page = contexts[-1].new_page()
        page.set_default_timeout(PATIENCE)
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda line: REFUSED.search(line.text) or faults.append(line.text))
        page.on("request", lambda sent: sent.url.startswith(address) or faults.append(sent.url))
        page.goto(address)
        return Person(page, "has_touch" in device)

    yield arrive
    for context in contexts:
        context.close()
    assert faults == []
