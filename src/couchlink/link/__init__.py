"""The link between a companion and a hub: invites, messages and sealed datagrams. No sockets and no clock."""
