"""Airfix Dogfighter: its query, lists of addresses, the finder, and the game's address book."""
