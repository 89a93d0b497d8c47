"""The hub: rooms, and the doors through which stock games and companions enter them."""
