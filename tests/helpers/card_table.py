"""Games at the card table, and a server on a thread."""

import json
import re
import threading
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp

import httpx
import uvicorn

from cardnight.envs.games import GAMES, Rules
from cardnight.envs.language.vocabulary import CARD_WORDS
from cardnight.envs.records import GameRecord, Seat
from cardnight.table.evening.dealer import Dealer
from cardnight.table.evening.draft import ANIMALS
from cardnight.table.evening.organiser import Organiser
from cardnight.table.evening.plan import Plan
from cardnight.table.evening.store import Store
from cardnight.table.game.table_game import Waiting
from cardnight.table.web.launch import listen
from cardnight.table.web.room import Room
from cardnight.table.web.server import new_app

_STORES = TemporaryDirectory()
NO_RUNS = Path(__file__).with_name("no-such-folder")


def eights(**options):
    return Rules(GAMES["crazy-eights"], GAMES["crazy-eights"].options(**options))


def maid(**options):
    return Rules(GAMES["old-maid"], GAMES["old-maid"].options(**options))


IN_WORDS = re.compile(rf"the ({'|'.join(CARD_WORDS.values())})\b")
NAMES = ("Mia", "Ben", "Mum")


def new_game(rules, agent="heuristic", seed=0, seat=0, deck=None, name="You", people=()):
    """The person sits at `seat`, or nowhere if that is None. Or several sit at `people`."""
    seats = people or [seat]
    names, animals = iter(NAMES if people else [name]), iter(ANIMALS)
    sitting = [
        Seat(next(names), None) if each in seats else Seat(next(animals), agent)
        for each in range(rules.options.players)
    ]
    return Organiser(seed, NO_RUNS).play_on(GameRecord(rules, seed, (*sitting,), deck=deck))


def new_dealer(path=None, organiser=None):
    """A dealer that opens the store anew, as after a restart. By default that is an empty one."""
    path = path or Path(mkdtemp(dir=_STORES.name), "games.sqlite3")
    return Dealer(Store(path), organiser or Organiser(0, NO_RUNS))


class ScriptedRoom(Room):
    """A server's room, into which a test can put a game that it has prepared."""

    def __init__(self, path=None, organiser=None, limit=1000):
        super().__init__(new_dealer(path, organiser), limit)

    def add(self, game, pace=None, elsewhere=()):
        opened = self.dealer.add(game, pace)
        for seat in elsewhere:
            opened.player_in(seat).screen = None
        opened.keep()
        return self.open(opened).opened

    def game(self, game_id):
        return self.find(game_id).opened.game

    def restart(self):
        """Nothing is left but the store."""
        self._channels.clear()


def draft(*seats, game="crazy-eights", evening="", **options):
    """The request for a game. A seat is an agent's label, `None` for a person, or a wish."""
    wishes = [each if isinstance(each, dict) else {"agent": each} for each in seats]
    return {"game": game, "seats": wishes, "options": {game: options}, "evening": evening}


def at_table(deal, agent="heuristic", people=()):
    """A scripted deal from `helpers.deals`, as a game at the card table."""
    return new_game(Rules.of(deal.env), agent, deal.seed, deck=deal.deck, people=people)


def next_move(game):
    """A person takes the first move on offer, and never calls or catches."""
    if game.waiting is Waiting.PERSON:
        return game.play(game.view(game.turn)["choices"][0]["move"], seat=game.turn)
    return game.next_round() if game.waiting is Waiting.NEXT_ROUND else game.go_on()


def play_out(game):
    while game.waiting is not Waiting.NOTHING:
        next_move(game)
    return game


def cards_named(data):
    text = json.dumps(data)
    found = {*re.findall(r'"(\w\w\w?)"', text), *IN_WORDS.findall(text)}
    return {card for card, words in CARD_WORDS.items() if card in found or words in found}


def cards_seen(record):
    """By the env's account: for each seat, and for None, when it came to see each card.

    That is, a list of (moves made, round, card).
    """
    env, seen = record.rules.env(illegal="raise"), {}
    env.reset(seed=record.seed, options=record.deck and {"deck": record.deck})
    for made, action in enumerate([None, *record.moves]):
        if made:
            env.step(action)
        for seat, agent in enumerate(env.possible_agents):
            sights = seen.setdefault(seat, [])
            for event in env.unwrapped.history(agent)[len(sights) :]:
                number = (sights[-1][1] if sights else 0) + (event.kind == "round")
                sights.append((made, number, event.card))
    return seen | {
        None: [each[0] for each in zip(*seen.values(), strict=True) if len({*each}) == 1]
    }


def assert_no_secret_in(tables, record, seats):
    """`tables` are all that a screen with these seats was sent. A result shows every hand."""
    seen, checked = cards_seen(record), 0
    for table in tables:
        view, me = table["view"], table["view"]["me"]
        assert str(record.seed) not in json.dumps(table)
        assert me in (None, *seats)
        so_far = [(number, card) for made, number, card in seen[me] if made <= view["version"]]
        # The log and the events may reach back into the round before.
        earlier = {card for number, card in so_far if number <= view["round"]}
        earlier |= {"OM"} if view["result"] else set()  # "Fox has the Old Maid!"
        assert cards_named([view["log"], table["events"]]) - earlier == set()
        if not view["result"]:
            others = [hand for seat, hand in enumerate(view["hands"]) if seat != me]
            assert {card for hand in others for card in hand} <= {None}
            rest = table | {"events": [], "view": view | {"log": [], "old_maid": 0}}
            known = {card for number, card in so_far if number == view["round"]}
            assert cards_named(rest) - known == set()
            checked += 1
    assert checked > 5


def move(client, path, name, **more):
    version = client.get(path).json()["view"]["version"]
    return client.post(f"{path}/moves", json={"move": name, "version": version, **more}).json()


@contextmanager
def listening(client, path, query=""):
    """Gives a function that reads on until a table is as wanted, or to the end of the stream."""
    with client.stream("GET", f"{path}/events?{query}") as reply:
        lines = reply.raise_for_status().iter_lines()
        tables = (json.loads(line[5:]) for line in lines if line.startswith("data:"))
        yield lambda wanted=bool: next(filter(wanted, tables), None)


def connect(address):
    return httpx.Client(base_url=address, trust_env=False, verify=False, timeout=120)


@contextmanager
def serving(room=None, plan=None, port=0, keys=None):
    """The address of a running server."""
    plan = plan or Plan(eights(), (None, "champion"))
    app = new_app(room or ScriptedRoom(), plan, keys=keys)
    how = {"log_level": "critical", "lifespan": "off", "ws": "none", "timeout_graceful_shutdown": 0}
    server = uvicorn.Server(uvicorn.Config(app, **how))
    with listen("127.0.0.1", port) as listener:
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        address = f"http://127.0.0.1:{listener.getsockname()[1]}/"
        thread.start()
        try:
            yield address
        finally:
            server.should_exit = True
            thread.join()
