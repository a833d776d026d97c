"""Plotting the learning curve."""

from collections.abc import Mapping, Sequence

from matplotlib.ticker import EngFormatter, PercentFormatter

from cardnight.envs.games import Rules
from cardnight.evaluation import plots


def draw_curve(
    log: Sequence[Mapping[str, float]], rules: Rules, opponent: str, baselines: Mapping[str, float]
) -> bytes:
    """`baselines` has each rule bot's win rate against the same opponent."""
    axes = plots.new_axes(4.5)
    steps, rates, lows, highs = (
        [row[name] for row in log] for name in ("steps", "win_rate", "ci95_low", "ci95_high")
    )
    axes.plot(steps, rates, ".-", color=plots.INK, label="this run")
    axes.fill_between(steps, lows, highs, color=plots.INK, alpha=0.15, label="95% interval")
    for number, (bot, rate) in enumerate(reversed(list(baselines.items())), 1):
        axes.axhline(rate, color=f"C{number}", linewidth=1.2, label=bot)
    axes.axhline(rules.options.par, color=plots.GREY, linestyle="--", linewidth=1, label="par")
    axes.set(title=plots.literal(str(rules)), xlabel="decisions trained on")
    axes.set_ylabel(plots.literal(f"win rate against {opponent}"))
    axes.xaxis.set_major_formatter(EngFormatter())
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    if exact := {row["steps"]: row["exploitability"] for row in log if "exploitability" in row}:
        right = axes.twinx()
        right.plot([*exact], [*exact.values()], "x:", color="black", label="exploitability")
        right.set(ylabel="exact exploitability: 0 is perfect play", ylim=(0, None))
    axes.figure.legend(loc="outside right upper", frameon=False)
    return plots.as_png(axes)
