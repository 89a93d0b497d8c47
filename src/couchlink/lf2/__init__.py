"""Little Fighter 2's own facts and the logic of a match. Nothing here has a socket or a clock."""
