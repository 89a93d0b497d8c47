"""The lobby: an IRC channel in which players chat, and find each other's games."""
