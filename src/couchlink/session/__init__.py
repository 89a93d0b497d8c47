"""A player's stay in a room, hosted or joined. The commands and the app are both faces on this."""
