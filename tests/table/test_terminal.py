"""The terminal: scripted input, a pipe, and a real pseudo-terminal."""

import io
import os
import re
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from helpers.card_table import at_table, eights, maid, new_dealer, new_game, play_out
from helpers.deals import CrazyEights

from cardnight.envs.records import load_record
from cardnight.errors import InputError
from cardnight.table.evening.open_game import OpenGame
from cardnight.table.evening.plan import Plan
from cardnight.table.terminal.screen import Screen
from cardnight.table.terminal.session import play_in_terminal
from cardnight.table.terminal.typed import Typed, read_move

PLAY = [sys.executable, str(Path(__file__).parents[2] / "play.py"), "--terminal"]
COMPILE_SECONDS = 240


@pytest.fixture
def sit(monkeypatch, capsys):
    """Play a game with these lines as the input, and give what was printed."""

    def play(game, *lines, replay=None, save_to=None, dealer=None):
        dealer = dealer or new_dealer()
        opened = None if replay else game if isinstance(game, OpenGame) else dealer.add(game)
        monkeypatch.setattr(sys, "stdin", io.StringIO("".join(f"{line}\n" for line in lines)))
        monkeypatch.delenv("FORCE_COLOR", raising=False)
        play_in_terminal(dealer, Plan(eights(), (), replay=replay), save_to, opened)
        return capsys.readouterr().out

    return play


@pytest.mark.parametrize(
    ("lines", "typed"),
    [
        (["7h", "7H", " 7♥ ", "7♥\ufe0f", "7 of hearts", "play 7h", "1"], Typed("7H")),
        (["10h", "th", "TH", "10♥", "2"], Typed("TH")),
        (["7h last", "7H LAST CARD!", "last 7h", "1 last"], Typed("7H", calling=True)),
        (["8c h", "8♣ ♥", "8c hearts"], Typed("8C", suit="hearts")),
        (["jk", "joker"], Typed("JK")),
        (["d", "draw", "take"], Typed("draw")),
        (["catch", "Caught you!"], Typed("catch")),
        (["last", "call"], Typed("call")),
    ],
)
def test_every_spelling_of_a_move(lines, typed):
    view = at_table(CrazyEights("7H TH 3C", "4C 5C 6C", starter="9H")).view()
    assert [read_move(line, view) for line in lines] == [typed] * len(lines)


@pytest.mark.parametrize("line", ["0", "3", "7x", "11h", "sun", "7h h", "²", "9" * 5000], ids=len)
def test_a_typo_is_no_move(line):
    with pytest.raises(InputError):
        read_move(line, at_table(CrazyEights("7H TH 3C", "4C 5C 6C", starter="9H")).view())


def test_d_names_diamonds_when_a_suit_is_wanted(sit):
    assert "You name diamonds." in sit(
        at_table(CrazyEights("8C 3C", "4C 5C", starter="9H")), "8c", "d"
    )


def test_a_card_is_raised_by_its_name():
    view = new_game(maid(deck="picture", tease=True), "sly", seed=3).view()
    assert view["hands"][0][1] == "P2"
    assert read_move("Moon", view).move == "position 1"
    assert read_move("none", view).move == "raise none"
    with pytest.raises(InputError, match="You do not hold the star"):
        read_move("star", view)


def test_calling_and_forgetting(sit):
    def game():
        return at_table(
            CrazyEights("3H 4C", "5D 6D", starter="9H", special="last_card"), "champion"
        )

    assert "You call: Last card!" in sit(game(), "3h last")
    forgot = sit(game(), "3h")
    assert "forgot to call" in forgot or "Fox catches you not calling!" in forgot


def test_the_pause_is_the_same_after_a_call_and_after_a_silence(sit):
    pauses = {}
    for seed in range(8):
        game = at_table(
            CrazyEights("3H 4C", "5H 6C", starter="9H", seed=seed, special="last_card"), "greedy"
        )
        before, after = sit(game, "3h last", "catch").split("> catch\n")
        called = "Fox calls" in before
        assert ("nobody to catch" if called else "Fox takes 5 cards.") in after
        pauses[called] = before[before.rindex("Crazy Eights") :]
    assert pauses[True] == pauses[False]


@pytest.mark.parametrize(
    ("rules", "agent", "ending"),
    [
        (eights(players=8, special=True, match=True, target=200), "greedy", "the match!"),
        (maid(players=12, any_queen=True), "random", "the Old Maid!"),
        (maid(deck="picture", tease=True), "champion", "the Old Maid!"),
    ],
    ids=str,
)
def test_the_menu_plays_a_whole_game(sit, rules, agent, ending):
    printed = sit(new_game(rules, agent), *["1"] * 2000)
    assert ending in printed
    assert printed.endswith("> 1\nGoodbye!\n")


def test_review_save_and_replay(sit, tmp_path):
    game, path = at_table(CrazyEights("3H 4H", "5H 8C", starter="9H")), tmp_path / "my game.json"
    saves = [f"save {tmp_path / 'no' / 'folder.json'}", f"save {path}", f"save {path}"]
    printed = sit(game, "3h", "4h", "review", "", "b", "what", "m", "done", *saves)
    assert "You score 50 points." in printed
    assert printed.count("Move 0 of 3") == 2
    assert printed.index("Cannot save") < printed.index("Saved to") < printed.index("exists")
    replay = sit(game, replay=load_record(path))
    assert "[8♣] [5♥]" in replay
    assert "You win the round!" in replay


@pytest.mark.parametrize("quoted", ['"{}"', "'{}'", "“{}”", "{}"])
def test_a_file_is_saved_without_the_quotes_round_its_name(sit, tmp_path, empty_folder, quoted):
    sit(
        at_table(CrazyEights("3H 4H", "5H 8C", starter="9H")),
        "3h",
        "4h",
        "save " + quoted.format("a b.json"),
    )
    assert [file.name for file in tmp_path.iterdir()] == ["a b.json"]


def test_a_game_that_is_left_is_still_saved(sit, tmp_path):
    game = at_table(CrazyEights("3H 4H", "5H 8C", starter="9H"))
    sit(game, "3h", "quit", save_to=tmp_path / "left.json")
    assert len(load_record(tmp_path / "left.json").moves) == 2


def test_a_move_is_taken_back_even_after_the_end(sit, tmp_path):
    game, path = at_table(CrazyEights("3H 4H", "5H 8C", starter="9H")), tmp_path / "game.json"
    printed = sit(game, "undo", "3h", "4h", "undo", "take back", "4h", "3h", save_to=path)
    assert printed.index("and has moved, can take") < printed.index("You play the 3 of hearts")
    assert printed.count("A move is taken back.") == 2
    assert printed.count("not counted among the wins") == 1
    assert (load_record(path).taken_back, len(load_record(path).moves)) == (2, 3)


def test_a_review_is_played_on_from(sit, tmp_path):
    game, dealer = at_table(CrazyEights("3H 4H", "5H 8C", starter="9H")), new_dealer()
    sit(game, "3h", "4h", "review", "play", "4h", "3h", dealer=dealer)
    first_moves = [each.read().moves[0] for each in dealer.store.finished()]
    assert [game.rules.game.action_names[move] for move in first_moves] == ["3H", "4H"]


def test_a_terminal_that_is_overtaken_goes_on_with_the_newer_game(sit):
    opened = (dealer := new_dealer()).add(new_game(eights()))
    other = new_dealer(dealer.store.path).open(opened.id)
    play_out(other.game), other.keep()
    printed = sit(opened, "1", "quit", dealer=dealer)
    assert printed.index("played on at another table") < printed.rindex("the round!")
    assert [each.read() for each in dealer.store.finished()] == [other.game.record()]


def test_watching_needs_no_input_and_a_name_stays_text(sit):
    assert "wins the round!" in sit(new_game(eights(), seat=None))
    assert "[red]:smile:[/x]" in sit(new_game(eights(), name="[red]:smile:[/x]"))


def test_a_pipe_with_an_old_encoding():
    result = subprocess.run(
        [*PLAY, "--seed", "3", "--special", "--players", "3", "--vs", "heuristic"],
        input=b"\xff\xfe\n" + b"1\n" * 500,
        capture_output=True,
        env=os.environ | {"PYTHONIOENCODING": "ascii"},
        timeout=COMPILE_SECONDS,
    )
    assert result.returncode == 0, result.stderr
    assert b"[8H]" in result.stdout
    assert b"the round!" in result.stdout


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no pseudo-terminal")
@pytest.mark.parametrize(
    ("flags", "way_out"),
    [("--special --players 3", "quit"), ("--game old-maid --tease", "^C"), ("--match", "^D")],
)
def test_a_round_in_a_real_terminal(flags, way_out):
    import pexpect

    colours = {name: value for name, value in os.environ.items() if name != "NO_COLOR"}
    arguments = [*PLAY[1:], *flags.split(), "--seed", "3", "--pace", "instant"]
    child = pexpect.spawn(
        PLAY[0],
        arguments,
        env=colours | {"TERM": "xterm-256color"},
        encoding="utf-8",
        timeout=COMPILE_SECONDS,
        # A shell's background job ignores Ctrl-C, and so would its children.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    child.delaybeforesend, child.logfile_read = None, io.StringIO()
    prompt = "\x1b[1;36m> "
    try:
        for line, answer in (("7z", "not a move"), ("help", "hint"), ("hint", "%")):
            child.expect_exact(prompt)
            child.sendline(line)
            child.expect_exact(answer)
        while child.expect_exact([prompt, "review"]) == 0:
            child.sendline("1")
        child.expect_exact(prompt)
        child.delaybeforesend = 0.3  # Python misses a signal that comes just before its read.
        child.sendline(way_out) if way_out == "quit" else child.sendcontrol(way_out[1])
        child.expect_exact("Goodbye!")
        child.expect(pexpect.EOF)
        assert child.wait() == 0
    finally:
        child.close(force=True)
    assert "\x1b[31;107m[" in child.logfile_read.getvalue()  # A red card.
    assert "Traceback" not in child.logfile_read.getvalue()


def test_two_people_take_turns_behind_a_curtain(sit, monkeypatch):
    monkeypatch.setattr(Screen, "wipe", lambda screen: screen.say("WIPED"))
    game = at_table(CrazyEights("3S 4S 5S", "5H 6D 7D", starter="9H", stock="KC"), people=(0, 1))
    mia, ben, *_ = sit(game, "", "draw", "", "", "5h", "").split("WIPED")
    assert mia.index("Mia's turn. Press Enter") < mia.index("[3♠]") < mia.index("king of clubs")
    assert ben.index("Mia draws a card.") < ben.index("Ben's turn. Press") < ben.index("[6♦]")
    assert not re.search(r"\[\w+♦\]", mia)
    assert not re.search(r"\[\w+♠\]|king of|K♣", ben)


def test_one_person_catches_another(sit):
    game = at_table(CrazyEights("3H 4C", "5D 6D", starter="9H", special="last_card"), people=(0, 1))
    assert "Ben catches Mia not calling!" in sit(game, "", "3h", "", "catch")


def test_several_people_play_a_whole_game(sit):
    for rules in eights(players=4, special=True), maid(tease=True):
        game = new_game(rules, "random", people=(0, 1, 3))
        sit(game, *["1"] * 3000)
        assert game.finished


def test_the_replay_of_an_unfinished_game_says_so(sit):
    game = at_table(CrazyEights("3H 4H", "5H 8C", starter="9H"))
    assert "unfinished. --resume" in sit(game, replay=game.record())


def test_a_game_that_is_left_can_be_resumed(tmp_path):
    def play(typed, *flags):
        command = [*PLAY, "--store", tmp_path / "games.sqlite3", *flags]
        done = subprocess.run(command, input=typed, capture_output=True, encoding="utf-8")
        return done.stdout + done.stderr

    first = play("1\n" * 3, "--seed", "3", "--vs", "heuristic", "--save", tmp_path / "left.json")
    assert "--resume plays on" in first
    table = first[first.rindex("╭") : first.rindex("╰")]
    assert table in play("", "--resume", tmp_path / "left.json")
    assert table in (rest := play("1\n" * 300, "--resume"))
    assert "the round!" in rest
