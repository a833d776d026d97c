import socket

import pytest


@pytest.fixture(autouse=True, scope="session")
def only_loopback():
    """Ray probes the network when it starts."""
    if {name for _, name in socket.if_nameindex()} != {"lo"}:
        pytest.fail("these tests start Ray, so run them with `make test-rllib`", pytrace=False)
