"""What a release does, as data that tests/release/ holds every later one to.

`python tests/release_pins.py` stores it for the current version. Never remake a stored folder.
"""

import ast
import gzip
import hashlib
import json
import pickle
import shutil
import tempfile
from pathlib import Path
from random import Random

import gymnasium
import httpx
import numpy as np
from commands import TINY, scores, succeed
from envs_play import IDS, SETTINGS
from table_helpers import NO_RUNS, serving

import cardnight
from cardnight.agents import load_agent
from cardnight.envs import crazy_eights_v0
from cardnight.table.host import Host

STORED = Path(__file__).with_name("release") / "stored"
NETWORK = Path(__file__).with_name("training") / "stored" / "crazy-eights-1"


# Seeded traces


def any_legal(mask, random):
    return random.choice(np.flatnonzero(mask).tolist())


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
    return batch.observations, batch.masks, batch.seats, batch.rewards, ends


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
PICKLED = {name: TRACED[name] for name in TRACED if name.endswith(("match", "tease", "skipping"))}
PICKLED["gymnasium agents"] = (
    "gymnasium",
    crazy_eights_v0,
    {"players": 4, "opponents": ["expert", "random", "network"]},
)


def leaves(value):
    if isinstance(value, dict):
        value = [[name, value[name]] for name in sorted(value)]
    if not isinstance(value, list | tuple):
        return [np.asarray(value)]
    return [leaf for part in value for leaf in leaves(part)]


def trace(env, api, steps):
    """A fingerprint of all that the env gives, types and shapes included."""
    digest, random = hashlib.sha256(), Random(0)
    for leaf in leaves([APIS[api][1](env, random) for _ in range(steps)]):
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


def evaluation():
    bots = "random", "greedy", "heuristic", "expert"
    return scores(
        "expert", "--vs", *bots, "--games", 4000, "--seed", 3, "--players", 3, "--special"
    )


# The table's routes

TABLES = {
    "eights": {
        "game": "crazy-eights",
        "options": {"players": 3, "special": True, "match": True, "target": 120},
        "lineup": ["greedy", None, "heuristic"],
    },
    "maid": {
        "game": "old-maid",
        "options": {"players": 4, "tease": True},
        "lineup": [None, "wary", "sly", "random"],
        "name": "Mia",
    },
    "watched": {
        "game": "old-maid",
        "options": {"players": 3, "deck": "picture"},
        "lineup": ["random"] * 3,
    },
}


def visit(setup, seed=4):
    """A whole game over every route. Returns each request's status and reply, and the record."""
    replies, random = [], Random(seed)
    with (
        serving(Host(seed, NO_RUNS)) as address,
        httpx.Client(base_url=address, trust_env=False, verify=False, timeout=120) as client,
    ):

        def ask(path, body=None):
            reply = client.get(path) if body is None else client.post(path, json=body)
            replies.append([reply.status_code, reply.json()])
            return reply.json()

        ask("/api/ping")
        table = ask("/api/games", setup)
        game = f"/api/games/{table['id']}"
        ask(f"{game}/record"), ask(f"{game}/review/1/0")
        while (view := table["view"])["waiting"] != "nothing":
            moves = [choice["move"] for choice in view["choices"]]
            if moves and view["version"] % 3 == 0:
                ask(f"{game}/hint")
                ask(f"{game}/moves", {"move": "go on", "version": view["version"]})
            if view["waiting"] == "moment":
                moves = ["call" if view["turn"] == view["me"] else "catch", "go on"]
            automatic = "next round" if view["waiting"] == "next_round" else "go on"
            move = random.choice(moves or [automatic])
            table = ask(f"{game}/moves", {"move": move, "version": view["version"]})
        ask(f"{game}/moves", {"move": "go on", "version": 0}), ask(game)
        record = ask(f"{game}/record")
        ask(f"{game}/leave", {}), ask(game), ask("/api/replays/given", {})
        review = f"/api/games/{ask('/api/replays', record)['id']}/review/1"
        for step in range(1, ask(f"{review}/0")["steps"] + 1, 5):
            ask(f"{review}/{step}")
    return replies, record


# Modules


def public_names(source):
    """Those that a module defines, with each class's methods as `Class.method`."""
    names = []
    for node in ast.parse(source).body:
        if isinstance(node, ast.Assign | ast.AnnAssign):
            targets = node.targets if isinstance(node, ast.Assign) else [node.target]
            parts = [part for target in targets for part in ast.walk(target)]
            names += [part.id for part in parts if isinstance(part, ast.Name)]
        elif isinstance(node, ast.FunctionDef | ast.ClassDef):
            methods = node.body if isinstance(node, ast.ClassDef) else []
            names.append(node.name)
            names += [f"{node.name}.{m.name}" for m in methods if isinstance(m, ast.FunctionDef)]
    return [name for name in names if not any(part[0] == "_" for part in name.split("."))]


def modules():
    root, found = Path(cardnight.__file__).parent, {}
    folders = ("agents", "envs", "evaluation", "table", "training")
    for path in [*root.glob("*.py"), *(p for f in folders for p in (root / f).rglob("*.py"))]:
        parts = path.relative_to(root).with_suffix("").parts
        name = ".".join(["cardnight", *parts]).removesuffix(".__init__")
        found[name] = " ".join(public_names(path.read_text("utf-8")))
    return dict(sorted(found.items()))


def store(folder):
    folder.mkdir(parents=True)
    pins = {"traces": {name: seeded_trace(name) for name in TRACED}, "pickles": {}}
    pickles, replies = {}, {}
    for name, (api, game, options) in PICKLED.items():
        trace(env := started(api, game, options), api, 7)
        pickles[name] = pickle.dumps(env)
        pins["pickles"][name] = trace(env, api, 150)
    with tempfile.TemporaryDirectory() as scratch:
        succeed("train", *TINY, "--steps", 4096, "--out", Path(scratch, "run"))
        shutil.copy(Path(scratch, "run", "model.zip"), folder)
    for name, setup in TABLES.items():
        replies[name], record = visit(setup)
        (folder / f"{name}.game.json").write_text(json.dumps(record) + "\n")
    pins["predictions"] = json.dumps(predictions(folder / "model.zip"))
    pins |= {"evaluation": evaluation(), "modules": modules()}
    (folder / "pins.json").write_text(json.dumps(pins, indent=1) + "\n")
    (folder / "envs.pickle.gz").write_bytes(gzip.compress(pickle.dumps(pickles), mtime=0))
    (folder / "replies.json.gz").write_bytes(gzip.compress(json.dumps(replies).encode(), mtime=0))


if __name__ == "__main__":
    store(STORED / cardnight.__version__)
