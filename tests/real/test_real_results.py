"""Results, against the Summary that the real game writes into its own recording."""

import itertools
import random
from pathlib import Path

import pytest

from couchlink.companion import replays
from couchlink.lf2 import wire
from rig.driver import drive_real, random_rows
from rig.modes import MODES, NEXT_FIGHT, rows_into, tap_into
from rig.realgame import FIGHT, hard_hitting
from rig.recordings import as_recorded, as_told, recorded_summaries

pytestmark = pytest.mark.timeout(900)

F8 = 0x04 << 96
ENDING = 0x450BDC  # counts the frames since the deciding blow


class Scored:
    """Drives a game, and looks for results wherever a companion would."""

    def __init__(self, driver):
        self.driver, self.seen = driver, []

    def play(self, rows):
        for row in rows:
            self.driver.play(row)
            self.seen += self.driver.adapter.fights(self.driver.exchange)

    def fight(self, seed):
        """To its end, with a wrong guess and a rollback now and then."""
        wrong, count = random_rows("wrong", (1, 2), change=0.8), len(self.seen) + 1
        for row in itertools.islice(random_rows(seed, (1, 2)), 15_000):
            if self.driver.exchange % 5 == 0:
                self.driver.stray(itertools.islice(wrong, 3))
            self.play([row])
            if len(self.seen) >= count:
                break
        return self.seen[count - 1]


@pytest.mark.parametrize("mode", MODES)
def test_results_equal_the_summary(lab, mode):
    with drive_real(game := lab.game(lab.wan.add(), "Ann"), (1,)) as driver:
        (scored := Scored(driver)).play(rows_into(mode))
        summary = scored.fight(mode)
        assert (summary.number, summary.mode, summary.flaw) == (1, mode, None)
        assert [as_recorded(summary)] == recorded_summaries(game)
        assert [score.fighter for score in summary.scores[:2]] == [b"Woody", b"Louis"]


def fight_it_out(ann, bob):
    """Ann's keys are random. Bob goes for her, since no computer ends a championship's bout for them."""
    source = random.Random(1)

    def over():
        mashing = ann.mash("P1", 1, source)
        while mashing.poll() is None:
            fighters = bob.state()["fighters"]
            (x, z, _), (own_x, own_z, _) = (fighters.get(slot, (0, 0, 0)) for slot in (0, 1))
            ways = ["P1.right" if x > own_x else "P1.left", "P1.down" if z > own_z else "P1.up"]
            bob.down(*ways[: 1 + (abs(z - own_z) > 8)])
            bob.wait_exchanges(1 if abs(x - own_x) < 90 else 4)
            bob.up(*ways)
            if abs(x - own_x) < 90:
                bob.tap("P1.attack", hold=0.1, gap=0.1)
        return ann.int(ENDING)

    ann.wait(over, 600, "the deciding blow")


@pytest.mark.parametrize("mode", MODES)
def test_a_room_that_rolls_back_and_its_replay_both_tell_the_summary(lab, tmp_path, mode):
    lab.folder = hard_hitting(lab.folder, tmp_path / "hard hitting")
    companions, games = lab.room([lab.wan.add(), far := lab.wan.add(delay_ms=120, loss=0.02)])
    tap_into("bout" if mode == "championship" else mode, games)
    games[0].wait(lambda: games[0].state()["screen"] == FIGHT, 20, "fight")
    fight_it_out(*games)
    told, *others = [companion.event("fight", 60) for companion in companions]
    assert (others, told["number"], told["mode"], told["flaw"]) == ([told], 1, mode, None)
    assert [each["name"] for each in told["players"] if not each["computer"]] == ["Ann", "Bob"]
    for game, companion in zip(games, companions, strict=True):
        game.wait(lambda game=game: game.int(ENDING) >= 110, 20, "the game's own recording")
        assert recorded_summaries(game) == [as_told(told)]
        players = (each for status in companion.all("status") for each in status["players"])
        assert max(each["rollback"] for each in players if each["name"] == game.name) > 0
    for game in games:
        game.close()
    files = [Path(companion.event("end")["replay"]) for companion in companions]
    stored = [replays.load(file).fights[1] for file in files]
    assert (stored[0], as_recorded(stored[1].summary)) == (stored[1], as_told(told))

    watching = lab.couchlink(far, "replay", files[1], "--fast")
    lab.game(far, "Vi").dial(watching.event("ready")["address"])
    assert (watching.wait(300), watching.all("fight")) == (0, [told])


def test_f_keys_mark_a_fight(lab):
    with drive_real(lab.game(lab.wan.add(), "Ann"), (1,)) as driver:
        (scored := Scored(driver)).play([*rows_into("vs"), F8])
        assert scored.fight(1).flaw == "helped"
        scored.play([*NEXT_FIGHT, wire.F4, 0, 0, *NEXT_FIGHT])
        begun, ended, following = scored.seen[2:]
        assert (ended.number, ended.flaw, ended.background) == (2, "broken off", begun.background)
        assert [each.team for each in ended.scores] == [each.team for each in begun.scores]
        assert (following.number, scored.fight(2).flaw) == (3, None)
