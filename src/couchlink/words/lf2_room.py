"""What an LF2 room says of its games' files, and of players who are missing."""

from collections.abc import Sequence

from couchlink.rooms import lf2_facts as facts
from couchlink.words import Sentences, t, tn
from couchlink.words.fights import length

_SHOWN = 6


def files(paths: Sequence[str], count: int) -> str:
    shown = t(", ").join(paths[:_SHOWN])
    if count <= _SHOWN:
        return shown
    return tn("{paths} and {count} more file", "{paths} and {count} more files", count - _SHOWN, paths=shown)


def _continuing(fact: facts.Continuing) -> str:
    return t(
        "The next match goes on from a replay of {length}. Each game first runs through that unseen.",
        length=length(fact.seconds),
    )


def _turns(fact: facts.TurnsArranged) -> str:
    seats = fact.seats
    return {
        "winner": t("Players share {seats} seats, and the winner stays.", seats=seats),
        "loser": t("Players share {seats} seats, and the loser stays.", seats=seats),
        "turn": t("Players share {seats} seats, in turn.", seats=seats),
        "hand": t("Players share {seats} seats, as the owner chooses.", seats=seats),
    }[fact.rule]


SENTENCES: Sentences = {
    facts.TurnsArranged: _turns,
    facts.AsksToPlay: "{name} asks to play.",
    facts.SitsOut: "{name} sits out.",
    facts.WaitsInLine: "{name} watches until a seat is free.",
    facts.MakesWay: "{name} makes way, and watches.",
    facts.Continuing: _continuing,
    facts.CannotCatchUp: "{name}'s game cannot catch up, since Couchlink does not reach its memory. It waits until "
    "everyone's game is restarted.",
    facts.FilesDiffer: lambda fact: t(
        "{name}'s game differs from the room's in {files}.", name=fact.name, files=files(fact.paths, fact.count)
    ),
    facts.FilesAgree: "{name}'s game is now the same as the room's.",
    facts.SeatedAnyway: "The owner lets in games that differ, which may drop out in a fight: {names}.",
    facts.WaitingLonger: "The owner waits longer: {seconds} seconds are left.",
    facts.MissingFromFight: "{name} has dropped out of the fight. Anyone can hold it until they are back{/hold}.",
    facts.FightHeld: "{by} holds the fight for {names}.",
    facts.FightGoesOn: "The fight goes on in {seconds} seconds.",
    facts.Restarting: "The owner restarts everyone's game.",
    facts.SeatsLeft: lambda fact: tn(
        "Only {count} seat is left. Join with one person at this keyboard, or watch.",
        "Only {count} seats are left. Join with fewer people at this keyboard, or watch.",
        fact.count,
    ),
}
