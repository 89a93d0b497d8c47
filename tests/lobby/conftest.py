import pytest

from couchlink.link.address import HubAddress
from couchlink.link.invite import Invite


@pytest.fixture
def invite():
    return str(Invite(HubAddress(("192.0.2.7", "hub.example.org"), pin=bytes(range(32))), "ABCDEF"))
