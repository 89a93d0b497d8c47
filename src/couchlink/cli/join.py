import click

from couchlink.cli.output import Output, with_output
from couchlink.cli.playing import stay_in_room, with_play_options
from couchlink.companion.companion import PlayOptions
from couchlink.link.invite import Invite
from couchlink.session import session


@click.command("join")
@click.argument("invite", nargs=-1, required=True)
@with_output
@with_play_options
def command(invite: tuple[str, ...], play: PlayOptions, output: Output) -> None:
    """Join a room with the INVITE that its host sent you."""
    parsed = Invite.parse(" ".join(invite))
    stay_in_room(lambda emit: session.join(parsed, play, emit), output)
