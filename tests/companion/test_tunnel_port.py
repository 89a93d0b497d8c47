import socket
import sys

import pytest

from couchlink.companion.tunnel import GuestTunnel
from couchlink.system.ports import PortError


@pytest.mark.skipif(sys.platform != "linux", reason="is about Linux")
async def test_a_game_that_holds_the_port_on_all_addresses_is_not_promised_a_way_in():
    with socket.socket(type=socket.SOCK_DGRAM) as game:
        game.bind(("0.0.0.0", 0))
        with pytest.raises(PortError, match="cannot be a room's guest on Linux"):
            await GuestTunnel(None, None, game.getsockname()[1]).open()
