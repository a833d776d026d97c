"""What a release does, as data that tests/release/ holds every later one to.

In tests/, `python -m helpers.pins NAME` stores it for the installed cardnight. That needs the
`openspiel` extra. Never remake a stored folder.
"""

import gzip
import hashlib
import json
import pickle
import shutil
import sys
import tempfile
from contextlib import contextmanager
from functools import cache
from itertools import cycle
from pathlib import Path
from random import Random

import gymnasium
import numpy as np

from cardnight.agents import load_agent, rules_of
from cardnight.envs import crazy_eights_v0
from cardnight.envs.records import load_record
from cardnight.table.evening.organiser import Organiser
from cardnight.table.web.invitations import Keys
from helpers.card_table import NO_RUNS, ScriptedRoom, connect, draft, serving
from helpers.commands import TINY, scores, succeed
from helpers.random_play import IDS, SETTINGS

STORED = Path(__file__).parents[1] / "release" / "stored"
NETWORK = Path(__file__).parents[1] / "training" / "stored" / "crazy-eights-1"


# Seeded traces


def any_legal(mask, random):
    return random.choice(np.flatnonzero(mask).tolist() or [0])


def step_aec(env, random):
    if not env.agents:
        env.reset()
    observation, _, terminated, truncated, _ = seen = env.last()
    env.step(None if terminated or truncated else any_legal(observation["action_mask"], random))
    return seen, env.agent_selection, env.state(), json.dumps(env.describe())


def step_parallel(env, random):
    if not env.agents:
        env.reset()
    moves = range(env.action_space("player_0").n)
    for action in random.sample(moves, len(moves)):
        try:
            return env.step({f"player_{env.describe()['seat']}": action})
        except ValueError:
            continue


def step_gymnasium(env, random):
    if not env.unwrapped.action_masks().any():
        env.reset()
    return env.step(any_legal(env.unwrapped.action_masks(), random))


def step_vector(env, random):
    *outcome, infos = env.step([any_legal(mask, random) for mask in env.action_masks()])
    finals = [each for each in infos.get("final_obs", []) if each is not None]
    return outcome, infos["seat"], infos["action_mask"], finals


def step_batch(batch, _):
    batch.step(batch.random_actions())
    ends = batch.terminated, batch.truncated, batch.final_observations
    histories = [] if batch.histories is None else [batch.histories, batch.final_histories]
    return batch.observations, batch.masks, batch.seats, batch.rewards, ends, histories


def step_sb3(envs, random):
    observations, rewards, dones, _ = envs.step([any_legal(m, random) for m in envs.action_masks()])
    return observations, rewards, dones


APIS = {
    "aec": (lambda game, **options: game.env(**options), step_aec),
    "parallel": (lambda game, **o: game.parallel_env(illegal="raise", **o), step_parallel),
    "gymnasium": (lambda game, **options: gymnasium.make(IDS[game], **options), step_gymnasium),
    "vector": (lambda game, **options: gymnasium.make_vec(IDS[game], 3, **options), step_vector),
    "batch": (lambda game, **options: game.batch(3, **options), step_batch),
}
TRACED = {f"{api} {setting}": (api, *SETTINGS[setting]) for api in APIS for setting in SETTINGS} | {
    f"{api} skipping": (api, crazy_eights_v0, {"players": 3, "special": True, "skip_forced": True})
    for api in APIS
    if api != "batch"
}
TRACED |= {
    f"{api} {setting} {form}": (api, game, options | extra)
    for api in APIS
    for setting, (game, options) in SETTINGS.items()
    for form, extra in {"menu": {"menu": True}, "history": {"history": 12}}.items()
    if setting.endswith(("match", "tease"))
}
PICKLED = {
    name: TRACED[name] for name in TRACED if any(map(name.count, ("match", "tease", "skip")))
}
PICKLED["gymnasium agents"] = (
    "gymnasium",
    crazy_eights_v0,
    {"players": 4, "opponents": ["expert", "random", "network"]},
)


STEPS = {api: step for api, (_, step) in APIS.items()} | {"sb3": step_sb3}


def leaves(value):
    if isinstance(value, dict):
        value = [[name, value[name]] for name in sorted(value)]
    if not isinstance(value, list | tuple):
        return [np.asarray(value)]
    return [leaf for part in value for leaf in leaves(part)]


def trace(env, api, steps):
    """A fingerprint of all that the env gives, types and shapes included."""
    digest, random = hashlib.sha256(), Random(0)
    for leaf in leaves([STEPS[api](env, random) for _ in range(steps)]):
        digest.update(f"{leaf.dtype}{leaf.shape}".encode() + leaf.tobytes())
    return digest.hexdigest()[:16]


def started(api, game, options):
    if "opponents" in options:
        network = load_agent(NETWORK, game.env())
        network.name = "network"
        named = [network if each == "network" else each for each in options["opponents"]]
        options = options | {"opponents": named}
    env = APIS[api][0](game, **options)
    env.reset(seed=11)
    return env


@cache
def seeded_trace(name):
    return trace(started(*TRACED[name]), TRACED[name][0], 300)


# A model, and an evaluation


def predictions(path):
    from sb3_contrib import MaskablePPO

    model, batch = MaskablePPO.load(path), crazy_eights_v0.batch(8, seed=0)
    moves = []
    for _ in range(20):
        actions, _ = model.predict(batch.observations, action_masks=batch.masks, deterministic=True)
        batch.step(actions)
        moves += actions.tolist()
    return moves


def save_menu_models(folder):
    from sb3_contrib import MaskablePPO

    from cardnight.integrations.sb3 import MovePolicy, make_vec_env

    policies = {"mlp": ("MlpPolicy", {"net_arch": [4]}), "moves": (MovePolicy, {"units": 8})}
    for name, (policy, size) in policies.items():
        envs = make_vec_env("cardnight/CrazyEights-v0", 8, menu=True, players=3, special=True)
        model = MaskablePPO(policy, envs, 0.01, n_steps=64, policy_kwargs=size, seed=0)
        model.learn(1024).save(folder / f"{name}.menu.zip")


def moves_of_model(path):
    """The rules that the model knows it was trained under, and its moves under them."""
    rules = rules_of(f"sb3:{path}")
    batch, moves = crazy_eights_v0.batch(8, seed=0, **rules.options.as_dict()), []
    agent = load_agent(f"sb3:{path}", batch)
    for _ in range(20):
        batch.step(actions := agent.act_batch(batch.observations, batch.masks))
        moves += actions.tolist()
    return [str(rules), " ".join(map(str, moves))]


def evaluation():
    bots = "random", "greedy", "heuristic", "expert"
    return scores(
        "expert", "--vs", *bots, "--games", 4000, "--seed", 3, "--players", 3, "--special"
    )


# OpenSpiel


def serialized_states():
    import pyspiel

    import cardnight.integrations.openspiel  # noqa: F401

    for name in (
        "cardnight_crazy_eights(players=3,special=True)",
        "cardnight_old_maid(tease=True)",
    ):
        state = (game := pyspiel.load_game(name)).new_initial_state()
        for _ in range(20):
            state.apply_action(state.legal_actions()[-1])
        yield pyspiel.serialize_game_and_state(game, state)


def rest_of_state(serialized):
    """A fingerprint of all that the players see from there to the end, and their returns."""
    import pyspiel

    import cardnight.integrations.openspiel  # noqa: F401

    (_, state), digest = pyspiel.deserialize_game_and_state(serialized), hashlib.sha256()
    random = Random(0)
    while not state.is_terminal():
        seat = state.current_player()
        digest.update(repr([seat, state.observation_tensor(seat), state.history()]).encode())
        digest.update(state.information_state_string(seat).encode())
        state.apply_action(random.choice(state.legal_actions()))
    return [digest.hexdigest()[:16], state.returns()]


# Saved games


def end_of_record(path):
    """The result that a saved game's last step shows."""
    replay = Organiser(0, NO_RUNS).replay(load_record(path))
    review = replay.review(replay.finished_rounds)
    view = review.frame(review.steps)["view"]
    return [view["round"], view["scores"], view["hands"], view["result"]["winners"]]


# The table's store

FAMILY = draft(
    {"name": "Mia"},
    {"name": "Ben", "elsewhere": True},
    "heuristic",
    hand_size=4,
    match=True,
    target=150,
)


@contextmanager
def table_on(path):
    """A table under --lan with this store: its keys, and a client for the host and the guest."""
    room = ScriptedRoom(path, Organiser(4, NO_RUNS))
    keys = Keys(*map(room.dealer.store.secret, ("host", "invitation")))
    with (
        serving(room, keys=keys) as address,
        connect(address) as mia,
        connect(address) as ben,
    ):
        yield keys, mia, ben


def play_family_until(is_far_enough, game, mia, ben):
    """Each takes the first move on offer. The agent moves because a screen is listening."""
    with mia.stream("GET", f"{game}/events") as _listening:
        for client in cycle([mia, ben]):
            view = client.get(game).json()["view"]
            if client is ben and is_far_enough(view):
                return
            moves = [choice["move"] for choice in view["choices"]]
            if moves := moves + ["next round"] * (view["waiting"] == "next_round"):
                body = {"move": moves[0], "version": view["version"]}
                client.post(f"{game}/moves", json=body).raise_for_status()


def save_store(path):
    """Stops in the second round of a match, on the guest's turn. Returns the way back in."""
    with table_on(path) as (keys, mia, ben):
        mia.get(f"/?key={keys.host}"), ben.get(f"/?invitation={keys.invitation}")
        game = (
            f"/api/games/{mia.post('/api/games', json=FAMILY | {'pace': 'instant'}).json()['id']}"
        )
        ben.post(f"{game}/seats/1/join").raise_for_status()
        play_family_until(lambda view: view["round"] == 2 and view["choices"], game, mia, ben)
        return {"game": game, "cookies": [dict(mia.cookies), dict(ben.cookies)]}


def finish_stored_match(path, game, cookies):
    """What the stored cookies are shown at first, and the record once they have played on."""
    with tempfile.TemporaryDirectory() as scratch, table_on(Path(shutil.copy(path, scratch))) as at:
        _, mia, ben = at
        mia.cookies, ben.cookies = cookies
        shown = [each.get(route).json() for each in (mia, ben) for route in (game, "/api/lobby")]
        play_family_until(lambda view: view["waiting"] == "nothing", game, mia, ben)
        return shown, mia.get(f"{game}/record").json()


def save(path, data):
    text = json.dumps(data, indent=1 if path.name == "pins.json" else None) + "\n"
    path.write_bytes(
        gzip.compress(text.encode(), mtime=0) if path.suffix == ".gz" else text.encode()
    )


def store(folder):
    folder.mkdir(parents=True)
    pins = {"traces": {name: seeded_trace(name) for name in TRACED}, "pickles": {}}
    pickles = {}
    for name, (api, game, options) in PICKLED.items():
        trace(env := started(api, game, options), api, 7)
        pickles[name] = pickle.dumps(env)
        pins["pickles"][name] = trace(env, api, 150)
    (folder / "envs.pickle.gz").write_bytes(gzip.compress(pickle.dumps(pickles), mtime=0))
    with tempfile.TemporaryDirectory() as scratch:
        succeed("train", *TINY, "--steps", 4096, "--out", Path(scratch, "run"))
        shutil.copy(Path(scratch, "run", "model.zip"), folder)
        words = "greedy", "--vs", "expert", "--games", 20, "--save-lost", "--save-count", 1
        succeed("evaluate", *words, "--save-games", Path(scratch, "games"))
        shutil.copy(Path(scratch, "games", "game-1.json"), folder / "evaluated.game.json")
    pins["predictions"] = json.dumps(predictions(folder / "model.zip"))
    save_menu_models(folder)
    pins["menu models"] = {path.name: moves_of_model(path) for path in folder.glob("*.menu.zip")}
    pins["store"] = save_store(folder / "games.sqlite3")
    _, record = finish_stored_match(folder / "games.sqlite3", **pins["store"])
    save(folder / "family.game.json", record)
    pins["records"] = {path.name: end_of_record(path) for path in folder.glob("*.game.json")}
    save(folder / "openspiel.json.gz", {each: rest_of_state(each) for each in serialized_states()})
    pins["evaluation"] = evaluation()
    save(folder / "pins.json", pins)


if __name__ == "__main__":
    store(STORED / sys.argv[1])
