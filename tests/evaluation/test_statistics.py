import tracemalloc

import numpy as np
import pytest

from cardnight.envs import crazy_eights_v0, old_maid_v0
from cardnight.evaluation import Contest
from cardnight.evaluation.statistics import Estimate, Sample, across_seeds, wilson

REPEATS = 2000


def sample_of(wins, replays):
    """`wins` is deals × columns."""
    sample = Sample(replays, *wins.shape)
    for column, each in enumerate(wins.T):
        sample.add(column, 0, each)
    return sample


def coverage(estimates, truth):
    return np.mean([each.low <= truth <= each.high for each in estimates])


@pytest.mark.parametrize(("deals", "t"), [(2, 12.7062), (3, 4.3027), (11, 2.2281)])
def test_few_deals_get_students_t(deals, t):
    assert wilson(0, 1, deals).high == pytest.approx(t**2 / (1 + t**2), abs=1e-5)


def test_wilson_matches_the_textbook():
    assert wilson(0.5, 100, 10**9) == pytest.approx((0.5, 0.40383, 0.59617), abs=1e-5)
    assert wilson(0, 10, 10**9) == pytest.approx((0, 0, 0.27753), abs=1e-5)


@pytest.mark.parametrize("deals", [30, 400])
@pytest.mark.parametrize(
    "chances",  # Of 0, 1, 2 … wins on a deal.
    [(0.45, 0.05, 0.5), (0.05, 0.75, 0.2), (0.3, 0.4, 0.2, 0.08, 0.02)],
    ids=["replays alike", "replays opposed", "four seats"],
)
def test_the_interval_covers_a_known_rate(chances, deals):
    generator, replays = np.random.default_rng(0), len(chances) - 1
    wins = generator.choice(len(chances), (REPEATS, deals, 1), p=chances)
    truth = np.dot(chances, range(len(chances))) / replays
    estimates = [sample_of(each, replays).rate({0: 1}) for each in wins]
    assert coverage(estimates, truth) == pytest.approx(0.95, abs=0.02)


def test_the_paired_interval_covers_a_known_gap_and_gains_from_pairing():
    generator = np.random.default_rng(0)
    rng = generator.random((REPEATS, 1000, 1, 1))
    wins = (rng + 0.1 * generator.random((REPEATS, 1000, 2, 2)) < [0.55, 0.52]).sum(axis=2)
    samples = [sample_of(each, 2) for each in wins]
    gaps = [sample.difference(0, 1) for sample in samples]
    assert coverage(gaps, 0.03) == pytest.approx(0.95, abs=0.02)
    alone = samples[0].rate({0: 1})
    assert gaps[0].high - gaps[0].low < (alone.high - alone.low) / 2


def test_rating_intervals_cover_known_ratings():
    elo, pairs = np.array([60, 10, -70]), {0: (0, 1), 1: (0, 2), 2: (1, 2)}
    chances = [1 / (1 + 10 ** ((elo[other] - elo[one]) / 400)) for one, other in pairs.values()]
    wins = np.random.default_rng(0).binomial(2, chances, (REPEATS, 300, 3))
    ratings = [sample_of(each, 2).ratings(pairs, 3) for each in wins]
    for agent, truth in enumerate(elo):
        assert coverage([each[agent] for each in ratings], truth) == pytest.approx(0.95, abs=0.02)


@pytest.mark.parametrize("deals", [2, 5, 10, 25])
@pytest.mark.parametrize("by_luck", [0, 0.8], ids=["replays independent", "replays opposed"])
@pytest.mark.parametrize("gap", [40, 200])
def test_rating_intervals_cover_at_few_games(deals, by_luck, gap):
    """Where the deal decides both replays, each agent wins one, whatever its skill."""
    generator, pairs = np.random.default_rng(0), {0: (0, 1), 1: (0, 2), 2: (1, 2)}
    chances = 1 / (1 + 10 ** (-np.array([1, 2, 1]) * gap / 400))
    wins = generator.binomial(2, chances, (REPEATS, deals, 3))
    wins[generator.random((REPEATS, deals)) < by_luck] = 1
    exact = np.round((by_luck / 2 + (1 - by_luck) * chances) * 1e9).astype(int)
    truths = sample_of(exact[None], 10**9).ratings(pairs, 3)
    ratings = [sample_of(each, 2).ratings(pairs, 3) for each in wins]
    for agent, truth in enumerate(truths):
        assert coverage([each[agent] for each in ratings], truth.value) > 0.93


def test_groups_of_deals_give_the_interval_that_single_deals_give():
    wins = np.random.default_rng(0).binomial(2, [0.5, 0.4], (20_001, 2))
    wins[:, 1] = np.where(np.random.default_rng(1).random(20_001) < 0.5, *wins.T)
    sample = Sample(2, *wins.shape)
    for start, column in ((9000, 1), (0, 0), (0, 1), (9000, 0)):
        sample.add(column, start, wins[start : 9000 if start == 0 else None, column])
    gap, by_deal = sample.difference(0, 1), (wins[:, 0] - wins[:, 1]) / 2
    assert gap.value == pytest.approx(by_deal.mean())
    assert gap.high - gap.value == pytest.approx(1.96 * by_deal.std() / 20_001**0.5, rel=0.04)


def test_a_hundred_agents_at_eight_seats_are_rated_in_little_memory():
    generator, elo = np.random.default_rng(0), np.linspace(-50, 50, 100)
    pairs = dict(enumerate((a, b) for a in range(100) for b in range(100) if a != b))
    odds = np.array([10 ** ((elo[a] - elo[b]) / 400) / 7 for a, b in pairs.values()])
    wins = generator.binomial(8, odds / (1 + odds), (25, len(pairs)))
    tracemalloc.start()
    ratings = sample_of(wins, 8).ratings(pairs, 100)
    most = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert most < 100 * 10**6
    assert np.abs([each.value for each in ratings] - elo).max() < 10


@pytest.mark.parametrize(("by_seed", "by_deals"), [(0.02, 0.002), (0.001, 0.01)])
def test_the_interval_across_seeds_covers_the_luck_of_seeds_and_of_deals(by_seed, by_deals):
    generator, reach = np.random.default_rng(0), 1.96 * by_deals
    rates = generator.normal(0.6, by_seed, (REPEATS, 3)) + generator.normal(
        0, by_deals, (REPEATS, 1)
    )
    found = [across_seeds([Estimate(x, x - reach, x + reach) for x in runs]) for runs in rates]
    assert 0.94 < coverage(found, 0.6) < 0.98


def test_ratings_are_no_surer_than_the_win_rates_that_they_come_from():
    sample = sample_of(np.ones((5, 1), int), 2)
    rate, (first, second) = sample.rate({0: 1}), sample.ratings({0: (0, 1)}, 2)
    assert first.high - second.low >= 400 * np.log10(rate.high / (1 - rate.high))


@pytest.mark.parametrize("wins", [[[2]], [[0]] * 50, [[1]] * 50, [[2]] * 50])
def test_an_interval_never_closes_to_a_point(wins):
    rate = sample_of(np.array(wins), 2).rate({0: 1})
    assert 0 <= rate.low <= rate.value <= rate.high <= 1
    assert rate.high - rate.low > 0.05


def test_the_interval_covers_par_in_real_games_between_equals():
    env = crazy_eights_v0.env(hand_size=3)
    rates = [
        Contest(env, 200, seed).versus("heuristic", ["heuristic"]).results[0].win_rate
        for seed in range(300)
    ]
    assert 0.92 <= coverage(rates, 0.5) <= 0.98


def test_nobody_is_better_at_plain_old_maid():
    evaluation = Contest(old_maid_v0.env(players=3), 30_000).round_robin(
        ["random", "sly", "champion"]
    )
    # Three tests at once, so each interval is stretched to keep 95% for them all.
    for _, elo in evaluation.ratings:
        assert abs(elo.value) < 1.23 * (elo.high - elo.value)
    assert all(row.win_rate.value == pytest.approx(2 / 3, abs=0.01) for row in evaluation.results)
    losses = [1 - seat.value for seat in evaluation.results[0].by_seat]
    assert losses == pytest.approx([0.204339, 0.394906, 0.400755], abs=0.015)
