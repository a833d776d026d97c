import gc

import pytest


@pytest.fixture(autouse=True)
def quick_coach(request, monkeypatch):
    """Costs take a third of a second each, so only the tests that read them get them in full."""
    if not request.node.get_closest_marker("full_coach"):
        monkeypatch.setattr("cardnight.agents.costs._MOST_WORK", 1)


@pytest.fixture(autouse=True)
def own_store(tmp_path_factory, monkeypatch):
    """No test's game may land among the user's own."""
    folder = tmp_path_factory.getbasetemp() / "data"
    monkeypatch.setenv("XDG_DATA_HOME", str(folder))
    monkeypatch.setenv("WIN_PD_OVERRIDE_LOCAL_APPDATA", str(folder))


@pytest.fixture
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


def pytest_configure(config):
    config.addinivalue_line(
        "markers", "full_coach: the coach plays out as many deals as for a user"
    )


def pytest_collection_finish():
    """Or the garbage collector would go through all of torch's objects, again and again."""
    gc.freeze()
    gc.set_threshold(20_000)
