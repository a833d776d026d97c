import pytest


@pytest.fixture(autouse=True)
def quick_coach(request, monkeypatch):
    """Costs take a third of a second each, so only the tests that read them get them in full."""
    if not request.node.get_closest_marker("full_coach"):
        monkeypatch.setattr("cardnight.table.costs._DECISIONS", 1)


def pytest_configure(config):
    config.addinivalue_line(
        "markers", "full_coach: the coach plays out as many deals as for a user"
    )
