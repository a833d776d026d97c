"""Saved games."""

import json
from dataclasses import replace

import pytest
from helpers.card_table import (
    NO_RUNS,
    at_table,
    eights,
    maid,
    new_dealer,
    new_game,
    next_move,
    play_out,
)
from helpers.deals import CrazyEights

from cardnight.envs import replay
from cardnight.envs.records import (
    MAX_HAND_OVERS,
    MAX_MOVES,
    MAX_RECORD_BYTES,
    load_record,
    read_record,
)
from cardnight.errors import IllegalMoveError, InputError
from cardnight.table.evening.organiser import Organiser
from cardnight.table.game.table_game import Waiting

# Released files must stay readable: never edit this one.
VERSION_1 = {
    "format": "cardnight-game",
    "version": 1,
    "game": "crazy-eights",
    "rules_version": 0,
    "options": {"players": 2, "hand_size": 2},
    "seed": 7,
    "seats": [{"name": "You", "agent": None}, {"name": "Fox", "agent": "champion"}],
    "moves": [
        "draw",
        "pass",
        "draw",
        "8S",
        "diamonds",
        "draw",
        "pass",
        "7D",
        "draw",
        "pass",
        "draw",
        "pass",
        "draw",
        "pass",
        "draw",
        "pass",
        "draw",
        "pass",
        "draw",
        "3D",
        "3S",
        "AS",
        "AC",
        "draw",
        "pass",
        "4C",
        "draw",
        "pass",
        "QC",
        "QD",
        "draw",
        "KD",
        "KS",
        "TS",
        "9S",
        "draw",
        "6S",
        "draw",
        "7S",
        "draw",
        "pass",
        "draw",
        "QS",
        "draw",
        "pass",
        "draw",
        "pass",
        "draw",
        "pass",
        "draw",
        "pass",
        "draw",
        "pass",
        "draw",
        "JS",
        "draw",
        "pass",
        "draw",
        "pass",
        "draw",
        "pass",
        "draw",
        "pass",
        "draw",
        "pass",
        "draw",
        "JC",
        "TC",
        "9C",
        "KC",
        "KH",
        "2H",
        "2D",
        "AD",
        "draw",
        "pass",
        "5D",
        "draw",
        "pass",
        "6D",
        "6C",
        "draw",
        "6H",
        "9H",
        "9D",
        "draw",
        "pass",
        "TD",
        "draw",
        "pass",
        "TH",
    ],
}


def replayed(record):
    return Organiser(0, NO_RUNS).replay(read_record(record.to_json().encode()))


def last_frame(shown):
    review = shown.review(shown.finished_rounds)
    return review.frame(review.steps)["view"]


@pytest.mark.parametrize(
    "start",
    [
        lambda: new_game(eights(players=4, special=True, match=True), name="Zoë <b>"),
        lambda: new_game(maid(deck="picture", tease=True), "sly", seat=None),
        lambda: at_table(CrazyEights("3H 4H", "5H 8C", starter="9H")),
        lambda: new_game(eights(players=3, special=True), people=(0, 2)),
    ],
)
def test_a_saved_game_replays_to_the_same_end(start, tmp_path):
    game = play_out(start())
    game.record().save(tmp_path / "game.json")
    assert load_record(tmp_path / "game.json") == game.record()
    shown = replayed(game.record())
    assert shown.finished_rounds == game.finished_rounds
    assert last_frame(shown).items() <= game.view().items()


def test_the_replay_of_an_unfinished_game_makes_no_moves():
    game = new_game(eights(match=True))
    assert replayed(game.record()).review(1).steps == 0
    while game.waiting is not Waiting.NEXT_ROUND:
        next_move(game)
    shown = replayed(game.record())
    assert shown.finished_rounds == 1
    with pytest.raises(IllegalMoveError):
        shown.go_on()


def test_a_version_1_record_still_replays():
    shown = Organiser(0, NO_RUNS).replay(read_record(json.dumps(VERSION_1).encode()))
    assert last_frame(shown)["result"]["detail"] == "You score 19 points."


def test_a_version_1_record_is_played_on_from_where_it_stops():
    unfinished = read_record(json.dumps(VERSION_1 | {"moves": VERSION_1["moves"][:51]}).encode())
    game = new_dealer().resume(unfinished).game
    assert game.view()["hands"][0] == last_frame(replayed(unfinished))["hands"][0]
    assert play_out(game).record().moves[:51] == unfinished.moves
    with pytest.raises(InputError, match="finished"):
        new_dealer().resume(game.record())


def test_every_record_is_saved_in_the_newest_version():
    records = (new_game(eights(), people=people).record() for people in ((0,), (0, 1)))
    assert [json.loads(record.to_json())["version"] for record in records] == [3, 3]


def test_the_agent_in_a_record_is_only_a_label():
    seats = [{"name": "A", "agent": "no_such_module:factory"}, {"name": "B", "agent": "../run"}]
    shown = Organiser(0, NO_RUNS).replay(
        read_record(json.dumps(VERSION_1 | {"seats": seats}).encode())
    )
    assert last_frame(shown)["result"]
    game = new_dealer().resume(replace(shown.record(), moves=())).game
    assert game.view()["log"][-1] == "../run is not here, so champion plays in its place."
    assert play_out(game).finished


def test_a_record_says_who_made_each_move(tmp_path):
    organiser, game = Organiser(0, NO_RUNS), new_game(eights(hand_size=9), "heuristic", seed=2)
    changes = {2: (0, "expert"), 5: (1, "greedy"), 9: (0, None), 12: (1, "random")}
    playing, makers = [None, "heuristic"], []
    while not game.finished:
        if len(makers) in changes:
            seat, playing[seat] = changes[len(makers)]
            organiser.hand_over(game, seat, playing[seat])
        makers.append(playing[game.turn])
        next_move(game)
    game.record().save(path := tmp_path / "game.json")
    assert [step.agent for step in replay(path)] == makers
    assert {*makers} == {None, "expert", "heuristic", "greedy", "random"}
    assert replayed(load_record(path)).review(1).unjudged == game.review(1).unjudged


def test_the_longest_game_fits_in_a_record():
    longest = max(len(json.dumps(name)) for name in maid().game.action_names) + len(", ")
    assert MAX_MOVES * longest + MAX_HAND_OVERS * 500 + 10_000 < MAX_RECORD_BYTES


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (b"", "it is empty, so it is not valid JSON"),
        (b"\xff\xfe\xfd", "not valid JSON"),
        (json.dumps(VERSION_1).encode()[:-9], "it is cut short, so it is not valid JSON"),
        (b'{"game":\n  x}', "goes wrong at line 2, column 3"),
        (b"[]", "not a JSON object"),
        (b"[" * 100_000, "nested too deeply"),
        (b" " * (MAX_RECORD_BYTES + 1), "limit of 1,000,000 bytes"),
        (b'{"format": "cardnight-game", "version": 1}', "has no game, rules_version"),
        ({"format": "other"}, "not a saved game"),
        ({"version": 4}, "has version 4"),
        ({"rules_version": 9}, "version 9 of the rules"),
        ({"game": "snap"}, "unknown game 'snap'"),
        ({"options": []}, "options must be"),
        ({"options": {"players": 99}}, "players must be"),
        ({"options": {"players": 3}}, "3 players need 3 seats"),
        ({"seed": -1}, "seed must be"),
        ({"seed": None}, "seed must be"),
        ({"deck": ["AS"]}, "deck must be all 52 cards"),
        ({"seats": ["You", "Fox"]}, "seats must be"),
        ({"seats": [{"name": "\x1b[2J", "agent": "x"}] * 2}, "printable"),
        ({"hand_overs": [[0, 0, "x"]]}, "hand_overs must be .* each with after, seat, agent"),
        ({"hand_overs": [{"after": 999, "seat": 0, "agent": "x"}]}, "after must be"),
        ({"hand_overs": [{"after": 0, "seat": 2, "agent": "x"}]}, "seat must be"),
        ({"hand_overs": [{"after": 0, "seat": 1, "agent": None}]}, "an agent's name must be"),
        ({"hand_overs": [{"after": n, "seat": 0, "agent": "x"} for n in (2, 1)]}, "after must be"),
        ({"taken_back": "yes"}, "taken_back must be"),
        ({"moves": "7H"}, "moves must be a list"),
        ({"moves": [["7H"]]}, "move 1 is .* no move of this game"),
        ({"moves": ["catch"]}, "move 1 is 'catch', but the rules do not allow it"),
        ({"moves": [*VERSION_1["moves"], "pass"]}, "but the game was over"),
        ({"moves": ["pass"] * (MAX_MOVES + 1)}, "the limit is 50,000"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_damaged_record_says_what_is_wrong(damage, message):
    content = damage if isinstance(damage, bytes) else json.dumps(VERSION_1 | damage).encode()
    with pytest.raises(InputError, match=f"cannot replay game.json: .*{message}"):
        read_record(content, "game.json")
