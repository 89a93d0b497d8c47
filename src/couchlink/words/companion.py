"""A player's sockets, processes and replay files."""

from couchlink.companion import facts
from couchlink.companion.facts import Doing, OutOfReach, Trouble
from couchlink.words import Sentences, fights, t
from couchlink.words.copies import controls
from couchlink.words.lf2_room import files


def _replay_length(fact: facts.ReplayLength) -> str:
    length = fights.length(fact.seconds)
    if fact.cut_off:
        return t(
            "This replay lasts {length} at normal speed. The file was cut off, and plays as far as it goes.",
            length=length,
        )
    return t("This replay lasts {length} at normal speed.", length=length)


SENTENCES: Sentences = {
    OutOfReach.TURNED_OFF: "Using it is turned off.",
    OutOfReach.UNKNOWN_BUILD: "The game is not LF2 2.0a or a mod built on it.",
    OutOfReach.PROCESS_NOT_FOUND: "The game's process was not found. Does it run as another user?",
    OutOfReach.RUNS_AS_ADMINISTRATOR: "Windows does not allow it. Does the game run as administrator?",
    OutOfReach.NOT_OUR_CHILD: "This system allows it only for a game that Couchlink has started{--game}.",
    OutOfReach.OTHER_SYSTEM: "It works only on Windows and Linux.",
    Trouble.SECOND_GAME: "A second game dialled this address and was turned away. Close the first one first.",
    Trouble.GAME_PATH_UNKNOWN: "Couchlink has not been told where LF2 is. Say so in Settings{--game PATH}.",
    Trouble.GAME_CONNECTED_ALREADY: "Your game is connected already.",
    Trouble.HUB_NOT_UNDERSTOOD: "The hub said something that this Couchlink does not understand. Update it.",
    Trouble.HUBS_DISAGREE: "The hubs disagree on where that room is. Try again in a few seconds.",
    Trouble.NO_HUB_GIVEN: "There is no hub to choose from. Give a hub's address.",
    Doing.REPLAY_PLAYING: "The replay is playing.",
    Doing.HOST_AIRFIX: "In Airfix Dogfighter, host a game. Your guests reach it through this room.",
    facts.JoinAirfix: "In Airfix Dogfighter, join the game at {address}",
    facts.GameNotStarted: "{cause} Or start the game yourself.",
    facts.CopyChosen: "Of your copies of LF2, this takes {program}",
    facts.NoCopyFits: lambda fact: t(
        "None of your copies of LF2 is the one that this was played with. The nearest is {program}, which differs in "
        "{files}.",
        program=fact.nearest,
        files=files(fact.paths, len(fact.paths)),
    ),
    facts.YourKeys: lambda fact: t(
        "Your P{number} controls: {controls}.", number=fact.control_set, controls=controls(fact.controls)
    ),
    facts.NotCompared: "Your game's files cannot be compared with anyone's. {cause}",
    facts.HubHungUp: "The hub at {hub} hung up. It may be full or stopping; try again.",
    facts.BadReferral: "The hub at {hub} sends you to a hub that cannot be used.",
    facts.LinkDown: "The connection to the hub has been down for {seconds} s. Check your connection and join again.",
    facts.ReplayLength: _replay_length,
    facts.ReplayOutOfReach: "Couchlink cannot reach the game's memory, so do not press F-keys. {cause}",
    facts.LabelsDamaged: "The names and stars of your replays cannot be read: {path} is damaged. Mend it or delete it.",
    facts.ReplayNotWritten: "The replay stops here: cannot write in {folder}. {cause}",
    facts.NoReplay: "There is no replay of this match: cannot write in {folder}. {cause}",
    facts.ReplayUnplayable: "Cannot play {path}. {cause}",
}
