import csv
import json

import numpy as np
import pytest
from helpers.commands import TINY, TINY_KEYS, refusal, scores, succeed
from safetensors import safe_open
from sb3_contrib import MaskablePPO
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from cardnight.agents import load_agent
from cardnight.agents.network import Network
from cardnight.envs import crazy_eights_v0
from cardnight.training import train
from cardnight.training.config import Config
from cardnight.training.learner import Learner
from cardnight.training.opponents import POOL_SIZE, Opponents, load_opponents
from cardnight.training.run_folder import Checkpoint
from cardnight.training.schedule import Schedule
from cardnight.training.settings import Settings

pytestmark = pytest.mark.usefixtures("empty_folder")

SELF_PLAY = ("--self-play", 0.3, "--past-play", 0.3)


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    folder = tmp_path_factory.mktemp("trained") / "run"
    words = "--steps", 200_000, "--tables", 512, "--batch-size", 1024, "--games", 2000
    return folder, succeed("train", *words, "--seed", 5, "--out", folder)


def weights(folder):
    return (folder / "agent.safetensors").read_bytes()


def learner_for(**values):
    config = Config.of({"tables": 256, "rollout": 8, "units": 16, **values})
    return Learner(config, load_opponents(config))


def test_a_short_run_learns_to_beat_heuristic(trained):
    row = scores(trained[0], "--vs", "heuristic", "--games", 10_000, "--seed", 77)["results"][0]
    assert row["ci95"][0] > 0.53


def test_a_run_reports_and_records_itself(trained):
    folder, out = trained
    record = json.loads((folder / "run.json").read_text())
    for text in (f"{record['results'][0]['ci95'][0]:.2%}", "2,000", "evaluate.py", "play.py --vs"):
        assert text in out
    assert (record["seed"], record["options"]["players"], record["format_version"]) == (5, 2, 1)
    assert "--steps 200000" in record["commands"][0]
    assert {"cardnight", "torch", "sb3-contrib"} <= record["versions"].keys()
    with safe_open(folder / "agent.safetensors", "numpy") as file:
        assert {"game", "env_version", "options", "format_version"} <= file.metadata().keys()
    logged = [float(row["win_rate"]) for row in csv.DictReader((folder / "log.csv").open())]
    events = EventAccumulator(str(folder)).Reload().Scalars("win_rate")
    assert [event.value for event in events] == pytest.approx(logged)
    assert (folder / "learning_curve.png").read_bytes().startswith(b"\x89PNG")


def test_the_weights_file_plays_as_the_trained_policy(trained):
    model, batch = MaskablePPO.load(trained[0] / "model.zip"), crazy_eights_v0.batch(200, seed=0)
    agent = load_agent(trained[0], batch)
    for _ in range(40):
        moves, _ = model.predict(batch.observations, action_masks=batch.masks, deterministic=True)
        assert (agent.act_batch(batch.observations, batch.masks) == moves).all()
        batch.step(moves)


def test_the_learner_gets_its_own_rewards_and_only_real_choices():
    env, first_move = learner_for(players=4).env, np.argmax
    env.reset()
    paid = []
    for _ in range(60):
        masks = env.action_masks()
        _, rewards, dones, _ = env.step(first_move(masks, axis=1))
        assert dones[masks.sum(axis=1) == 1].all()  # The game ended before it had a choice.
        assert not rewards[~dones].any()
        paid += rewards[dones].tolist()
    assert np.unique(paid) == pytest.approx([-1 / 3, 1])
    assert 0.1 < np.mean(np.array(paid) > 0) < 0.3


def test_a_truncation_hands_over_the_learners_own_view():
    env = learner_for(max_steps=6).env
    before, seen = env.reset(), 0
    for _ in range(6):
        after, _, _, infos = env.step(env.action_masks().argmax(axis=1))
        for table, info in enumerate(infos):
            if info.get("TimeLimit.truncated"):
                old, new = crazy_eights_v0.VIEW.read([before[table], info["terminal_observation"]])
                assert (old.hand * new.hand).sum() >= old.hand.sum() - 3
                seen += 1
        before = after
    assert seen > 100


def test_one_run_covers_several_rule_sets():
    keys = {"mix": [{"players": 7, "special": True}], "self_play": 0.5, "past_play": 0.5}
    views = crazy_eights_v0.VIEW.read(learner_for(**keys).env.reset())
    assert {*zip(views.players, views.jokers, strict=True)} == {(2, 0), (7, 1)}
    assert np.isfinite([*train(**TINY_KEYS, **keys, steps=1).curve[-1].values()]).all()


def test_hidden_features_and_hidden_hands_stay_out_of_the_policy():
    keys = {"hide": ["follows"], "critic_sees_hands": True}
    learnt = train(**TINY_KEYS, **keys, steps=1).agent.weights["move.weight"]
    assert (learnt[:, 0].any(), learnt[:, 1].any()) == (False, True)
    learner = learner_for(**keys)
    views = learner.policy.obs_to_tensor(learner.env.reset())[0]
    blind, masks = views.clone(), learner.env.action_masks()
    blind[:, crazy_eights_v0.VIEW.size :] = 0
    (_, value, logp), (_, blind_value, blind_logp) = (
        learner.policy(each, True, masks) for each in (views, blind)
    )
    assert (logp == blind_logp).all()
    assert (value != blind_value).any()


def test_the_pool_of_past_selves_stays_small_and_spans_the_run():
    config = Config.of({"past_play": 0.5})
    some = load_agent("champion", config.rules).weights
    opponents = Opponents(
        config, load_opponents(config), lambda name: Network(name, config.rules.game, 0, some)
    )
    opponents.reseed(0)
    for update in range(1000):
        opponents.refresh(some, update)
        assert len(opponents.pool) <= POOL_SIZE
    assert sorted(opponents.pool) == list(range(0, 1000, 64))


def test_the_same_seed_and_steps_give_the_same_weights(tmp_path):
    for name, seed in (("a", 1), ("b", 1), ("c", 2)):
        succeed("train", *TINY, *SELF_PLAY, "--steps", 1500, "--seed", seed, "--out", name)
    assert weights(tmp_path / "a") == weights(tmp_path / "b") != weights(tmp_path / "c")


def test_the_saved_config_repeats_a_timed_run(tmp_path):
    succeed("train", *TINY, "--minutes", 0.004, "--special", "skip", "--out", "a")
    succeed("train", "--config", "a/config.toml", "--out", "b")
    assert weights(tmp_path / "a") == weights(tmp_path / "b")


def test_a_timed_schedule_falls_like_a_counted_one():
    timed, settings = Schedule(), Settings(minutes=1, learning_rate=1)
    rates = []
    while timed.share_done(settings) < 1:
        rates.append(timed.learning_rate(settings))
        timed.note_update(settings, seconds=8)
    assert rates == [1, 1, 1, 1, 1, 0.75, 0.5, 0.25]
    counted = timed.as_counted(settings)
    steps = range(0, counted.steps, counted.steps_per_update)
    assert [Schedule(step).learning_rate(counted) for step in steps] == rates


def test_resume_continues_the_optimiser_the_count_and_the_pool(tmp_path):
    succeed("train", *TINY, *SELF_PLAY, "--steps", 9 * 512, "--out", "a")
    before = Checkpoint.load(tmp_path / "a")
    assert "already has" in refusal("train", "--resume", "a", "--steps", 512)
    assert "keeps the saved --players" in refusal("train", "--resume", "a", "--players", 3)
    succeed("train", "--resume", "a", "--steps", 12 * 512)
    after = Checkpoint.load(tmp_path / "a")
    assert (after.schedule.steps, len(after.commands)) == (12 * 512, 2)
    assert (before.state["adam/0/step"], after.state["adam/0/step"]) == (9 * 2, 12 * 2)
    assert (after.state["pool/8/move.weight"] == before.state["pool/8/move.weight"]).all()
    assert after.log[: len(before.log)] == before.log
    moved = np.abs(
        after.state["policy/actor.move.weight"] - before.state["policy/actor.move.weight"]
    )
    assert 0 < moved.max() < 0.03


def test_plain_old_maid_trains_and_is_called_pure_chance(tmp_path):
    out = succeed("train", *TINY, "--game", "old-maid", "--steps", 512)
    assert "pure chance" in out
    assert "--tease" in out
    assert scores("--games", 4)["results"][0]["game"] == "old-maid"


def test_an_existing_folder_is_never_overwritten(trained):
    before = weights(trained[0])
    assert "never overwritten" in refusal("train", "--steps", 1, "--out", trained[0])
    assert weights(trained[0]) == before


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("--steps 5 --minutes 1", "not both"),
        ("--minutes nan", "minutes must be"),
        ("--vs heuristc", "Did you mean 'heuristic'"),
        ("--vs search", "too slow"),
        ("--device tpu", "Choose from: auto"),
        ("--self-play 0.7 --past-play 0.7", "at most 1"),
        ("--batch-size 1000", "must divide"),
        ("--hide nothing", "unknown feature"),
        ("--game old-maid --critic-sees-hands", "not available"),
        ("--game old-maid --special", "option of Crazy Eights"),
        ("--config none.toml", "no config file"),
        ("--resume none", "no checkpoint"),
        ("--workers 2", "for a sweep"),
        ("--seeds 1 1", "different values"),
        ("--seeds 1 2 --seed 3", "not both"),
        ("--tables 65536 --rollout 1024", "tables × rollout must be a whole number from 1 to 4,"),
        ("--epochs 1e6", "epochs must be"),
        ("--games 1e15", "games must be"),
        ("--steps 1.5", "'1.5' is not a whole number"),
        ("--steps 2.500", "'2.500' is not a whole number"),
        ("--steps 1.25e1", "not a whole number"),
        ("--steps 1e999999999", "not a whole number"),
    ],
)
def test_bad_input_is_one_message_and_makes_no_folder(tmp_path, words, message):
    assert message in refusal("train", *words.split())
    assert not list(tmp_path.iterdir())
