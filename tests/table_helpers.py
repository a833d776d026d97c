"""Scripted deals for the table, and a server on a thread."""

import threading
from collections import Counter
from contextlib import contextmanager
from pathlib import Path

import uvicorn

from cardnight.envs.games import GAMES, Rules
from cardnight.table.host import Host
from cardnight.table.plan import Plan
from cardnight.table.turns import Waiting
from cardnight.table.web.launch import listen
from cardnight.table.web.server import new_app

NO_RUNS = Path(__file__).with_name("no-such-folder")


def eights(**options):
    return Rules(GAMES["crazy-eights"], GAMES["crazy-eights"].options(**options))


def maid(**options):
    return Rules(GAMES["old-maid"], GAMES["old-maid"].options(**options))


def new_game(rules, agent="heuristic", seed=0, seat=0, deck=None, name="You"):
    """The person sits at `seat`, or nowhere if that is None."""
    lineup = [None if each == seat else agent for each in range(rules.options.players)]
    return Host(seed, NO_RUNS).new_game(rules, lineup, name, deck)


def scripted(hands, then, agent="heuristic", seed=0, **options):
    """Crazy Eights with these hands. `then` is the starter, and the top of the stock."""
    hands = [hand.split() for hand in hands]
    rules = eights(players=len(hands), hand_size=len(hands[0]), **options)
    first = [card for cards in zip(*hands, strict=True) for card in cards] + then.split()
    names = rules.game.card_names(rules.options)
    rest = Counter(names[card] for card in rules.game.deck(rules.options)) - Counter(first)
    return new_game(rules, agent, seed, deck=[*first, *rest.elements()])


def next_move(game):
    """The person takes the first move on offer, and never calls or catches."""
    if game.waiting is Waiting.PERSON:
        return game.play(game.view()["choices"][0]["move"])
    return game.next_round() if game.waiting is Waiting.NEXT_ROUND else game.go_on()


def play_out(game):
    while game.waiting is not Waiting.NOTHING:
        next_move(game)
    return game


@contextmanager
def serving(host=None, plan=None, room=None, port=0):
    """The address of a running server."""
    app = new_app(host or Host(0, NO_RUNS), plan or Plan(eights(), (None, "champion")), room=room)
    server = uvicorn.Server(uvicorn.Config(app, log_level="warning", lifespan="off", ws="none"))
    with listen("127.0.0.1", port) as listener:
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        address = f"http://127.0.0.1:{listener.getsockname()[1]}/"
        thread.start()
        try:
            yield address
        finally:
            server.should_exit = True
            thread.join()
