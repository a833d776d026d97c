"""Print the figures of docs/results.md for `champion` under rule sets that it never met."""

from statistics import fmean

from cardnight.envs.crazy_eights_v0 import random_rules
from cardnight.evaluation import across

SEED, GAMES = 2026, 20_000
UNSEEN = [random_rules(seed) for seed in range(SEED, SEED + 20)]  # Training's start at 1,000,000.

if __name__ == "__main__":
    for players in 2, 4:
        rows = across("champion", UNSEEN, "expert", GAMES, seed=SEED, players=players).rows()
        reach = sum(((row["high"] - row["low"]) / 2) ** 2 for row in rows) ** 0.5 / len(rows)
        mean = fmean(row["win_rate"] for row in rows)
        print(
            f"{players} players: {mean:.2%} (±{100 * reach:.2f}),",
            f"above par in {sum(row['low'] > row['par'] for row in rows)} of {len(rows)},",
            f"{sum(row['truncations'] for row in rows)} games truncated",
        )
