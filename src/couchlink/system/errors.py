"""The one kind of error that is shown to people."""


class CouchlinkError(Exception):
    """Something the user can act on. The message names the cause and says what to do."""
