import shutil

import pytest
from browsing import start_chromium
from serving import HENON, Explorer


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture(scope="session")
def henon(tmp_path_factory):
    config = tmp_path_factory.mktemp("henon") / "<img src=x onerror=alert(1)>.yaml"
    config.write_text(HENON)
    explorer = Explorer(config)
    yield explorer
    assert explorer.close() == 0


@pytest.fixture
def explore():
    started = []

    def start(*words):
        started.append(Explorer(*words))
        return started[-1]

    yield start
    assert [each.close() for each in started] == [0] * len(started)


@pytest.fixture(scope="session")
def chromium():
    if not (shutil.which("chromium") and shutil.which("chromedriver")):
        pytest.skip("Chromium or its driver is not installed")
    driver = start_chromium()
    yield driver
    driver.quit()
